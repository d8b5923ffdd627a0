/* SPDX-License-Identifier: GPL-2.0 */
/* From a core's counts to the figures of extpmu stat. */
#ifndef TOOLS_ANALYSIS_METRICS_H
#define TOOLS_ANALYSIS_METRICS_H

#include "pmu/wfi.h"

#define STALLS 11

enum core_event {
	LOST_NS, BUSY_NS, CYCLES, INSTRUCTIONS, IRQS, FIQS,
	L1D_ACCESSES, L1D_MISSES, STALL_LOAD,
	L1I_ACCESSES, L1I_MISSES, STALL_ICACHE,
	L2_ACCESSES, L2_MISSES, STALL_STORE,
	BRANCHES, BRANCH_MISSES, STALL_OTHER_FETCH,
	STALL_ITLB, STALL_DECODE, STALL_ADDRESS,
	STALL_SIMD, STALL_OTHER_INTERLOCK,
	STALL_FRONTEND, STALL_BACKEND,
	CORE_EVENTS
};

/*
 * The events before FIRST_SHARED are pinned. The others take turns on the three counters
 * that are left, in groups of that size, so the two sides of a rate cover the same time.
 */
#define FIRST_SHARED		L1D_ACCESSES
#define SHARED_GROUP_SIZE	3

/* Their names, without the PMU's prefix. Some have a second name, on other kinds of core. */
extern const char * const core_events[CORE_EVENTS][2];

struct core_counts {
	/* By enum core_event, and scaled. For several runs, their mean. */
	const struct count *of;
	/* A mask of the events that this kind of core does not have. */
	__u32 lacking;
	unsigned int runs;
	enum wfi_cycles wfi;
	/* As in struct wfi_probe, for the same time as the counts. */
	double down_ns;
};

struct metric {
	/* Its name in the output of -x, and in the table. */
	const char *key, *label;
	const char *unit;
	int decimals;
	/* NAN if there is none, and then the reason says why. */
	double value;
	const char *reason;
	/* This kind of core lacks the events for it, so it is not to be shown. */
	bool is_omitted;
};

enum {
	METRIC_IPC, METRIC_BUSY, METRIC_INTERRUPTS,
	METRIC_L1D, METRIC_L1I, METRIC_L2, METRIC_BRANCH,
	METRIC_STALLED, METRIC_FIRST_STALL,
	METRIC_LOST = METRIC_FIRST_STALL + STALLS, METRIC_CYCLES,
	METRICS
};

void compute_metrics(const struct core_counts *counts, struct metric metrics[METRICS]);

#endif
