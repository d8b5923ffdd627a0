/* SPDX-License-Identifier: GPL-2.0 */
/* Percentiles and rows from the histogram that the region driver keeps. */
#ifndef TOOLS_ANALYSIS_HISTOGRAM_H
#define TOOLS_ANALYSIS_HISTOGRAM_H

#include <stddef.h>

#include <extpmu/region.h>

#define HISTOGRAM_ROWS 12

struct histogram_row {
	/* Both ends belong to the row. */
	__u64 from, to;
	__u64 passes;
};

/* Return: within 1/256, the least count that @percent of the passes do not exceed; 0 if none. */
__u64 histogram_percentile(const struct extpmu_region_summary *summary, unsigned int percent);
/* Divides the counts from the least to the greatest into rows. Return: how many. */
size_t histogram_rows(const struct extpmu_region_summary *summary,
		      struct histogram_row rows[HISTOGRAM_ROWS]);

#endif
