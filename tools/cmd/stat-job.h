/* SPDX-License-Identifier: GPL-2.0 */
/* Counting while COMMAND runs, for both kinds of extpmu stat. */
#ifndef TOOLS_CMD_STAT_JOB_H
#define TOOLS_CMD_STAT_JOB_H

#include "analysis/metrics.h"
#include "pmu/counters.h"
#include "tasks/plan.h"
#include "util/output.h"
#include "util/signals.h"

struct stat_options {
	int core;
	bool mvp, exact;
	/* For an MVP behind a debug probe: OpenOCD's address, and the MVP's rate or 0. */
	const char *openocd;
	double clock_hz;
	bool all_events, by_function;
	struct imageset images;
	enum task_source tasks;
	unsigned int interval_ms, runs;
	const char *separator;
	char **command;
};

struct stat_job {
	const struct stat_options *options;
	struct counter_group *groups;
	size_t group_count;
	/* One for each event, in the order in which they were added. */
	struct count *counts;
	size_t count;
	/* How many runs those are the mean of. */
	unsigned int runs;

	/* If not NULL, called for each set of counts. @time is NULL without -I. */
	void (*report)(struct stat_job *job, const char *time);
	/* If not NULL, called while counting. Return: ns until the next call, or FOR_EVER. */
	__s64 (*poll)(struct stat_job *job);

	/* The event that shows whether anything could be counted, and the answer. */
	size_t witness;
	bool counted;
	/* Whether a signal ended the measurement early. */
	bool interrupted;
};

void print_metric(const struct metric *metric, const struct fields *fields);
void stat_add_group(struct stat_job *job, const char *pmu, const char * const *events, size_t size,
		    bool pinned);
/* Counts while COMMAND runs, as often as -r says. Return: its last exit status. */
int stat_run(struct stat_job *job);

#endif
