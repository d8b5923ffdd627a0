// SPDX-License-Identifier: GPL-2.0
/*
 * Events in transit. perf deletes events and adds them again whenever another one
 * comes or goes, and when the owner changes. Most can stay started meanwhile.
 */

#include <linux/percpu.h>
#include <linux/smp.h>

#include <extpmu/perf-internals.h>

#include "event.h"
#include "transit.h"

#define DISABLED_BITS (EXTPMU_HES_DISABLED | EXTPMU_HES_LEADER_DISABLED)

/* The events that perf has deleted in the change that is under way here. */
static DEFINE_PER_CPU(struct hlist_head, deleted_events);

static void stop_in_transit(struct perf_event *event)
{
	hlist_del_init(&event->hlist_entry);
	event->hw.state &= ~EXTPMU_HES_IN_TRANSIT;
	extpmu_del(event, 0);
}

static void stop_deleted_events(struct pmu *pmu)
{
	struct perf_event *event;
	struct hlist_node *next;

	hlist_for_each_entry_safe(event, next, this_cpu_ptr(&deleted_events), hlist_entry)
		if (event->pmu == pmu)
			stop_in_transit(event);
}

static bool is_being_moved(struct perf_event *event)
{
	const struct task_struct *mover = READ_ONCE(to_extpmu(event->pmu)->mover);

	return mover && extpmu_context_changer(event) == mover;
}

static int add(struct perf_event *event, int flags)
{
	const struct extpmu_event_ops *ops = extpmu_ops_of(event);

	event->hw.state &= ~DISABLED_BITS;

	if (event->hw.state & EXTPMU_HES_IN_TRANSIT) {
		bool took_turns = event->hw.idx < 0;

		/* A new member of its group can change how it gets its counter. */
		if (ops->takes_turns && ops->takes_turns(event) != took_turns) {
			stop_in_transit(event);
		} else {
			if (ops->move && hlist_unhashed(&event->hlist_entry))
				ops->move(event, true);
			hlist_del_init(&event->hlist_entry);
			event->hw.state &= ~EXTPMU_HES_IN_TRANSIT;
			return 0;
		}
	}

	if (!ops->pick_counter && event->group_leader == event && !event->nr_siblings)
		extpmu_schedule_like_software(event);

	if (!extpmu_add(event, flags))
		return 0;
	stop_deleted_events(event->pmu);
	return extpmu_add(event, flags);
}

/* An ioctl can still come after note_disabled_events(). A leader is deleted first. */
static void note_disabling(struct perf_event *event)
{
	if (event->group_leader == event || event->group_leader->state == PERF_EVENT_STATE_ACTIVE)
		event->hw.state |= EXTPMU_HES_DISABLED;
	else if (event->group_leader->pmu != event->pmu)
		event->hw.state |= EXTPMU_HES_LEADER_DISABLED;
}

static void del(struct perf_event *event, int flags)
{
	const struct extpmu_event_ops *ops = extpmu_ops_of(event);
	bool moving = is_being_moved(event);

	if (!moving && extpmu_context_changer(event))
		note_disabling(event);

	if (!ops->runs_in_transit) {
		extpmu_del(event, flags);
		return;
	}

	event->hw.state |= EXTPMU_HES_IN_TRANSIT;
	if (!moving)
		hlist_add_head(&event->hlist_entry, this_cpu_ptr(&deleted_events));
	else if (ops->move)
		ops->move(event, false);
}

/* perf is about to schedule the events that a migration has brought here. */
static void keep_disabled(struct extpmu *ext)
{
	struct perf_event *event;

	list_for_each_entry(event, &ext->moving, active_entry) {
		if (READ_ONCE(event->cpu) != ext->owner || !READ_ONCE(event->ctx) ||
		    !is_being_moved(event))
			continue;
		if (event->hw.state & EXTPMU_HES_DISABLED)
			extpmu_undo_enabling(event);
		if (event->hw.state & EXTPMU_HES_LEADER_DISABLED)
			extpmu_undo_enabling(event->group_leader);
	}
}

static void begin_change(struct pmu *pmu)
{
	struct extpmu *ext = to_extpmu(pmu);

	/* The old owner sets the mover after the list, and the new one clears it. */
	if (unlikely(smp_load_acquire(&ext->mover)) && smp_processor_id() == ext->owner)
		keep_disabled(ext);
	if (ext->driver->begin_change)
		ext->driver->begin_change(ext);
}

static void end_change(struct pmu *pmu)
{
	struct extpmu *ext = to_extpmu(pmu);

	stop_deleted_events(pmu);
	if (ext->driver->end_change)
		ext->driver->end_change(ext);
}

void extpmu_set_transit_callbacks(struct pmu *pmu)
{
	pmu->add = add;
	pmu->del = del;
	pmu->pmu_disable = begin_change;
	pmu->pmu_enable = end_change;
}

struct move {
	struct extpmu *ext;
	struct task_struct *mover;
};

/* Runs on the old owner, so that add() and del() see every later change. */
static void note_disabled_events(void *data)
{
	struct move *move = data;
	struct perf_event *event;

	list_for_each_entry(event, &move->ext->moving, active_entry) {
		event->hw.state &= ~DISABLED_BITS;
		if (event->state == PERF_EVENT_STATE_OFF)
			event->hw.state |= EXTPMU_HES_DISABLED;
		/* Until an event is installed, its leader may be gone already. */
		if (event->attach_state & PERF_ATTACH_CONTEXT &&
		    event->group_leader->pmu != event->pmu &&
		    event->group_leader->state == PERF_EVENT_STATE_OFF)
			event->hw.state |= EXTPMU_HES_LEADER_DISABLED;
	}
	/* Pairs with begin_change(). */
	smp_store_release(&move->ext->mover, move->mover);
}

/* Runs on the new owner, and stops what perf has not scheduled again. */
static void end_move(void *data)
{
	struct extpmu *ext = data;
	struct perf_event *event;

	WRITE_ONCE(ext->mover, NULL);
	begin_change(&ext->pmu);
	list_for_each_entry(event, &ext->moving, active_entry)
		if (event->hw.state & EXTPMU_HES_IN_TRANSIT)
			stop_in_transit(event);
	end_change(&ext->pmu);
}

static bool has_events_on(struct extpmu *ext, unsigned int cpu)
{
	struct perf_event *event;

	list_for_each_entry(event, &ext->moving, active_entry)
		if (READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT &&
		    READ_ONCE(event->cpu) == cpu)
			return true;
	return false;
}

/* Makes @to the owner. Each event stays enabled or disabled, as its user last asked. */
void extpmu_migrate(struct extpmu *ext, unsigned int to)
{
	struct move move = { ext, current };
	unsigned int from = ext->owner;

	lockdep_assert_held(&ext->migration_lock);
	if (to == from)
		return;

	mutex_lock(&ext->events_lock);
	WRITE_ONCE(ext->owner, to);
	ext->owner_is_chosen = false;
	list_splice_init(&ext->events, &ext->moving);
	mutex_unlock(&ext->events_lock);

	smp_call_function_single(from, note_disabled_events, &move, true);
	/* Some kernels, such as 6.6 and 6.8, move only one pinned and one other group a call. */
	do {
		perf_pmu_migrate_context(&ext->pmu, from, to);
	} while (has_events_on(ext, from));
	smp_call_function_single(to, end_move, ext, true);
	if (ext->driver->owner_changed)
		ext->driver->owner_changed(ext);

	mutex_lock(&ext->events_lock);
	list_splice_init(&ext->moving, &ext->events);
	mutex_unlock(&ext->events_lock);
}
