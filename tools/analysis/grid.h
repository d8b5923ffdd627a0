/* SPDX-License-Identifier: GPL-2.0 */
/* The evenly spaced times at which a periodic task's passes typically start. */
#ifndef TOOLS_ANALYSIS_GRID_H
#define TOOLS_ANALYSIS_GRID_H

#include "analysis/passes.h"

/* All in ns. Times count from the start of the first pass, so that a double holds them. */
struct grid {
	/* By the recording's clock, against which the task's own may drift. */
	double period;
	/* One of those times. */
	double origin;
	/* An ordinary start is no further than this from one of them. */
	double tolerance;
	/* The pause before such a start. */
	double pause;
};

/* Fails if the starts do not keep to about that period. */
int grid_fit(struct grid *grid, const struct passes *passes, __u64 period_ns);
/* Return: a time of the recording in the grid's terms. */
double grid_time(const struct passes *passes, __u64 ns);
/* Return: the time from the end of the pass before. For the first it is infinite. */
double pause_before(const struct passes *passes, size_t pass);

#endif
