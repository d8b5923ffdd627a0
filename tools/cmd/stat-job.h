/* SPDX-License-Identifier: GPL-2.0 */
/* What extpmu stat's two kinds of measurement share. */
#ifndef TOOLS_STAT_H
#define TOOLS_STAT_H

#include "pmu/counters.h"
#include "extpmu.h"

struct stat_options {
	int core;
	bool mvp, exact;
	unsigned int interval_ms, runs;
	const char *separator;
	char **command;
};

struct stat_count {
	/* NAN if it was not counted. */
	double value;
	/* How long it was measured for, and how much of that it had a counter. */
	double enabled_ns, running_ns, running_percent;
	/* Why it was refused, as an errno, or 0. */
	int error;
};

struct stat_job {
	/* Groups as in perf's -e, for stat_run() to add, and how many events there are. */
	char *events;
	size_t count;
	struct counter_group *groups;
	size_t group_count;
	/* Whether to leave the counts of events that took turns as they are. */
	bool unscaled;
	/* By event. */
	struct stat_count *counts;
	/* Called for each full set of those, if not NULL. @time is NULL without -I. */
	void (*report)(struct stat_job *job, const char *time);
	/* If not NULL, called while counting. Return: ns until the next call, or FOR_EVER. */
	__s64 (*poll)(struct stat_job *job);

	const struct stat_options *options;
	/* The event that shows whether anything could be counted, and the answer. */
	size_t witness;
	bool counted;
	/* Whether a signal ended the measurement early. */
	bool interrupted;
	/* How many runs the counts are the mean of. */
	unsigned int runs;
};

void stat_add_group(struct stat_job *job, const char *pmu, const char * const *events, size_t size,
		    bool pinned);
/* Counts while COMMAND runs, as often as -r says. Return: its last exit status. */
int stat_run(struct stat_job *job);

#endif
