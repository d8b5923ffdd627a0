/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a start, a pass or a loss adds to an event. These are inline, because each trigger
 * calls them for every event. They need RCU, with interrupts off.
 */
#ifndef EXTPMU_REGION_STATS_H
#define EXTPMU_REGION_STATS_H

#include "family.h"
#include "region.h"
#include "summary.h"

static __always_inline void region_tally(struct perf_event *event, enum extpmu_region_mode mode,
					 u64 amount)
{
	if (region_mode_of(event) == mode && region_is_on_its_cpu(event))
		local64_add(amount, &event->count);
}

static __always_inline void region_count_start(struct perf_event *event)
{
	struct region_summary *summary = to_region_event(event)->summary;

	region_tally(event, EXTPMU_REGION_STARTS, 1);
	if (summary)
		atomic64_inc(&summary->starts);
}

static inline void region_count_stray(struct perf_event *event)
{
	region_tally(event, EXTPMU_REGION_STRAYS, 1);
}

/* The event must be on its CPU. */
static __always_inline void region_count_pass(struct perf_event *event, u64 count,
					      struct pt_regs *regs)
{
	struct region_event *state = to_region_event(event);

	if (region_mode_is_extreme(region_mode_of(event)))
		region_family_add_pass(state->family, event, count);
	else if (region_mode_of(event) == EXTPMU_REGION_PASSES)
		local64_inc(&event->count);
	else if (region_mode_of(event) == EXTPMU_REGION_TOTAL)
		local64_add(count, &event->count);
	if (state->summary)
		region_summary_add_pass(state->summary, count);
	if (is_sampling_event(event))
		extpmu_output_task_sample(event, count, regs);
}

static inline void region_count_loss(struct perf_event *event, u64 passes)
{
	struct region_event *state = to_region_event(event);

	if (state->family)
		region_family_withhold(state->family);
	if (is_sampling_event(event))
		extpmu_lose_samples(event->parent ?: event, passes);
}

/* For a pass that has ended, but whose count is not known. */
static inline void region_count_drop(struct perf_event *event)
{
	struct region_summary *summary = to_region_event(event)->summary;

	region_tally(event, EXTPMU_REGION_DROPPED, 1);
	region_count_loss(event, 1);
	if (summary)
		atomic64_inc(&summary->dropped);
}

/* For triggers that may have failed to fire. */
static inline void region_count_misses(struct perf_event *event, u64 hits)
{
	struct region_summary *summary = to_region_event(event)->summary;

	region_count_loss(event, hits);
	if (summary)
		atomic64_add(hits, &summary->missed);
}

#endif
