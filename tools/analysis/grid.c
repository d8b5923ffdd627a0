// SPDX-License-Identifier: GPL-2.0
/* Every estimate here rests on a median, so that late starts cannot move the grid. */

#include <math.h>
#include <stdlib.h>

#include "analysis/grid.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/sorted.h"

#define MIN_STARTS	3
#define MAX_PROBES	4096
/* More than even an RC oscillator's. */
#define MAX_DRIFT	0.02
/* The length of the mean of the phases on a unit circle. Starts at random give about 0. */
#define MIN_COHERENCE	0.3
/* Each estimate of the period is good enough to count so many times more periods. */
#define LAG_FACTOR	4

struct probes {
	double values[MAX_PROBES];
	size_t count;
};

double grid_time(const struct passes *passes, __u64 ns)
{
	return (__s64)(ns - passes->list->from);
}

double pause_before(const struct passes *passes, size_t pass)
{
	const struct pass *list = passes->list;

	return pass ? list[pass].from - list[pass - 1].from - list[pass - 1].ns : INFINITY;
}

static double start_of(const struct passes *passes, size_t pass)
{
	return grid_time(passes, passes->list[pass].from);
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static double median(struct probes *probes)
{
	qsort(probes->values, probes->count, sizeof(double), by_value);
	return (probes->values[(probes->count - 1) / 2] + probes->values[probes->count / 2]) / 2;
}

/* Return: how far from their @middle the values are, but for outliers. */
static double scatter(const struct probes *probes, double middle, const struct passes *passes)
{
	struct probes distances = { .count = probes->count };

	for (size_t i = 0; i < probes->count; i++)
		distances.values[i] = fabs(probes->values[i] - middle);
	return 4 * median(&distances) + 2 * passes->period_ns;
}

/* Return: by how much the start nearest to @time is later than that. */
static double nearest_start(const struct passes *passes, double time)
{
	__u64 ns = passes->list->from + (__u64)time;
	size_t next = count_keys_up_to(passes->list, passes->starts, sizeof(struct pass),
				       offsetof(struct pass, from), ns);
	double before = start_of(passes, next - 1) - time;

	if (next == passes->starts || start_of(passes, next) - time > -before)
		return before;
	return start_of(passes, next) - time;
}

/* Compares starts that are @lag periods apart. A drift that chance could explain is none. */
static void refine_period(struct grid *grid, const struct passes *passes, double nominal,
			  double lag)
{
	double middle, reach, sum = 0, squares = 0, kept = 0, mean, error;
	struct probes errors = {};

	for (size_t i = 0; i < passes->starts; i += passes->starts / MAX_PROBES + 1) {
		double off = nearest_start(passes, start_of(passes, i) + lag * grid->period);

		if (fabs(off) < grid->period / 2)
			errors.values[errors.count++] = off;
	}
	if (!errors.count)
		return;
	middle = median(&errors);
	reach = scatter(&errors, middle, passes);
	for (size_t i = 0; i < errors.count; i++) {
		double off = errors.values[i] - middle;

		if (fabs(off) <= reach) {
			sum += off;
			squares += off * off;
			kept++;
		}
	}
	mean = sum / kept;
	error = sqrt(fmax(squares / kept - mean * mean, 0) / kept);
	grid->period += (middle + mean) / lag;
	if (fabs(grid->period - nominal) * lag <= 2 * error)
		grid->period = nominal;
}

/*
 * The last lag is a quarter of the recording. A lasting change in lateness then lies between
 * only a third of the pairs, and does not pass for drift.
 */
static void fit_period(struct grid *grid, const struct passes *passes, double nominal)
{
	double longest = fmax(floor(start_of(passes, passes->starts - 1) / nominal / 4), 1);

	grid->period = nominal;
	for (double lag = 1; lag < longest; lag *= LAG_FACTOR)
		refine_period(grid, passes, nominal, lag);
	refine_period(grid, passes, nominal, longest);
}

/* A task that is preempted has several passes a period. The first follows the longest pause. */
static void find_leaders(struct probes *starts, struct probes *pauses, const struct grid *grid,
			 const struct passes *passes)
{
	for (size_t i = 1; i < passes->starts; i += passes->starts / MAX_PROBES) {
		double end = start_of(passes, i) + grid->period - passes->period_ns;
		size_t leader = i;

		while (++i < passes->starts && start_of(passes, i) < end)
			if (pause_before(passes, i) > pause_before(passes, leader))
				leader = i;
		starts->values[starts->count++] = start_of(passes, leader);
		pauses->values[pauses->count++] = pause_before(passes, leader);
	}
}

static bool fit_phase(struct grid *grid, const struct passes *passes)
{
	struct probes starts = {}, pauses = {};
	double x = 0, y = 0, middle;

	find_leaders(&starts, &pauses, grid, passes);
	for (size_t i = 0; i < starts.count; i++) {
		x += cos(2 * M_PI * starts.values[i] / grid->period);
		y += sin(2 * M_PI * starts.values[i] / grid->period);
	}
	grid->origin = atan2(y, x) / (2 * M_PI) * grid->period;

	for (size_t i = 0; i < starts.count; i++)
		starts.values[i] = remainder(starts.values[i] - grid->origin, grid->period);
	middle = median(&starts);
	grid->origin += middle;
	grid->tolerance = fmin(scatter(&starts, middle, passes), grid->period / 2);
	grid->pause = median(&pauses);
	return hypot(x, y) >= MIN_COHERENCE * starts.count;
}

static double median_spacing(const struct passes *passes)
{
	struct probes spacings = {};

	for (size_t i = 1; i < passes->starts; i += passes->starts / MAX_PROBES + 1)
		spacings.values[spacings.count++] = start_of(passes, i) - start_of(passes, i - 1);
	return median(&spacings);
}

int grid_fit(struct grid *grid, const struct passes *passes, __u64 period_ns)
{
	if (period_ns <= GAP_PERIODS * passes->period_ns)
		return fail("the recording is too coarse for that period: %s %.1f us apart",
			    "its samples are", in_us(passes->period_ns));
	if (passes->starts < MIN_STARTS || start_of(passes, passes->starts - 1) < period_ns)
		return fail("the recording has too few starts to lay on that period");

	fit_period(grid, passes, period_ns);
	if (fabs(grid->period / period_ns - 1) > MAX_DRIFT || !fit_phase(grid, passes))
		return fail("the starts do not keep to a period of %.1f us; %s %.1f us apart",
			    in_us(period_ns), "they are typically", in_us(median_spacing(passes)));
	return 0;
}
