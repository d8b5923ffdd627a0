// SPDX-License-Identifier: GPL-2.0

#include <linux/bitmap.h>
#include <linux/sched/signal.h>

#include "perf-stat.h"

/* The most events that others can open between two of perf stat's, and still be looked for. */
#define MAX_GAP 1024

/* perf stat opens each event of its command line for every thread, before it takes the next. */
bool region_stat_is_copy(const struct perf_event *event, const struct perf_event *previous)
{
	return previous->pmu == event->pmu && region_is_from_perf_stat(previous) &&
	       previous->hw.target != event->hw.target &&
	       previous->attr.config == event->attr.config &&
	       previous->attr.config1 == event->attr.config1;
}

static void mark_ids(struct task_struct *thread, u64 first, u64 count, unsigned long *found)
{
	struct perf_event *event;

	extpmu_for_each_task_event(event, thread)
		if (event->id - first < count)
			__set_bit(event->id - first, found);
}

/*
 * perf numbers all events in one sequence, even those that their PMU then refuses. That is
 * the only trace of a failure.
 *
 * Return: whether each of @count IDs from @first on belongs to an event that some thread has.
 */
static bool all_exist(u64 first, u64 count)
{
	struct task_struct *process, *thread;
	DECLARE_BITMAP(found, MAX_GAP) = {};

	if (!count || count > MAX_GAP)
		return !count;
	rcu_read_lock();
	for_each_process_thread(process, thread)
		mark_ids(thread, first, count, found);
	rcu_read_unlock();
	return bitmap_full(found, count);
}

/* Finds out whether an event has failed to open since the last one that could be a source. */
void region_stat_check(struct perf_event *event)
{
	struct region_event *state = to_region_event(event);
	struct perf_event *previous;
	u64 last_id;

	if (!region_is_from_perf_stat(event))
		return;

	mutex_lock(extpmu_opened_events_mutex());
	previous = extpmu_last_opened_event();
	if (previous) {
		last_id = previous->id;
		if (previous->pmu == event->pmu) {
			last_id = max(last_id, to_region_event(previous)->last_id);
			state->follows_failure = to_region_event(previous)->follows_failure;
		}
		if (!region_stat_is_copy(event, previous))
			state->follows_failure |= !all_exist(last_id + 1, event->id - last_id - 1);
	}
	mutex_unlock(extpmu_opened_events_mutex());
}

/* Planting probes is slow, and uses up IDs of its own. A new event tells how far they have got. */
int region_stat_finish(struct perf_event *event)
{
	s64 id;

	if (!region_is_from_perf_stat(event))
		return 0;
	id = extpmu_open_dummy_event(current);
	if (id < 0)
		return id;
	to_region_event(event)->last_id = id;
	return 0;
}

/*
 * Multiplexing would drop the longest passes first, so the source keeps its counter and the
 * other events take turns. Hold extpmu_opened_events_mutex().
 */
void region_stat_pin(struct perf_event *event, const struct region_source *source)
{
	struct perf_event *other;

	if (!region_is_from_perf_stat(event))
		return;
	extpmu_for_each_opened_event_reverse(other) {
		if (other->id == source->ids[1 + other->cpu]) {
			extpmu_pin_group(other);
			return;
		}
	}
}
