/* SPDX-License-Identifier: GPL-2.0 */
/* The spread of the passes' lengths, and of the times from one start to the next. */
#ifndef TOOLS_ANALYSIS_TIMING_H
#define TOOLS_ANALYSIS_TIMING_H

#include "analysis/passes.h"
#include "analysis/spread.h"

struct timing {
	/*
	 * These leave out what a gap may have falsified. But the least, the median and the
	 * greatest length are those of the passes that the report compares.
	 */
	struct spread lengths, periods;
	/* Of all passes, if each went on through its gaps. */
	__u64 p99_at_most;
	/* Of all periods, if no gap hides a start. */
	__u64 period_at_most;
};

void timing_find(struct timing *timing, const struct passes *passes);

#endif
