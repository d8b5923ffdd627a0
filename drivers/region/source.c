// SPDX-License-Identifier: GPL-2.0
/* The source: choosing it when an event opens, and reading it at a trigger. */

#include <linux/overflow.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "perf-stat.h"
#include "region.h"

/* No event stands behind this one. It keeps a reference to itself. */
static struct region_source wall_time = { .refs = REFCOUNT_INIT(1) };

static bool can_be_source(struct perf_event *event, struct perf_event *other)
{
	bool is_dummy = other->attr.type == PERF_TYPE_SOFTWARE &&
			other->attr.config == PERF_COUNT_SW_DUMMY;

	return other->pmu != event->pmu && !is_dummy && other->hw.target == event->hw.target &&
	       (other->cpu < 0 || other->cpu == event->cpu);
}

/*
 * Since Linux 6.4 the perf tool takes every PMU that it does not know for
 * hardware, and splits a group such as {instructions,region}. So an event whose
 * group has no source takes the leader of the group that was opened before it.
 */
static struct perf_event *find_leader(struct perf_event *event)
{
	struct perf_event *other, *leader;

	if (can_be_source(event, event->group_leader))
		return event->group_leader;

	extpmu_for_each_opened_event_reverse(other) {
		if (can_be_source(event, other)) {
			leader = READ_ONCE(other->group_leader);
			return can_be_source(event, leader) ? leader : other;
		}
	}
	return NULL;
}

/* A hardware or clock event stops while perf throttles it, and nothing shows the gap. */
static bool can_be_throttled(struct perf_event *event)
{
	bool is_clock = extpmu_requested_type(event) == PERF_TYPE_SOFTWARE &&
			event->attr.config <= PERF_COUNT_SW_TASK_CLOCK;

	return is_sampling_event(event) && (is_clock || !is_software_event(event));
}

static int check_leader(struct perf_event *event, struct perf_event *leader)
{
	unsigned int plus = FIELD_GET(REGION_PLUS, event->attr.config1);
	unsigned int minus = FIELD_GET(REGION_MINUS, event->attr.config1);
	struct region_event *state = to_region_event(event);

	if (!leader)
		return extpmu_refuse(event, -EINVAL,
				     "it has no source; put the event to measure before it, as in -e instructions:u,region_max/id=1/");
	if (state->source_by_order && state->follows_failure)
		return extpmu_refuse(event, -EINVAL,
				     "the event before it, which would be its source, seems to have failed to open; remove that one, or if it did open, try again");
	if (can_be_throttled(leader))
		return extpmu_refuse(event, -EINVAL,
				     "its source samples, so perf could throttle it in mid-pass; give the source period=0, as in instructions/period=0/u");
	if (event->attr.inherit && !leader->attr.inherit)
		return extpmu_refuse(event, -EINVAL, "it is inherited, but its source is not");
	if (plus & minus || fls(plus | minus) > READ_ONCE(leader->nr_siblings))
		return extpmu_refuse(event, -EINVAL,
				     "plus and minus must name different events, all in the source's group");
	return 0;
}

/*
 * Finds a source to share. perf record opens each event once for each CPU, and a pass that
 * migrates needs the sum of those copies, so they all join one source.
 *
 * Return: an earlier event's source that has @leader, or else one that has the same event
 * on other CPUs, or NULL.
 */
static struct region_source *find_earlier_source(struct perf_event *event,
						 struct perf_event *leader)
{
	struct region_source *source, *on_other_cpus = NULL;
	struct perf_event *other;

	extpmu_for_each_opened_event(other) {
		if (other->pmu != event->pmu || other->hw.target != event->hw.target ||
		    other->attr.config1 != event->attr.config1)
			continue;
		source = to_region_event(other)->source;
		if (source == &wall_time)
			continue;
		if (source->ids[1 + leader->cpu] == leader->id)
			return source;
		if (leader->cpu >= 0 && !source->ids[0] && !source->ids[1 + leader->cpu] &&
		    !memcmp(&source->attr, &leader->attr, sizeof(source->attr)))
			on_other_cpus = on_other_cpus ?: source;
	}
	return on_other_cpus;
}

static int open_wall_time(struct perf_event *event)
{
	if (event->attr.config1)
		return extpmu_refuse(event, -EINVAL, "wall_time takes neither plus nor minus");
	refcount_inc(&wall_time.refs);
	to_region_event(event)->source = &wall_time;
	return 0;
}

int region_source_open(struct perf_event *event)
{
	struct region_source *spare, *source;
	struct perf_event *leader;
	int err;

	if (event->attr.config & REGION_WALL_TIME)
		return open_wall_time(event);
	spare = kzalloc(struct_size(spare, ids, 1 + nr_cpu_ids), GFP_KERNEL);
	if (!spare)
		return -ENOMEM;

	/* The mutex keeps the opener's events alive, and RCU their leaders. */
	mutex_lock(extpmu_opened_events_mutex());
	rcu_read_lock();
	leader = find_leader(event);
	to_region_event(event)->source_by_order = leader != event->group_leader;
	err = check_leader(event, leader);
	if (!err) {
		source = find_earlier_source(event, leader);
		if (source) {
			refcount_inc(&source->refs);
		} else {
			swap(source, spare);
			refcount_set(&source->refs, 1);
			source->attr = leader->attr;
			source->terms = event->attr.config1;
		}
		WRITE_ONCE(source->ids[1 + leader->cpu], leader->id);
		to_region_event(event)->source = source;
	}
	rcu_read_unlock();
	if (!err)
		region_stat_pin(event, to_region_event(event)->source);
	mutex_unlock(extpmu_opened_events_mutex());

	kfree(spare);
	return err;
}

void region_source_close(struct region_source *source)
{
	if (refcount_dec_and_test(&source->refs))
		kfree_rcu(source, rcu);
}

static __always_inline bool is_counting(struct perf_event *event)
{
	return READ_ONCE(event->oncpu) == smp_processor_id() &&
	       READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE;
}

/* As perf_event_read_local(), which is not exported and refuses inherited events. */
static __always_inline u64 read_event(struct perf_event *event)
{
	if (is_counting(event))
		event->pmu->read(event);
	return local64_read(&event->count);
}

static void add_group(struct perf_event *leader, u64 terms, struct region_reading *reading)
{
	unsigned int plus = FIELD_GET(REGION_PLUS, terms), minus = FIELD_GET(REGION_MINUS, terms);
	struct perf_event *member = leader;
	bool counting = is_counting(leader);

	reading->count += read_event(leader);
	for (; plus | minus; plus >>= 1, minus >>= 1) {
		member = extpmu_next_member(member);
		if (member == leader)
			return;
		if (!((plus | minus) & 1))
			continue;
		if (counting && !is_counting(member))
			return;
		reading->count += plus & 1 ? read_event(member) : -read_event(member);
	}

	/* The time missed is the thread's own time, less the source's running time. */
	reading->missed_ns -= extpmu_running_time(leader);
	if (counting) {
		reading->missed_ns += extpmu_last_time_update(leader);
		reading->counting = true;
	}
}

/* Context: RCU, with interrupts off, which keeps perf from changing the thread's events. */
void region_source_read(const struct region_source *source, struct region_reading *reading)
{
	struct perf_event *event;

	*reading = (struct region_reading) {};
	if (source == &wall_time) {
		reading->count = ktime_get_mono_fast_ns();
		reading->counting = true;
		reading->any_thread = true;
		return;
	}
	extpmu_for_each_task_event(event, current) {
		if ((event->parent ?: event)->id != READ_ONCE(source->ids[1 + event->cpu]))
			continue;
		add_group(event, source->terms, reading);
		/* Only a source that is bound to CPUs has more than one event. */
		if (event->cpu < 0)
			return;
	}
}

/* If perf swapped two threads' contexts, a pass would include the other thread's work. */
void region_pin_contexts(struct region_event *state)
{
	int i;

	rcu_read_lock();
	for (i = 0; i < EXTPMU_TASK_CONTEXTS; i++) {
		do {
			state->pinned[i] = extpmu_task_context(state->thread, i);
		} while (state->pinned[i] &&
			 !extpmu_add_context_pins(state->thread, i, state->pinned[i], 1));
	}
	rcu_read_unlock();
}

/* If the thread no longer has a pinned context, that is being freed: leave it alone. */
void region_unpin_contexts(struct region_event *state)
{
	int i;

	rcu_read_lock();
	for (i = 0; i < EXTPMU_TASK_CONTEXTS; i++)
		if (state->pinned[i] && state->pinned[i] == extpmu_task_context(state->thread, i))
			extpmu_add_context_pins(state->thread, i, state->pinned[i], -1);
	rcu_read_unlock();
}
