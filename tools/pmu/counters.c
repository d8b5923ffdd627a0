// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "pmu/counters.h"
#include "pmu/event.h"
#include "pmu/sysfs.h"
#include "util/error.h"

/* Return: a descriptor, or -1 with errno set. */
static int open_member(const struct counter_group *group, size_t member)
{
	/* No sample_type: the MVP's driver takes PERF_SAMPLE_IDENTIFIER to mean perf stat. */
	struct perf_event_attr attr = {
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = !member,
		.pinned = !member && group->pinned,
	};

	if (event_from_terms(&attr, group->pmu, group->events[member])) {
		errno = ENOENT;
		return -1;
	}
	return event_open(attr, -1, pmu_reader(group->pmu), member ? group->fds[0] : -1);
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

struct count count_between(const struct group_reading *from, const struct group_reading *to,
			   size_t member, unsigned int runs)
{
	double enabled = to->enabled_ns - from->enabled_ns;
	double running = (__s64)(to->running_ns - from->running_ns);
	double value = to->values[member] - from->values[member];

	if (running <= 0)
		return (struct count) { .value = NAN, .enabled_ns = enabled / runs };
	/* A driver may hold a count back, and later give it with more than an interval's time. */
	if (running < enabled)
		value *= enabled / running;
	return (struct count) {
		.value = value / runs,
		.enabled_ns = enabled / runs,
		.running_ns = running / runs,
	};
}
