// SPDX-License-Identifier: GPL-2.0

#include <linux/sched/task.h>
#include <linux/slab.h>

#include <extpmu/refusals.h>

#include "family.h"
#include "perf-stat.h"

/*
 * perf stat -I prints the difference of two readings, which means nothing for an extreme,
 * and no driver sees a reading while the thread sleeps. But perf prints "not counted" for
 * an interval in which the enabled time has not grown. So these events' times stand still.
 */
static bool has_fixed_times(struct perf_event *event, struct pmu *pmu)
{
	return event->pmu == pmu && region_mode_is_extreme(region_mode_of(event)) &&
	       region_is_from_perf_stat(event);
}

/**
 * region_family_set_times() - correct the times by which perf judges an event's count
 * @state: the event
 *
 * Each parent with fixed times has been enabled for 1 ns. The holder has all the running
 * time, so perf does not scale the sum, and shows no other thread's 0 as its extreme.
 *
 * Context: RCU, after each time that perf adds to the times.
 */
void region_family_set_times(struct region_event *state)
{
	struct perf_event *event = state->event, *leader = READ_ONCE(event->group_leader);
	struct region_family *family = state->family;
	bool fixed = has_fixed_times(event, event->pmu), withheld = READ_ONCE(family->withheld);
	u64 ns = !event->parent;

	if (fixed) {
		extpmu_write_enabled_time(event, ns);
		extpmu_write_running_time(event, event == READ_ONCE(family->holder) ?
						 READ_ONCE(family->parents) : 0);
	}
	if (withheld)
		extpmu_erase_running_time(event);

	/* perf stat reads a group at once, and such a reading has only the leader's times. */
	if (!family->perf_stat || leader == event)
		return;
	if (fixed && !has_fixed_times(leader, event->pmu)) {
		extpmu_write_enabled_time(leader, ns);
		extpmu_write_running_time(leader, min(extpmu_running_time(leader), ns));
	}
	if (withheld)
		extpmu_erase_running_time(leader);
}

/* Return: the family of the event that was opened last, if @event is its copy for a thread. */
static struct region_family *get_earlier_family(struct perf_event *event)
{
	struct region_family *family = NULL;
	struct perf_event *previous;

	if (!region_is_from_perf_stat(event) || event->attr.config & REGION_PER_THREAD)
		return NULL;

	mutex_lock(extpmu_opened_events_mutex());
	previous = extpmu_last_opened_event();
	if (previous && region_stat_is_copy(event, previous) &&
	    to_region_event(previous)->family->first_thread != event->hw.target) {
		family = to_region_event(previous)->family;
		refcount_inc(&family->refs);
	}
	mutex_unlock(extpmu_opened_events_mutex());
	return family;
}

static struct region_family *create_family(struct perf_event *event)
{
	struct region_family *family = kzalloc(sizeof(*family), GFP_KERNEL);

	if (!family)
		return NULL;
	refcount_set(&family->refs, 1);
	raw_spin_lock_init(&family->members_lock);
	INIT_LIST_HEAD(&family->members);
	if (region_is_from_perf_stat(event))
		family->perf_stat = get_task_struct(current);
	if (family->perf_stat && to_region_event(event)->source_by_order)
		family->id = event->id;
	family->first_thread = event->hw.target;
	family->lock = (arch_spinlock_t)__ARCH_SPIN_LOCK_UNLOCKED;
	family->maker = event;
	family->holder = event;
	return family;
}

static void count_parent(struct region_family *family, struct perf_event *event, int change)
{
	unsigned long flags;

	local_irq_save(flags);
	arch_spin_lock(&family->lock);
	WRITE_ONCE(family->parents, family->parents + change);
	if (change < 0 && family->maker == event)
		WRITE_ONCE(family->maker, NULL);
	if (change < 0 && family->holder == event)
		WRITE_ONCE(family->holder, NULL);
	if (change > 0 && family->holder)
		region_family_set_times(to_region_event(family->holder));
	arch_spin_unlock(&family->lock);
	local_irq_restore(flags);
}

int region_family_open(struct perf_event *event)
{
	struct region_event *state = to_region_event(event);

	/* Starts, drops and strays are right whatever the source does. */
	if (region_mode_of(event) > EXTPMU_REGION_MAX)
		return 0;
	state->family = get_earlier_family(event) ?: create_family(event);
	if (!state->family)
		return -ENOMEM;

	count_parent(state->family, event, 1);
	/* The thread may sleep all along, and then perf never calls the driver. */
	if (has_fixed_times(event, event->pmu) && !has_fixed_times(event->group_leader, event->pmu))
		extpmu_write_running_time(event->group_leader, 1);
	region_family_set_times(state);
	return 0;
}

void region_family_inherit(struct region_event *state, struct region_family *family)
{
	refcount_inc(&family->refs);
	state->family = family;
}

/* Not at the opening, because perf frees an event that it then rejects without RCU's delay. */
void region_family_join(struct region_event *state)
{
	struct region_family *family = state->family;

	if (!list_empty(&state->in_family))
		return;
	raw_spin_lock(&family->members_lock);
	list_add_tail_rcu(&state->in_family, &family->members);
	raw_spin_unlock(&family->members_lock);

	/* By now perf stat has tried all its events. */
	if (family->id && extpmu_refused_bound_event(family->perf_stat, family->id)) {
		family->wrong_source = true;
		region_family_withhold(family);
	}
}

void region_family_leave(struct region_event *state)
{
	struct region_family *family = state->family;
	unsigned long flags;

	raw_spin_lock_irqsave(&family->members_lock, flags);
	list_del_rcu(&state->in_family);
	raw_spin_unlock_irqrestore(&family->members_lock, flags);
	if (!state->event->parent)
		count_parent(family, state->event, -1);

	if (!refcount_dec_and_test(&family->refs))
		return;
	if (family->wrong_source)
		pr_warn_ratelimited("region: a count is withheld, because an event that was refused may have been meant as its source; remove that one\n");
	if (family->perf_stat)
		put_task_struct(family->perf_stat);
	kfree_rcu(family, rcu);
}

/*
 * perf stat reads its threads one by one, and would see a count that moved meanwhile twice
 * or not at all. So the count goes to the thread that made it only while perf stat sleeps.
 */
static void hand_over(struct region_family *family)
{
	struct perf_event *old = family->holder;

	if (old && !(READ_ONCE(family->perf_stat->__state) & TASK_INTERRUPTIBLE))
		return;
	WRITE_ONCE(family->holder, family->maker);
	region_family_set_times(to_region_event(family->holder));
	if (old) {
		local64_set(&old->count, 0);
		region_family_set_times(to_region_event(old));
	}
}

/* The part of region_family_add_pass() that needs the lock. */
void region_family_update(struct region_family *family, struct perf_event *event, u64 count)
{
	arch_spin_lock(&family->lock);
	if (region_replaces_extreme(family, region_mode_of(event), count)) {
		WRITE_ONCE(family->has_pass, true);
		WRITE_ONCE(family->extreme, count);
		WRITE_ONCE(family->maker, event->parent ?: event);
	}
	if (unlikely(family->maker != family->holder) && family->maker)
		hand_over(family);
	local64_set(&family->holder->count, family->extreme);
	arch_spin_unlock(&family->lock);
}

/* A missing pass may be the least or the greatest. So perf shows "not counted" from now on. */
void region_family_withhold(struct region_family *family)
{
	struct region_event *member;

	if (READ_ONCE(family->withheld))
		return;
	WRITE_ONCE(family->withheld, true);
	rcu_read_lock();
	list_for_each_entry_rcu(member, &family->members, in_family)
		region_family_set_times(member);
	rcu_read_unlock();
}
