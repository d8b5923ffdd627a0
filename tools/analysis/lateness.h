/* SPDX-License-Identifier: GPL-2.0 */
/* How late each period's first pass started, against the most punctual one. */
#ifndef TOOLS_ANALYSIS_LATENESS_H
#define TOOLS_ANALYSIS_LATENESS_H

#include "analysis/passes.h"
#include "analysis/spread.h"

struct lateness {
	/* Why there are no figures, or NULL. */
	char *obstacle;
	/* How much longer the period is by the recording's clock, in parts per million. */
	double drift_ppm;

	struct spread spread;
	/* When the latest start was due. */
	__u64 worst_due_ns;
	/* The true maximum lies between these. */
	__u64 at_least_ns, at_most_ns;
	enum late_bound { BOUND_BY_SAMPLES, BOUND_BY_GAP, BOUND_BY_END } bound;

	/* Periods that had no start, and those whose start the samples may just not show. */
	__u64 missed, unseen;
	/* The longest time that missed periods took up before a start that was on time. */
	__u64 skipped_ns;
	/* Passes that began no period, as when a task goes on after being preempted. */
	size_t extra;
};

/* Unless the task @has_ended, a start is due in each period up to the recording's end. */
void lateness_find(struct lateness *lateness, const struct passes *passes, __u64 period_ns,
		   bool has_ended);

#endif
