/* SPDX-License-Identifier: GPL-2.0 */
/* How a set of times is spread. */
#ifndef TOOLS_ANALYSIS_SPREAD_H
#define TOOLS_ANALYSIS_SPREAD_H

#include "analysis/histogram.h"

/* All in ns. With a @count of 0, the rest is 0 too. */
struct spread {
	size_t count;
	__u64 min, median, p99, max;
	double deviation;
	/* Here a row's @to belongs to the next row. */
	struct histogram_row rows[HISTOGRAM_ROWS];
	size_t row_count;
};

/* Changes the order of the @times. No row is much finer than the @resolution_ns. */
void spread_find(struct spread *spread, __u64 *times, size_t count, __u64 resolution_ns);

#endif
