// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdbool.h>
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

/* Return: whether rows that each are @growth times as wide as the last reach the maximum. */
static bool lay_out_rows(struct spread *spread, __u64 step, double growth)
{
	__u64 edge = spread->min / step * step;

	for (spread->row_count = 0; edge <= spread->max; spread->row_count++) {
		__u64 most = (spread->max - edge) / step + 1;
		__u64 steps = fmin(pow(growth, spread->row_count), most);

		if (spread->row_count == SPREAD_ROWS)
			return false;
		spread->rows[spread->row_count].from = edge;
		edge += steps * step;
		spread->rows[spread->row_count].below = edge;
	}
	return true;
}

/* Most times are near the minimum, so the rows are finest there. */
static void find_rows(struct spread *spread, const __u64 *times, __u64 step)
{
	for (double growth = 1; !lay_out_rows(spread, step, growth);)
		growth *= 1.02;
	for (size_t i = 0; i < spread->count; i++) {
		struct spread_row *row = spread->rows;

		while (times[i] >= row->below)
			row++;
		row->count++;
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
