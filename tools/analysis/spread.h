/* SPDX-License-Identifier: GPL-2.0 */
/* How a set of times is spread. */
#ifndef TOOLS_ANALYSIS_SPREAD_H
#define TOOLS_ANALYSIS_SPREAD_H

#include <linux/types.h>
#include <stddef.h>

#define SPREAD_ROWS 12

/* All in ns. With a @count of 0, the rest is 0 too. */
struct spread {
	size_t count;
	__u64 min, median, p99, max;
	double deviation;
	/* A histogram. */
	struct spread_row {
		__u64 from, below, count;
	} rows[SPREAD_ROWS];
	size_t row_count;
};

/* Changes the order of the @times. No row is much finer than the @resolution_ns. */
void spread_find(struct spread *spread, __u64 *times, size_t count, __u64 resolution_ns);

#endif
