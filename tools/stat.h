/* SPDX-License-Identifier: GPL-2.0 */
/* What extpmu stat's two kinds of measurement share. */
#ifndef TOOLS_STAT_H
#define TOOLS_STAT_H

#include "extpmu.h"

struct stat_options {
	int core;
	bool mvp, exact;
	unsigned int interval_ms, runs;
	const char *separator;
	char **command;
};

struct stat_count {
	/* NAN if perf could not count. */
	double value;
	/* For how long the event had a counter. perf rounds the percentage down. */
	double running_ns, running_percent;
};

struct stat_job {
	/* For perf's -e, and how many there are. */
	char *events;
	size_t count;
	/* Whether to leave the counts of events that took turns as they are. */
	bool unscaled;
	/* By event. */
	struct stat_count *counts;
	/* Called for each full set of those, if not NULL. @time is NULL without -I. */
	void (*report)(struct stat_job *job, const char *time);

	const struct stat_options *options;
	/* The event that shows whether perf could count at all, and the answer. */
	size_t witness;
	bool counted;
	/* Whether a signal ended perf early. */
	bool interrupted;
};

/* Runs perf stat, as often as -r says. Return: the command's last exit status. */
int stat_run(struct stat_job *job);

#endif
