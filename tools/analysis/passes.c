// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/passes.h"
#include "util/alloc.h"

static __u64 time_before(const struct passes *passes, size_t sample)
{
	if (!sample || sample == passes->moment_count)
		return 0;
	return passes->moments[sample].ns - passes->moments[sample - 1].ns;
}

/* Return: the time that no sample stands for, between @sample and the one before. */
static __u64 gap_before(const struct passes *passes, size_t sample)
{
	__u64 ns = time_before(passes, sample);

	return ns > GAP_PERIODS * passes->period_ns ? ns - passes->period_ns : 0;
}

/* From halfway after the sample before to halfway to the next. */
__u64 passes_weight(const struct passes *passes, size_t sample)
{
	return (time_before(passes, sample) - gap_before(passes, sample) +
		time_before(passes, sample + 1) - gap_before(passes, sample + 1)) / 2;
}

static int by_value(const void *a, const void *b)
{
	const __u64 *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

static int by_length(const void *a, const void *b)
{
	const struct stretch *first = a, *second = b;

	return by_value(&first->ns, &second->ns);
}

static __u64 median_interval(const struct passes *passes)
{
	size_t count = passes->moment_count;
	__u64 *intervals = checked(calloc(count, sizeof(*intervals))), median;

	for (size_t i = 1; i < count; i++)
		intervals[i] = time_before(passes, i);
	qsort(intervals, count, sizeof(*intervals), by_value);
	median = intervals[count / 2];
	free(intervals);
	return median;
}

static struct stretch measure(const struct passes *passes, size_t first, size_t end)
{
	struct stretch stretch = {
		.first = first, .end = end,
		.open_start = !first, .open_end = end == passes->moment_count,
	};
	__u64 part = 0;

	for (size_t i = first; i <= end; i++) {
		__u64 gap = gap_before(passes, i), weight = i < end ? passes_weight(passes, i) : 0;

		stretch.gaps += gap > 0;
		stretch.gap_ns += gap;
		stretch.ns += gap + weight;
		part = (gap ? 0 : part) + weight;
		stretch.least_ns = MAX(stretch.least_ns, part);
	}
	return stretch;
}

static void rank(struct passes *passes, struct stretch stretch)
{
	passes->least_maximum_ns = MAX(passes->least_maximum_ns, stretch.least_ns);
	if (stretch.ns - stretch.gap_ns > passes->worst.ns - passes->worst.gap_ns) {
		struct stretch former = passes->worst;

		passes->worst = stretch;
		stretch = former;
	}
	if (stretch.ns > passes->rival.ns)
		passes->rival = stretch;
}

bool passes_find(struct passes *passes, const struct moment *moments, size_t count)
{
	struct stretch *closed;
	size_t idle = 0;

	*passes = (struct passes) { .moments = moments, .moment_count = count };
	if (!count)
		return false;
	passes->period_ns = median_interval(passes);
	closed = checked(calloc(count / 2 + 1, sizeof(*closed)));

	/* Between two idle samples lies a stretch of no samples, which a gap can make long. */
	for (size_t first = 0, end; first < count; first = end + 1) {
		struct stretch stretch;

		for (end = first; end < count && !moments[end].idle; end++)
			continue;
		idle += end < count;
		stretch = measure(passes, first, end);
		rank(passes, stretch);
		if (end > first && !stretch.open_start && !stretch.open_end) {
			closed[passes->count++] = stretch;
			passes->with_gaps += stretch.gaps > 0;
		}
	}

	if (passes->count) {
		qsort(closed, passes->count, sizeof(*closed), by_length);
		passes->shortest = closed[0];
		passes->typical = closed[(passes->count - 1) / 2];
	}
	free(closed);
	return idle && idle < count;
}
