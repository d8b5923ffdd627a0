// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/spread.h"
#include "util/alloc.h"
#include "util/quantile.h"

/* Times are printed in tenths of a microsecond. */
#define LEAST_STEP_NS 100

/* Return: 1, 2 or 5 times a power of ten. */
static __u64 round_step(__u64 resolution_ns)
{
	static const unsigned int factors[] = { 1, 2, 5 };

	for (__u64 power = LEAST_STEP_NS;; power *= 10)
		for (size_t i = 0; i < ARRAY_SIZE(factors); i++)
			if (factors[i] * power >= resolution_ns / 4 * 3)
				return factors[i] * power;
}

static void find_rows(struct spread *spread, const __u64 *times, __u64 step)
{
	__autofree struct extpmu_region_summary *histogram = checked(calloc(1, sizeof(*histogram)));

	for (size_t i = 0; i < spread->count; i++)
		histogram_add(histogram, times[i] / step);
	spread->row_count = histogram_rows(histogram, spread->rows);
	for (size_t i = 0; i < spread->row_count; i++) {
		spread->rows[i].from *= step;
		spread->rows[i].to = (spread->rows[i].to + 1) * step;
	}
}

void spread_find(struct spread *spread, __u64 *times, size_t count, __u64 resolution_ns)
{
	double mean = 0, variance = 0;

	*spread = (struct spread) { .count = count };
	if (!count)
		return;
	spread->median = quantile(times, count, 50);
	spread->p99 = quantile(times, count, 99);
	spread->min = spread->median;
	for (size_t i = 0; i < count; i++) {
		spread->min = MIN(spread->min, times[i]);
		spread->max = MAX(spread->max, times[i]);
		mean += (double)times[i] / count;
	}
	for (size_t i = 0; i < count; i++)
		variance += (times[i] - mean) * (times[i] - mean) / count;
	spread->deviation = sqrt(variance);
	find_rows(spread, times, round_step(resolution_ns));
}
