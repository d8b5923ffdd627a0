/* SPDX-License-Identifier: GPL-2.0 */
/* What --elf adds to extpmu stat: the load, and each task's share. */
#ifndef TOOLS_CMD_STAT_TASKS_H
#define TOOLS_CMD_STAT_TASKS_H

#include "analysis/load.h"
#include "cmd/stat-job.h"
#include "profile/census.h"
#include "tasks/sampler.h"
#include "util/output.h"

struct stat_tasks {
	/* private: */
	const struct cpu_pmu *pmu;
	struct plan plan;
	struct sampler sampler;
	struct findings findings;
	struct load load;
	__u64 lost_before;

	/* For firmware that starts only after we do. */
	struct census census;
	__u64 matched_before;
	bool is_compared, is_wrong_build;
	const char *reason_given;
};

/* Says why there is no load only if that differs from *@reason_given, which it updates. */
void print_load(const struct fields *fields, const struct load *load, __u64 lost,
		const char **reason_given);

/* Exits if the firmware's tasks cannot be had. */
void stat_tasks_open(struct stat_tasks *tasks, const struct stat_options *options,
		     const struct cpu_pmu *pmu);
/* Starts the sampling, and keeps up with it. Return: the ns until the next call. */
__s64 stat_tasks_poll(struct stat_tasks *tasks);
/* Prints the figures for the time since the last call. */
void stat_tasks_report(struct stat_tasks *tasks, const struct fields *fields);
/* Return: false if the tasks were withheld. */
bool stat_tasks_close(struct stat_tasks *tasks);

#endif
