/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_METRICS_H
#define TOOLS_METRICS_H

#include "extpmu.h"

enum count {
	ELAPSED_NS, BUSY_NS, LOST_NS, CYCLES, INSTRUCTIONS, IRQS,
	L1D_ACCESSES, L1D_MISSES, L1I_ACCESSES, L1I_MISSES,
	L2_ACCESSES, L2_MISSES, BRANCHES, BRANCH_MISSES,
	FIQS,
	FIRST_STALL,
	COUNTS = FIRST_STALL + 9
};

struct stat_event {
	const char *name;
	/* The two sides of a ratio share a group, and so cover the same time. */
	int group;
	/* For a stall: its name in -x's output, and its label. */
	const char *key, *label;
};

extern const struct stat_event stat_events[COUNTS];

/* A count that perf could not make is NAN. @time and @separator may be NULL. */
void print_metrics(const double counts[COUNTS], int core, const char *time, const char *separator);

#endif
