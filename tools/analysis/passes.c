// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/passes.h"
#include "util/alloc.h"
#include "util/quantile.h"
#include "util/sorted.h"

void passes_start(struct passes *passes, __u64 period_ns)
{
	*passes = (struct passes) { .period_ns = period_ns, .shortest_pause_ns = UINT64_MAX };
}

/* One stall of the reader can join two ordinary passes, which must not outrank a long one. */
static __u64 shown(const struct stretch *stretch)
{
	__u64 ns = stretch->ns - stretch->gap_ns;

	if (stretch->wide_gaps == 1)
		return MAX(stretch->shown_before_ns, ns - stretch->shown_before_ns);
	return ns;
}

static void rank(struct passes *passes, const struct stretch *stretch)
{
	if (stretch->outer_ns > passes->loosest.outer_ns)
		passes->loosest = *stretch;
	if (shown(stretch) > shown(&passes->worst)) {
		if (passes->worst.ns > passes->rival.ns)
			passes->rival = passes->worst;
		passes->worst = *stretch;
	} else if (stretch->ns > passes->rival.ns) {
		passes->rival = *stretch;
	}
}

static void keep(struct passes *passes, const struct stretch *stretch)
{
	struct pass *pass = &passes->next;

	pass->from = stretch->from;
	pass->ns = stretch->ns;
	pass->has_gaps = stretch->gaps > 0;
	passes->list = grow_array(passes->list, passes->starts, sizeof(*pass));
	passes->list[passes->starts++] = *pass;
	if (stretch->open_end)
		return;
	passes->count++;
	passes->with_gaps += pass->has_gaps;
	passes->lone_passes += stretch->samples == 1;
}

static void end_stretch(struct passes *passes, __u64 end, __u64 outer_end)
{
	struct stretch *stretch = &passes->current;

	stretch->ns = end - stretch->from;
	stretch->outer_ns = outer_end - passes->outer_from;
	rank(passes, stretch);
	if (stretch->samples)
		passes->pause_from = end;
	if (stretch->samples && !stretch->open_start)
		keep(passes, stretch);
}

static void end_run(struct passes *passes, __u64 end)
{
	struct run *run = &passes->run, *longest = &passes->longest_run;

	passes->least_maximum_ns = MAX(passes->least_maximum_ns, end - passes->run_from);
	if (run->last_ns - run->first_ns >= longest->last_ns - longest->first_ns)
		*longest = *run;
	run->samples = 0;
}

static void begin_pass(struct passes *passes, __u64 ns, bool after_gap)
{
	bool ended_in_gap = passes->next.has_gap_at_edge;

	passes->current.first_ns = ns;
	passes->next = (struct pass) {
		.has_gap_at_edge = after_gap,
		.lead_ns = MIN(ns - passes->last.ns, UINT32_MAX),
		.idle_ago_ns = MIN(passes->saw_idle ? ns - passes->idle_ns : ~0ULL, UINT32_MAX),
	};
	if (passes->samples_inside) {
		passes->lone_pauses += passes->pause_samples == 1;
		if (!after_gap && !ended_in_gap)
			passes->shortest_pause_ns = MIN(passes->shortest_pause_ns,
							passes->current.from - passes->pause_from);
	}
	passes->pause_samples = 0;
}

static void add_inside(struct passes *passes, __u64 ns, struct gap gap)
{
	if (!passes->current.samples++)
		begin_pass(passes, ns, gap.to > gap.from);
	if (!passes->run.samples++) {
		passes->run.first_ns = ns;
		passes->run_from = gap.to;
	}
	passes->run.last_ns = ns;
	passes->samples_inside++;
}

static void add_gap(struct passes *passes, struct gap gap, bool is_within_pass)
{
	struct stretch *stretch = &passes->current;

	passes->gaps = grow_array(passes->gaps, passes->gap_count, sizeof(gap));
	passes->gaps[passes->gap_count++] = gap;
	if (is_within_pass && gap.to - gap.from + passes->period_ns >= passes->shortest_pause_ns) {
		stretch->wide_gaps++;
		stretch->shown_before_ns = gap.from - stretch->from - stretch->gap_ns;
	}
	stretch->gaps++;
	stretch->gap_ns += gap.to - gap.from;
}

void passes_add(struct passes *passes, struct moment moment)
{
	bool is_first = !passes->samples++, has_gap;
	struct gap gap;

	if (is_first)
		passes->last.ns = moment.ns;
	gap = gap_between(passes->last.ns, moment.ns, passes->period_ns);
	has_gap = gap.to > gap.from;

	if (passes->last.inside && moment.inside && moment.thread != passes->last.thread &&
	    !has_gap) {
		end_run(passes, gap.from);
		end_stretch(passes, gap.from, moment.ns);
		passes->last.inside = false;
	}
	/* Between two samples outside lies a stretch of no samples, which a gap can make long. */
	if (!passes->last.inside) {
		passes->current = (struct stretch) {
			.from = gap.from, .first_ns = passes->last.ns, .open_start = is_first,
		};
		passes->outer_from = passes->last.ns;
	} else if (has_gap || !moment.inside) {
		end_run(passes, gap.from);
	}
	if (has_gap)
		add_gap(passes, gap, passes->last.inside && moment.inside);

	if (moment.inside) {
		add_inside(passes, moment.ns, gap);
	} else {
		passes->next.has_gap_at_edge |= has_gap;
		end_stretch(passes, gap.to, moment.ns);
		passes->pause_samples++;
	}
	if (moment.idle)
		passes->idle_ns = moment.ns;
	passes->saw_idle |= moment.idle;
	passes->last = moment;
}

/* A pass with no gap stands in for one with gaps that has nearly the same length. */
static struct pass pass_at_percent(const struct passes *passes, __u64 *lengths,
				   unsigned int percent)
{
	__u64 ns = quantile(lengths, passes->count, percent), least = UINT64_MAX;
	struct pass nearest = {};

	for (const struct pass *pass = passes->list; pass < passes->list + passes->count; pass++) {
		__u64 distance = llabs((__s64)pass->ns - (__s64)ns);

		distance += pass->has_gaps ? passes->period_ns / 4 : 0;
		if (distance < least) {
			least = distance;
			nearest = *pass;
		}
	}
	return nearest;
}

/* The last pass may have gone on through it, or a new one may have begun. */
static void add_last_gap(struct passes *passes)
{
	struct gap gap = gap_between(passes->last.ns, passes->end_ns, passes->period_ns);
	struct stretch stretch = { .from = gap.from, .first_ns = passes->last.ns };

	if (gap.to == gap.from)
		return;
	if (passes->last.inside)
		stretch = passes->current;
	stretch.ns = passes->end_ns - stretch.from;
	stretch.outer_ns += passes->end_ns - passes->last.ns;
	stretch.gaps++;
	if (stretch.outer_ns > passes->loosest.outer_ns)
		passes->loosest = stretch;
	if (stretch.ns > passes->rival.ns)
		passes->rival = stretch;
}

bool passes_finish(struct passes *passes)
{
	if (passes->last.inside) {
		passes->current.open_end = true;
		end_run(passes, passes->last.ns);
		end_stretch(passes, passes->last.ns, passes->last.ns);
	}
	passes->end_ns = MAX(passes->end_ns, passes->last.ns);
	if (passes->samples)
		add_last_gap(passes);
	if (passes->count) {
		__autofree __u64 *lengths = checked(calloc(passes->count, sizeof(*lengths)));

		for (size_t i = 0; i < passes->count; i++)
			lengths[i] = passes->list[i].ns;
		passes->shortest = pass_at_percent(passes, lengths, 0);
		passes->typical = pass_at_percent(passes, lengths, 50);
	}
	return passes->samples_inside && passes->samples_inside < passes->samples;
}

void passes_free(struct passes *passes)
{
	free(passes->list);
	free(passes->gaps);
}

struct gap pass_start(const struct passes *passes, const struct pass *pass)
{
	__u64 before = pass->from - gap_between(0, pass->lead_ns, passes->period_ns).from;

	/* The end of a gap of seconds is only in the list. */
	if (pass->lead_ns == UINT32_MAX && !pass_start_is_sharp(passes, pass))
		return passes->gaps[passes_gaps_before(passes, pass->from)];
	return (struct gap) { before, before + pass->lead_ns };
}

bool pass_start_is_sharp(const struct passes *passes, const struct pass *pass)
{
	return pass->lead_ns <= GAP_PERIODS * passes->period_ns;
}

size_t passes_gaps_before(const struct passes *passes, __u64 ns)
{
	return count_keys_up_to(passes->gaps, passes->gap_count, sizeof(struct gap),
				offsetof(struct gap, to), ns);
}
