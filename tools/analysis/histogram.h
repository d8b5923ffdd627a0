/* SPDX-License-Identifier: GPL-2.0 */
/* A histogram of fixed size. It is exact below 256, and within 1/128 of a count above. */
#ifndef TOOLS_ANALYSIS_HISTOGRAM_H
#define TOOLS_ANALYSIS_HISTOGRAM_H

#include <linux/types.h>
#include <stddef.h>

#define HISTOGRAM_STEP_BITS	7
#define HISTOGRAM_ROWS		12

struct histogram {
	__u64 buckets[(64 - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS];
	__u64 passes;
};

struct histogram_row {
	/* Both ends belong to the row. */
	__u64 from, to;
	__u64 passes;
};

void histogram_add(struct histogram *histogram, __u64 count);
/* Divides the counts from @min to @max into rows. Return: how many. */
size_t histogram_rows(const struct histogram *histogram, __u64 min, __u64 max,
		      struct histogram_row rows[HISTOGRAM_ROWS]);

#endif
