// SPDX-License-Identifier: GPL-2.0
#include <linux/const.h>

#include "analysis/histogram.h"

#define STEPS _BITUL(HISTOGRAM_STEP_BITS)

/* As in floating point: an exponent, then the bits that follow the leading one. */
static size_t bucket_of(__u64 count)
{
	int shift = count < STEPS ? 0 : 63 - __builtin_clzll(count) - HISTOGRAM_STEP_BITS;

	return shift * STEPS + (count >> shift);
}

static __u64 least_in(size_t bucket)
{
	return bucket < STEPS ? bucket : (__u64)(STEPS + bucket % STEPS) << (bucket / STEPS - 1);
}

void histogram_add(struct histogram *histogram, __u64 count)
{
	histogram->buckets[bucket_of(count)]++;
	histogram->passes++;
}

size_t histogram_rows(const struct histogram *histogram, __u64 min, __u64 max,
		      struct histogram_row rows[HISTOGRAM_ROWS])
{
	size_t first = bucket_of(min), last = bucket_of(max), count = 0;
	size_t per_row = (last - first) / HISTOGRAM_ROWS + 1;

	for (size_t start = first; histogram->passes && start <= last; start += per_row) {
		struct histogram_row *row = &rows[count++];

		row->from = start == first ? min : least_in(start);
		row->to = start + per_row > last ? max : least_in(start + per_row) - 1;
		row->passes = 0;
		for (size_t bucket = start; bucket < start + per_row && bucket <= last; bucket++)
			row->passes += histogram->buckets[bucket];
	}
	return count;
}
