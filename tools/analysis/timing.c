// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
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
	timing->lengths.min = passes->shortest.ns;
	timing->lengths.median = passes->typical.ns;
	timing->lengths.p99 = MAX(timing->lengths.p99, timing->lengths.median);
	timing->lengths.max = passes->worst.ns;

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

/* Return: whether a gap of at least @ns lies between a start and the one before. */
static bool is_blinded(const struct passes *passes, const struct pass *pass, __u64 ns)
{
	for (size_t i = passes_gaps_before(passes, pass[-1].from);
	     i < passes->gap_count && passes->gaps[i].from <= pass->from; i++)
		if (passes->gaps[i].to - passes->gaps[i].from >= ns)
			return true;
	return false;
}

static bool has_sharp_ends(const struct passes *passes, const struct pass *pass)
{
	return pass_start_is_sharp(passes, pass - 1) && pass_start_is_sharp(passes, pass);
}

/* A period with a start in a gap counts only if it is a new extreme wherever that start was. */
static void find_periods(struct timing *timing, const struct passes *passes, __u64 *times)
{
	const struct pass *end = passes->list + passes->starts;
	__u64 blinding = blinding_gap(passes, times), least = UINT64_MAX, most = 0;
	size_t count = 0;

	for (const struct pass *pass = passes->list + 1; pass < end; pass++) {
		if (!has_sharp_ends(passes, pass) || is_blinded(passes, pass, blinding))
			continue;
		times[count] = pass->from - pass[-1].from;
		least = MIN(least, times[count]);
		most = MAX(most, times[count]);
		count++;
	}
	for (const struct pass *pass = passes->list + 1; pass < end; pass++) {
		struct gap first = pass_start(passes, pass - 1), second = pass_start(passes, pass);

		timing->period_at_most = MAX(timing->period_at_most, second.to - first.from);
		if (!count || has_sharp_ends(passes, pass) || is_blinded(passes, pass, blinding))
			continue;
		if (second.from - first.to > most)
			times[count++] = second.from - first.to;
		else if (second.to - first.from < least)
			times[count++] = second.to - first.from;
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
