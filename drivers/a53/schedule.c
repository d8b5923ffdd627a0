// SPDX-License-Identifier: GPL-2.0
/* Putting events on the counters, and measuring how much of the core's work each one sees. */

#include <linux/timekeeping.h>

#include "schedule.h"

/* A sampling event has to be reloaded, which would lose it some events without a twin. */
static void find_twins(struct a53_schedule *schedule, struct a53_roles *roles,
		       unsigned long *spare)
{
	struct a53_share *share;

	list_for_each_entry(share, &schedule->turns.keepers, node)
		if (share->twin != A53_NO_COUNTER && !__test_and_clear_bit(share->twin, spare))
			share->twin = A53_NO_COUNTER;

	list_for_each_entry(share, &schedule->turns.keepers, node) {
		if (!(roles->sampling & BIT(share->counter)))
			continue;
		if (share->twin == A53_NO_COUNTER) {
			if (!*spare)
				continue;
			share->twin = __ffs(*spare);
			__clear_bit(share->twin, spare);
		}
		roles->counting ^= BIT(share->counter) | BIT(share->twin);
		roles->share[share->twin] = share;
	}
}

static void give_roles(struct a53_roles *roles, struct list_head *shares, unsigned long trusted)
{
	struct a53_share *share;

	list_for_each_entry(share, shares, node) {
		if (share->counter == A53_NO_COUNTER || !(trusted & BIT(share->counter)))
			continue;
		roles->share[share->counter] = share;
		roles->counting |= BIT(share->counter);
		if (is_sampling_event(share->event))
			roles->sampling |= BIT(share->counter);
	}
}

static void plan(struct a53_schedule *schedule, struct a53_roles *roles, bool new_turn)
{
	struct a53_counters *counters = &schedule->counters;
	unsigned long all = counters->event_counters, twins = 0, spare;
	unsigned long trusted = a53_usable_counters(counters) & ~counters->suspect;
	struct a53_turns *turns = &schedule->turns;
	struct a53_share *share;

	list_for_each_entry(share, &turns->keepers, node)
		if (share->twin != A53_NO_COUNTER)
			twins |= BIT(share->twin);
	a53_turns_deal(turns, a53_usable_counters(counters), twins, new_turn);

	*roles = (struct a53_roles) {};
	give_roles(roles, &turns->keepers, trusted);
	give_roles(roles, &turns->due, trusted);
	give_roles(roles, &turns->served, trusted);

	spare = all & trusted & ~roles->counting;
	find_twins(schedule, roles, &spare);

	/* The highest spare counter shows if a hypervisor comes later. */
	roles->probing = all & ~trusted;
	if (spare)
		roles->probing |= BIT(__fls(spare));

	schedule->planned_reserved = counters->reserved;
	schedule->planned_suspect = counters->suspect;
}

static bool plan_is_outdated(const struct a53_schedule *schedule)
{
	return schedule->planned_reserved != schedule->counters.reserved ||
	       schedule->planned_suspect != schedule->counters.suspect;
}

/* @counting: the counters that ran while the core did that work */
static void credit_work(struct a53_schedule *schedule, unsigned long counting, u64 work,
			u64 busy_work)
{
	unsigned int counter;

	a53_turns_add_work(&schedule->turns, work, busy_work);
	counting &= ~schedule->counters.reserved & ~schedule->counters.suspect;
	for_each_counter(counter, counting)
		schedule->counters.roles.share[counter]->work += work;
}

static u64 cycles_worked(struct a53_schedule *schedule, u64 cycles, u64 awake_ns)
{
	struct a53_counters *counters = &schedule->counters;
	struct a53_share *share = counters->roles.share[A53_CYCLE_COUNTER];

	/* With a filter on the cycle counter, the clock has to do. */
	if (share && (share->event->attr.exclude_user || share->event->attr.exclude_kernel ||
		      share->event->attr.exclude_hv))
		return awake_ns;
	/* The cycle counter may run in WFI. */
	return min(cycles, awake_ns * counters->type->max_cycles_per_ns);
}

/* A group that relied on a counter that stood still has counted nothing of use. */
static void void_groups_on(struct list_head *shares, struct a53_share *victim)
{
	struct a53_share *share;

	list_for_each_entry(share, shares, node) {
		if (share->event->group_leader != victim->event->group_leader)
			continue;
		share->work = 0;
		hw_unpublished_count(&share->event->hw) = 0;
	}
}

/* Return: whether the event's counter stands still or is under test, or none works at all. */
static bool lacks_a_working_counter(struct a53_schedule *schedule, struct a53_share *share)
{
	struct a53_counters *counters = &schedule->counters;
	unsigned long own, doubted = counters->reserved | counters->suspect;

	if (share->counter == A53_NO_COUNTER)
		return counters->reserved == counters->event_counters;

	own = BIT(share->counter) | (share->twin == A53_NO_COUNTER ? 0 : BIT(share->twin));
	if (own & counters->reserved) {
		void_groups_on(&schedule->turns.due, share);
		void_groups_on(&schedule->turns.served, share);
	}
	/* So far, such a counter has shown only a zero that may be false. */
	if (own & doubted & counters->roles.counting)
		share->work = 0;
	return own & doubted;
}

static void own_up_to_reserved_counters(struct a53_schedule *schedule, u64 from_ns)
{
	struct a53_counters *counters = &schedule->counters;
	struct a53_turns *turns = &schedule->turns;
	struct list_head *lists[] = { &turns->keepers, &turns->due, &turns->served };
	struct a53_share *share;
	bool lost = false;
	int i;

	for (i = 0; i < ARRAY_SIZE(lists); i++)
		list_for_each_entry(share, lists[i], node)
			lost |= lacks_a_working_counter(schedule, share);
	if (lost)
		a53_lose_time(counters->loss,
			      counters->reserved ? A53_COUNTERS_RESERVED : A53_NO_OBSTACLE, from_ns,
			      counters->settled_ns);
}

static void settle(struct a53_schedule *schedule, unsigned long to_stop)
{
	struct a53_counters *counters = &schedule->counters;
	u64 from_ns = counters->settled_ns, cycles, sleep, work = 0;
	enum a53_obstacle obstacle;
	bool busy;

	obstacle = a53_counters_settle(counters, to_stop);
	cycles = a53_take_cycles(counters);
	busy = schedule->progress != counters->frames->progress;
	schedule->progress = counters->frames->progress;
	if (obstacle)
		return;

	sleep = 1 + (counters->settled_ns - from_ns) / A53_SLEEP_NS_PER_CYCLE;
	from_ns = clamp(schedule->awake_since_ns, from_ns, counters->settled_ns);
	if (busy)
		work = cycles_worked(schedule, cycles, counters->settled_ns - from_ns);
	credit_work(schedule, counters->roles.counting, sleep + work, work);

	if (unlikely(counters->reserved | counters->suspect) && (busy || cycles))
		own_up_to_reserved_counters(schedule, from_ns);
}

/* Return: whether the core is known to have retired nothing since the last settling. */
bool a53_schedule_has_slept(struct a53_schedule *schedule, u64 now)
{
	struct a53_frames *frames = schedule->counters.frames;

	if (!a53_counters_reachable(&schedule->counters))
		return false;
	a53_poll_progress(frames);
	if (schedule->progress != frames->progress)
		return false;
	schedule->awake_since_ns = now;
	return true;
}

/* Brings every event's count and share of the work up to date. */
void a53_schedule_settle(struct a53_schedule *schedule)
{
	settle(schedule, 0);
}

static void start_new_shares(struct a53_schedule *schedule, struct list_head *shares)
{
	struct a53_share *share;

	list_for_each_entry(share, shares, node) {
		if (share->is_new)
			a53_share_restart(&schedule->turns, share, schedule->counters.lost_ns);
		share->is_new = false;
	}
}

/**
 * a53_schedule_update() - settle, and give the counters to the events that are started now
 * @schedule: the events and counters
 * @new_turn: whether the groups that wait take over from those that count
 */
void a53_schedule_update(struct a53_schedule *schedule, bool new_turn)
{
	struct a53_counters *counters = &schedule->counters;
	struct a53_turns *turns = &schedule->turns;
	struct a53_roles roles;
	unsigned long changed;

	plan(schedule, &roles, new_turn);
	settle(schedule, a53_changed_roles(counters, &roles));
	if (plan_is_outdated(schedule))
		plan(schedule, &roles, false);

	changed = a53_changed_roles(counters, &roles);
	if (!changed && !counters->dropped && !schedule->has_newcomers)
		return;
	a53_counters_assign(counters, &roles);

	/* The counters that changed have missed this much. */
	if (counters->cycles)
		credit_work(schedule, roles.counting & ~changed,
			    min_t(u64, a53_take_cycles(counters), U32_MAX), 0);

	if (schedule->has_newcomers) {
		start_new_shares(schedule, &turns->keepers);
		start_new_shares(schedule, &turns->due);
		start_new_shares(schedule, &turns->served);
		schedule->has_newcomers = false;
	}
}

/* Settles counters that no event waits for. */
void a53_schedule_poll(struct a53_schedule *schedule)
{
	settle(schedule, 0);
	if (plan_is_outdated(schedule))
		a53_schedule_update(schedule, false);
}

void a53_schedule_add(struct a53_schedule *schedule, struct a53_share *share)
{
	a53_turns_join(&schedule->turns, share);
	a53_share_restart(&schedule->turns, share, schedule->counters.lost_ns);
	schedule->has_newcomers = true;
}

void a53_schedule_remove(struct a53_schedule *schedule, struct a53_share *share)
{
	a53_counters_drop(&schedule->counters, share);
	a53_turns_leave(share);
}
