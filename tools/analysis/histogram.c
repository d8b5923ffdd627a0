// SPDX-License-Identifier: GPL-2.0
/* A histogram of fixed size, for counts of any size. */

#include <linux/const.h>
#include <stdio.h>

#include "region/measure.h"

#define STEPS		_BITUL(HISTOGRAM_STEP_BITS)
#define MAX_ROWS	12
#define BAR		"########################################"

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

void histogram_print(const struct histogram *histogram, __u64 min, __u64 max)
{
	size_t first = bucket_of(min), last = bucket_of(max);
	size_t per_row = (last - first) / MAX_ROWS + 1;

	for (size_t row = first; histogram->passes && row <= last; row += per_row) {
		__u64 passes = 0, bar;

		for (size_t bucket = row; bucket < row + per_row && bucket <= last; bucket++)
			passes += histogram->buckets[bucket];
		/* Rounded up, so that a lone outlier shows. */
		bar = (passes * (sizeof(BAR) - 1) + histogram->passes - 1) / histogram->passes;
		printf("  %12llu .. %-12llu %10llu%s%.*s\n", row == first ? min : least_in(row),
		       row + per_row > last ? max : least_in(row + per_row) - 1, passes,
		       passes ? " " : "", (int)bar, BAR);
	}
}
