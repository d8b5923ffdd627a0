// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <string.h>

#include "cmd/messages.h"
#include "pmu/kinds.h"
#include "util/kmsg.h"

static struct kmsg kernel_log = { .fd = -1 };

int or_exit(int ret)
{
	if (ret >= 0)
		return ret;
	repeat_driver_messages();
	errx(-ret, "%s", error_message());
}

void watch_driver_messages(void)
{
	if (kernel_log.fd < 0)
		kmsg_open(&kernel_log, true);
}

void repeat_driver_messages(void)
{
	char last[sizeof(kernel_log.record)] = "";

	while (kmsg_next(&kernel_log)) {
		if (!is_pmu_message(kernel_log.text) || !strcmp(kernel_log.text, last))
			continue;
		warnx("%s", kernel_log.text);
		memcpy(last, kernel_log.text, strlen(kernel_log.text) + 1);
	}
}
