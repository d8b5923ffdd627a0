/* SPDX-License-Identifier: GPL-2.0 */
/* What extpmu stat adds for a core that Linux runs: the load, and each thread's share. */
#ifndef TOOLS_CMD_STAT_LINUX_H
#define TOOLS_CMD_STAT_LINUX_H

#include "analysis/linux-load.h"
#include "system/resolver.h"
#include "tasks/sampler.h"
#include "util/output.h"

struct stat_linux {
	/* Whether it has printed a load. */
	bool has_load;

	/* private: */
	struct sampler sampler;
	struct resolver *resolver;
	struct linux_load tally;
	__u64 lost_before;
	const char *reason_given;
};

/* Return: false, having said why, if the threads cannot be had. */
bool stat_linux_open(struct stat_linux *threads, const struct cpu_pmu *pmu);
/* These are as for struct stat_tasks. */
__s64 stat_linux_poll(struct stat_linux *threads);
void stat_linux_report(struct stat_linux *threads, const struct fields *fields);
void stat_linux_close(struct stat_linux *threads);

#endif
