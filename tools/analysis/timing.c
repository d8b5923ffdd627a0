// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/timing.h"
#include "util/alloc.h"
#include "util/quantile.h"

/*
 * To leave out every pass with a gap would favour the short ones. A gap at an edge is as
 * likely for any length. And only gaps can have made a pass longer than the worst.
 */
static void find_lengths(struct timing *timing, const struct passes *passes, __u64 *times)
{
	size_t count = 0;

	for (const struct pass *pass = passes->list; pass < passes->list + passes->count; pass++)
		if (!pass->has_gap_at_edge && pass->ns <= passes->worst.ns)
			times[count++] = pass->ns;
	spread_find(&timing->lengths, times, count, passes->period_ns);

	for (size_t i = 0; i < passes->count; i++)
		times[i] = passes->list[i].ns;
	timing->p99_at_most = quantile(times, passes->count, 99);
}

/* Return: the length of a gap that could hide a start, with a whole pass or a whole pause. */
static __u64 blinding_gap(const struct passes *passes, __u64 *times)
{
	const struct pass *list = passes->list;
	__u64 least;

	for (size_t i = 1; i < passes->starts; i++)
		times[i - 1] = list[i].from - list[i - 1].from - list[i - 1].ns;
	least = MIN(quantile(times, passes->starts - 1, 50), (__u64)passes->typical.ns);
	/* Either end may be a little outside the gap, and the length is uncertain too. */
	return least - MIN(least, 2 * passes->period_ns);
}

static void find_periods(struct timing *timing, const struct passes *passes, __u64 *times)
{
	__u64 blinding = blinding_gap(passes, times);
	size_t count = 0, gap = passes_gaps_before(passes, passes->list->from);

	for (size_t i = 1; i < passes->starts; i++) {
		const struct pass *pass = &passes->list[i];
		bool is_sure = pass_start_is_sharp(passes, pass - 1) &&
			       pass_start_is_sharp(passes, pass);

		for (; gap < passes->gap_count && passes->gaps[gap].from < pass->from; gap++)
			is_sure &= passes->gaps[gap].to - passes->gaps[gap].from < blinding;
		if (is_sure)
			times[count++] = pass->from - pass[-1].from;
	}
	spread_find(&timing->periods, times, count, passes->period_ns);
}

void timing_find(struct timing *timing, const struct passes *passes)
{
	__autofree __u64 *times = checked(calloc(passes->starts + 1, sizeof(*times)));

	*timing = (struct timing) {};
	if (passes->count)
		find_lengths(timing, passes, times);
	if (passes->starts > 1)
		find_periods(timing, passes, times);
}
