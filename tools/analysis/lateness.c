// SPDX-License-Identifier: GPL-2.0
/* A slot is one period of the grid. Until the end, offsets count from the typical start. */

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/grid.h"
#include "analysis/lateness.h"
#include "util/alloc.h"
#include "util/text.h"

#define UNLIKELY 0.001
/* A task that has passes in so many periods in a row is no longer setting itself up. */
#define STEADY_PERIODS 4

struct laying {
	struct lateness *lateness;
	const struct passes *passes;
	struct grid grid;
	/* The last slot that had a start. */
	__s64 served;

	__s64 *offsets;
	size_t count;
	/* The most punctual start was between these. */
	double earliest_from, earliest_to;
	/* The latest was between these, and was in that slot. */
	double latest_from, latest_to, latest;
	__s64 latest_slot;
};

static double slot_time(const struct laying *laying, __s64 slot)
{
	return laying->grid.origin + slot * laying->grid.period;
}

static double offset_in(const struct laying *laying, __s64 slot, __u64 ns)
{
	return grid_time(laying->passes, ns) - slot_time(laying, slot);
}

static __s64 nearest_slot(const struct laying *laying, __u64 ns)
{
	return llround(offset_in(laying, 0, ns) / laying->grid.period);
}

/* Return: whether a pass that starts well before @slot is the rest of the work before it. */
static bool only_goes_on(const struct laying *laying, size_t index, __s64 slot)
{
	const struct passes *passes = laying->passes;
	const struct pass *pass = &passes->list[index];
	double pause = pause_before(passes, index);

	if (pause < laying->grid.pause / 2)
		return true;
	if (passes->saw_idle && pass->idle_ago_ns > pause + pass->lead_ns)
		return true;
	return index + 1 < passes->starts &&
	       offset_in(laying, slot, pass[1].from) < -offset_in(laying, slot, pass->from);
}

/* Return: the slot in which the pass starts. It is one that is served, if the pass is extra. */
static __s64 slot_of(const struct laying *laying, size_t index)
{
	__u64 start = pass_start(laying->passes, &laying->passes->list[index]).to;
	__s64 slot = nearest_slot(laying, start);

	if (offset_in(laying, slot, start) >= -laying->grid.tolerance)
		return slot;
	return slot - (slot - 1 > laying->served || only_goes_on(laying, index, slot));
}

/* Return: whether a gap could hide the pass of one of the empty slots before @slot. */
static bool gap_hides_pass(const struct laying *laying, size_t index, __s64 slot)
{
	const struct passes *passes = laying->passes;
	double tolerance = laying->grid.tolerance, length = passes->typical.ns;

	for (size_t i = passes_gaps_before(passes, passes->list[index - 1].from);
	     i < passes->gap_count && passes->gaps[i].from <= passes->list[index].from; i++) {
		const struct gap *gap = &passes->gaps[i];
		/* The first slot whose pass need not start before the gap. */
		__s64 first = ceil((offset_in(laying, 0, gap->from) - tolerance) /
				   laying->grid.period);

		first = MAX(first, laying->served + 1);
		if (first < slot && offset_in(laying, first, gap->to) > length - tolerance &&
		    gap->to - gap->from + 2 * passes->period_ns > length)
			return true;
	}
	return false;
}

static void raise_bound(struct laying *laying, double offset, enum late_bound bound)
{
	if (offset > laying->latest_to) {
		laying->latest_to = offset;
		laying->lateness->bound = bound;
	}
}

/*
 * After empty slots, a task has either been kept waiting since the first of them, or it
 * has let them go by, or the samples did not show its passes.
 * Return: the slot that the start is to be measured against
 */
static __s64 explain_empty_slots(struct laying *laying, size_t index, __s64 slot)
{
	const struct passes *passes = laying->passes;
	const struct pass *pass = &passes->list[index];
	struct gap start = pass_start(passes, pass);
	struct lateness *lateness = laying->lateness;
	__s64 first = laying->served + 1, empty = slot - first;
	double wait = offset_in(laying, first, start.to), tolerance = laying->grid.tolerance;
	bool is_hidden = gap_hides_pass(laying, index, slot);
	bool was_held = passes->saw_idle && pass->idle_ago_ns >= wait - tolerance;
	/* Passes that get no sample are rarer than those that get just one. */
	bool may_be_too_short = pow((double)passes->lone_passes / passes->count, empty) > UNLIKELY;

	if (is_hidden || (may_be_too_short && !was_held)) {
		lateness->unseen += empty;
		raise_bound(laying, wait, is_hidden ? BOUND_BY_GAP : BOUND_BY_SAMPLES);
		return slot;
	}
	lateness->missed += empty;
	if (was_held || offset_in(laying, slot, start.from) > tolerance)
		return first;
	lateness->skipped_ns = MAX(lateness->skipped_ns, empty * laying->grid.period);
	raise_bound(laying, wait, BOUND_BY_SAMPLES);
	return slot;
}

static void add_start(struct laying *laying, const struct pass *pass, __s64 slot)
{
	struct gap start = pass_start(laying->passes, pass);
	double from = offset_in(laying, slot, start.from), to = offset_in(laying, slot, start.to);
	bool is_sharp = pass_start_is_sharp(laying->passes, pass);
	double offset = is_sharp ? (from + to) / 2 : from;

	laying->earliest_to = fmin(laying->earliest_to, to);
	if (is_sharp)
		laying->earliest_from = fmin(laying->earliest_from, from);
	laying->latest_from = fmax(laying->latest_from, from);
	raise_bound(laying, to, is_sharp ? BOUND_BY_SAMPLES : BOUND_BY_GAP);

	/* A start in a gap counts only if it was late even when the gap began. */
	if (!is_sharp && from <= laying->grid.tolerance) {
		laying->lateness->unseen++;
		return;
	}
	laying->offsets[laying->count++] = llround(offset);
	if (offset > laying->latest) {
		laying->latest = offset;
		laying->latest_slot = slot;
	}
}

/* Before its first ordinary start, a task may have been setting itself up. */
static size_t first_ordinary_start(const struct laying *laying)
{
	const struct passes *passes = laying->passes;

	for (size_t i = 0; i < passes->starts; i++) {
		__u64 start = passes->list[i].from;

		if (pass_start_is_sharp(passes, &passes->list[i]) &&
		    fabs(offset_in(laying, nearest_slot(laying, start), start)) <=
		    laying->grid.tolerance)
			return i;
	}
	return passes->starts;
}

/* Return: the first pass to lay on the grid. The starts can be off it from the beginning. */
static size_t first_start(const struct laying *laying, size_t ordinary)
{
	const struct pass *list = laying->passes->list;
	double period = laying->grid.period;
	size_t first = ordinary;

	while (first && list[first].from - list[first - 1].from < 2 * period)
		first--;
	if (list[ordinary].from - list[first].from < STEADY_PERIODS * period)
		return ordinary;
	/* The first of them may be the end of the setting up. */
	do {
		first++;
	} while (first < ordinary && pause_before(laying->passes, first) < laying->grid.pause / 2);
	return first;
}

/* Starts that are off the grid were late, if the first ordinary one follows them too soon. */
static __s64 first_slot(const struct laying *laying, size_t first, size_t ordinary)
{
	const struct pass *list = laying->passes->list;
	__s64 slot = nearest_slot(laying, list[first].from);

	return slot - (offset_in(laying, slot, list[first].from) < -laying->grid.tolerance &&
		       list[ordinary].from - list[ordinary - 1].from < laying->grid.period);
}

static void lay_starts(struct laying *laying, size_t ordinary)
{
	const struct passes *passes = laying->passes;
	size_t first = first_start(laying, ordinary);

	laying->lateness->extra = first;
	laying->served = first_slot(laying, first, ordinary);
	add_start(laying, &passes->list[first], laying->served);
	for (size_t i = first + 1; i < passes->starts; i++) {
		__s64 slot = slot_of(laying, i);

		if (slot <= laying->served) {
			laying->lateness->extra++;
			continue;
		}
		add_start(laying, &passes->list[i],
			  slot > laying->served + 1 ? explain_empty_slots(laying, i, slot) : slot);
		laying->served = slot;
	}
}

/*
 * No start is after its first sample, and among many starts some are just before it. So the
 * earliest of those samples is the best estimate of the most punctual start.
 */
static void conclude(struct laying *laying)
{
	struct lateness *lateness = laying->lateness;
	__s64 punctual = llround(laying->earliest_to);

	for (size_t i = 0; i < laying->count; i++)
		laying->offsets[i] = MAX(laying->offsets[i] - punctual, 0);
	spread_find(&lateness->spread, (__u64 *)laying->offsets, laying->count,
		    laying->passes->period_ns);
	lateness->worst_due_ns = laying->passes->list->from + punctual +
				 llround(slot_time(laying, laying->latest_slot));
	lateness->at_least_ns = fmax(laying->latest_from - laying->earliest_to, 0);
	lateness->at_most_ns = laying->latest_to - laying->earliest_from;
}

void lateness_find(struct lateness *lateness, const struct passes *passes, __u64 period_ns,
		   bool has_ended)
{
	struct laying laying = {
		.lateness = lateness, .passes = passes,
		.earliest_from = INFINITY, .earliest_to = INFINITY,
		.latest_from = -INFINITY, .latest_to = -INFINITY, .latest = -INFINITY,
	};
	size_t first;

	*lateness = (struct lateness) {};
	if (grid_fit(&laying.grid, passes, period_ns)) {
		lateness->obstacle = text_of("%s", error_message());
		return;
	}
	first = first_ordinary_start(&laying);
	if (first == passes->starts) {
		lateness->obstacle = text_of("gaps hide the starts");
		return;
	}
	lateness->drift_ppm = (laying.grid.period / period_ns - 1) * 1e6;
	laying.offsets = checked(calloc(passes->starts, sizeof(*laying.offsets)));
	lay_starts(&laying, first);
	if (!has_ended)
		raise_bound(&laying, offset_in(&laying, laying.served + 1, passes->end_ns),
			    BOUND_BY_END);
	conclude(&laying);
	free(laying.offsets);
}
