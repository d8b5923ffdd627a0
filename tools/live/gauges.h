/* SPDX-License-Identifier: GPL-2.0 */
/* A core's time awake and, while no one else needs its counters, its IPC and interrupts. */
#ifndef TOOLS_LIVE_GAUGES_H
#define TOOLS_LIVE_GAUGES_H

#include "analysis/metrics.h"
#include "pmu/cpu.h"

struct gauges {
	/* private: */
	const struct cpu_pmu *pmu;
	/* By enum core_event. */
	struct counter_group groups[FIRST_SHARED];
	struct group_reading last[FIRST_SHARED];
	char *names[FIRST_SHARED];
	struct wfi_probe probe;
	/* In the last interval. The probe would then learn nothing. */
	bool never_slept;
	/* How many more readings to go without the counters, or -1 for all. */
	int readings_without;
};

/* Each is NAN if it is not to be had. */
struct gauge_values {
	double awake_percent, ipc, interrupts_per_second;
};

void gauges_open(struct gauges *gauges, const struct cpu_pmu *pmu, bool with_counters);
/* Gives the counters up if others need them. Call it now and then. */
void gauges_yield(struct gauges *gauges);
/* Return: the ns until the next call, or a negative number if none is needed for now. */
__s64 gauges_poll(struct gauges *gauges);
/* Covers the time since the last call. */
struct gauge_values gauges_read(struct gauges *gauges);
void gauges_close(struct gauges *gauges);

#endif
