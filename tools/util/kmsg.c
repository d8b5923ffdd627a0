// SPDX-License-Identifier: GPL-2.0
/* A refused event gives only an error number, while the log has the cause and the remedy. */

#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "extpmu.h"

int open_kernel_log(void)
{
	int kernel_log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	lseek(kernel_log, 0, SEEK_END);
	return kernel_log;
}

void repeat_driver_messages(int kernel_log)
{
	char record[8192], last[sizeof(record)] = "";
	ssize_t size;

	while ((size = read(kernel_log, record, sizeof(record) - 1)) > 0) {
		char *message;

		record[size] = '\0';
		record[strcspn(record, "\n")] = '\0';
		message = strstr(record, ";a53_pmu_") ?: strstr(record, ";mvp_") ?:
			  strstr(record, ";region: ");
		if (message && strcmp(message, last)) {
			warnx("%s", message + 1);
			memcpy(last, message, strlen(message) + 1);
		}
	}
}
