// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmu/counters.h"
#include "util/error.h"
#include "region/measure.h"

/* Return: a descriptor, or -1 with errno set. */
static int open_member(const struct counter_group *group, size_t member)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = !member,
		.pinned = !member && group->pinned,
	};
	char *terms = read_line(text_of("%s/events/%s", group->pmu, group->events[member]));

	if (!terms)
		return -1;
	attr_from_terms(&attr, group->pmu, terms);
	return syscall(SYS_perf_event_open, &attr, -1, reader_of_pmu(group->pmu),
		       member ? group->fds[0] : -1, PERF_FLAG_FD_CLOEXEC);
}

int group_open(struct counter_group *group)
{
	memset(group->fds, -1, sizeof(group->fds));
	group->error = 0;
	for (size_t i = 0; i < group->size; i++) {
		group->fds[i] = open_member(group, i);
		if (group->fds[i] < 0) {
			group->error = errno;
			error_set("cannot count %s on %s: %m", group->events[i],
				  basename(group->pmu));
			group_close(group);
			return -1;
		}
	}
	return 0;
}

void group_enable(const struct counter_group *group, bool enable)
{
	if (!group->error)
		ioctl(group->fds[0], enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

bool group_read(struct counter_group *group, struct group_reading *reading)
{
	ssize_t size = group->error ? 0 : read(group->fds[0], reading, sizeof(*reading));

	/* A pinned group that found no free counter reads as empty. */
	if (size <= 0 && !group->error)
		group->error = size ? errno : EBUSY;
	return size > 0;
}

void group_close(struct counter_group *group)
{
	for (size_t i = group->size; i--;) {
		if (group->fds[i] >= 0)
			close(group->fds[i]);
		group->fds[i] = -1;
	}
}
