/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counting on a PMU that has a cpumask. perf stat would not do: one refused event ends
 * it, and SIGHUP or SIGTERM loses its counts.
 */
#ifndef TOOLS_PMU_COUNTERS_H
#define TOOLS_PMU_COUNTERS_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#define MAX_GROUP_SIZE 4

/* Events that are always counted at the same time. */
struct counter_group {
	/* The PMU's folder in sysfs. */
	const char *pmu;
	const char *events[MAX_GROUP_SIZE];
	size_t size;
	/* Whether it keeps its counters, in place of taking turns. */
	bool pinned;
	/* Why it cannot count, as an errno, or 0. */
	int error;

	/* private: */
	int fds[MAX_GROUP_SIZE];
};

/* Totals since the group was opened, as the kernel gives them. */
struct group_reading {
	__u64 size, enabled_ns, running_ns;
	__u64 values[MAX_GROUP_SIZE];
};

struct count {
	/* Scaled up to the whole time. NAN if the event was not counted. */
	double value;
	/* How long it was measured for, and how much of that it had a counter. */
	double enabled_ns, running_ns;
	/* Why it was refused, as an errno, or 0. */
	int error;
};

/* Opens the group, disabled. If that fails, the other calls do nothing. */
int group_open(struct counter_group *group);
void group_enable(const struct counter_group *group, bool enable);
/* Return: false, with @reading unchanged, if the group cannot count. */
bool group_read(struct counter_group *group, struct group_reading *reading);
void group_close(struct counter_group *group);
/* Return: what a member counted between two readings, as the mean of so many @runs. */
struct count count_between(const struct group_reading *from, const struct group_reading *to,
			   size_t member, unsigned int runs);

#endif
