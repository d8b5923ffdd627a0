// SPDX-License-Identifier: GPL-2.0
#include <linux/const.h>

#include "analysis/histogram.h"

#define STEPS _BITUL(EXTPMU_REGION_STEP_BITS)

static __u64 least_in(size_t bucket)
{
	return bucket < STEPS ? bucket : (__u64)(STEPS + bucket % STEPS) << (bucket / STEPS - 1);
}

__u64 histogram_percentile(const struct extpmu_region_summary *summary, unsigned int percent)
{
	size_t bucket = extpmu_region_bucket(summary->min);
	size_t last = extpmu_region_bucket(summary->max);
	__u64 rank = (summary->passes * percent + 99) / 100, seen = 0, from, to;

	if (rank <= 1 || rank >= summary->passes)
		return rank <= 1 ? summary->min : summary->max;
	while (bucket < last && (seen += summary->buckets[bucket]) < rank)
		bucket++;

	from = least_in(bucket) > summary->min ? least_in(bucket) : summary->min;
	to = bucket < last ? least_in(bucket + 1) - 1 : summary->max;
	return from + (to - from) / 2;
}

size_t histogram_rows(const struct extpmu_region_summary *summary,
		      struct histogram_row rows[HISTOGRAM_ROWS])
{
	size_t first = extpmu_region_bucket(summary->min);
	size_t last = extpmu_region_bucket(summary->max);
	size_t per_row = (last - first) / HISTOGRAM_ROWS + 1, count = 0;

	for (size_t start = first; summary->passes && start <= last; start += per_row) {
		struct histogram_row *row = &rows[count++];

		row->from = start == first ? summary->min : least_in(start);
		row->to = start + per_row > last ? summary->max : least_in(start + per_row) - 1;
		row->passes = 0;
		for (size_t bucket = start; bucket < start + per_row && bucket <= last; bucket++)
			row->passes += summary->buckets[bucket];
	}
	return count;
}
