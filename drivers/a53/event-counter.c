// SPDX-License-Identifier: GPL-2.0
/* Events that need a counter, and the timer that settles the counters and ends their turns. */

#include <linux/delay.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "event-counter.h"
#include "frequency.h"
#include "overflow.h"
#include "sample.h"

#define POLL_NS		(5 * NSEC_PER_MSEC)
/* While the core is out of reach or a counter is in doubt. This bounds what we miss. */
#define WAIT_POLL_NS	(900 * NSEC_PER_USEC)
/* Changing the counters over takes some 40 bus accesses, so a sleeping core gets fewer. */
#define SLEEP_TURN_NS	(1 * NSEC_PER_MSEC)

#define TRIAL_US	1000
#define TRIAL_ROUNDS	10

static struct kmem_cache *share_cache;

static u64 time_to_next_poll(struct a53_pmu *a53)
{
	if (a53->frames.state)
		return WAIT_POLL_NS;
	if (a53->schedule.turns.crowded)
		return a53_dither(&a53->dither_seed, a53->poll.pace.next_ns);
	return a53->schedule.counters.suspect ? WAIT_POLL_NS : POLL_NS;
}

static void arm_poll(struct a53_pmu *a53)
{
	a53->poll.is_armed = true;
	hrtimer_start(&a53->poll.timer, time_to_next_poll(a53), HRTIMER_MODE_REL_PINNED_HARD);
}

/* Return: whether the counters were settled. */
static bool end_turn(struct a53_pmu *a53, u64 now)
{
	struct a53_schedule *schedule = &a53->schedule;
	u64 work_before = schedule->turns.busy_work;
	bool ends = now - schedule->counters.settled_ns >= SLEEP_TURN_NS ||
		    !a53_schedule_has_slept(schedule, now);

	if (ends)
		a53_schedule_update(schedule, true);
	a53_pace_note_turn(&a53->poll.pace, schedule->turns.busy_work - work_before, now);
	return ends;
}

/* Runs on the owner, or on its predecessor for the length of a move. */
static enum hrtimer_restart poll_counters(struct hrtimer *timer)
{
	struct a53_pmu *a53 = container_of(timer, struct a53_pmu, poll.timer);
	bool settled = true, resume = false;
	u64 now = ktime_get_ns();

	raw_spin_lock(&a53->frames.lock);
	a53->poll.is_armed = false;
	if (a53->schedule.counters.in_use) {
		if (a53->schedule.turns.crowded)
			settled = end_turn(a53, now);
		else
			a53_schedule_poll(&a53->schedule);
		resume = settled && !a53->frames.state && a53_overflow_poll(a53, now);
		arm_poll(a53);
	}
	raw_spin_unlock(&a53->frames.lock);

	if (resume)
		a53_overflow_resume(a53);
	return HRTIMER_NORESTART;
}

/* Brings the poll to this CPU. */
void a53_poll_follow_owner(void *data)
{
	struct a53_pmu *a53 = data;

	raw_spin_lock(&a53->frames.lock);
	if (a53->schedule.counters.in_use)
		arm_poll(a53);
	raw_spin_unlock(&a53->frames.lock);
}

void a53_poll_init(struct a53_pmu *a53)
{
	hrtimer_setup(&a53->poll.timer, poll_counters, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
}

static noinline void publish(struct a53_pmu *a53, struct a53_share *share)
{
	struct a53_schedule *schedule = &a53->schedule;

	if (unlikely(!a53_share_publish(&schedule->turns, share, schedule->counters.lost_ns)) &&
	    schedule->turns.crowded &&
	    schedule->counters.reserved != schedule->counters.event_counters)
		a53_report(&a53->loss, A53_TOO_FEW_TURNS);
}

/* Nothing reaches the hardware until a53_end_change(), so a group starts as one. */
static void counter_start(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	raw_spin_lock(&a53->frames.lock);
	if (is_sampling_event(event))
		a53_frequency_start(event);
	a53_schedule_add(&a53->schedule, a53_share_of(event));
	a53->poll.changed = true;
	raw_spin_unlock(&a53->frames.lock);
}

static void counter_stop(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	raw_spin_lock(&a53->frames.lock);
	/* One settling serves all the events that stop together. */
	if (!a53->poll.settled_for_stop)
		a53_schedule_settle(&a53->schedule);
	a53->poll.settled_for_stop = true;
	a53->poll.changed = true;
	publish(a53, a53_share_of(event));
	a53_schedule_remove(&a53->schedule, a53_share_of(event));
	raw_spin_unlock(&a53->frames.lock);
}

void a53_end_change(struct extpmu *ext)
{
	struct a53_pmu *a53 = to_a53(&ext->pmu);
	struct a53_schedule *schedule = &a53->schedule;
	bool was_crowded;
	unsigned long flags;

	if (!READ_ONCE(a53->poll.changed))
		return;

	raw_spin_lock_irqsave(&a53->frames.lock, flags);
	a53->poll.changed = false;
	a53->poll.settled_for_stop = false;
	was_crowded = schedule->turns.crowded;
	a53_schedule_update(schedule, false);
	schedule->counters.in_use = !a53_turns_are_empty(&schedule->turns);

	if (schedule->counters.in_use) {
		if (a53->frames.state)
			a53_report(&a53->loss, a53->frames.state);
		if (!was_crowded)
			a53_pace_start(&a53->poll.pace, ktime_get_ns());
		if (!a53->poll.is_armed || schedule->turns.crowded != was_crowded)
			arm_poll(a53);
	}
	raw_spin_unlock_irqrestore(&a53->frames.lock, flags);
}

static void counter_read(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct a53_counters *counters = &a53->schedule.counters;
	struct a53_share *share = a53_share_of(event);
	int counter = share->twin == A53_NO_COUNTER ? share->counter : share->twin;
	bool checked = a53->poll.group_checked;

	raw_spin_lock(&a53->frames.lock);
	if (likely(a53_saw_all_work(&a53->schedule.turns, share) &&
		   counters->roles.share[counter] == share)) {
		if ((checked && !a53->frames.state && !counters->stale) ||
		    a53_counters_reachable(counters))
			a53_counter_collect(counters, counter);
		if (likely(share->lost_base == counters->lost_ns))
			a53_share_publish_whole(&a53->schedule.turns, share);
		else
			publish(a53, share);
	} else {
		/* The count must cover the same turns as the share of the work. */
		if (!checked)
			a53_schedule_settle(&a53->schedule);
		publish(a53, share);
	}
	a53->poll.group_checked = a53->poll.reading_group;
	raw_spin_unlock(&a53->frames.lock);
}

void a53_reading_group(struct extpmu *ext, bool reading)
{
	struct a53_poll *poll = &to_a53(&ext->pmu)->poll;

	poll->reading_group = reading;
	poll->group_checked = false;
}

static int counter_pick(struct perf_event *event, unsigned long used)
{
	struct a53_counters *counters = &to_a53(event->pmu)->schedule.counters;

	if (is_sampling_event(event))
		used |= ~A53_SAMPLING_COUNTERS;
	return a53_pick_counter(event, a53_usable_counters(counters) & ~used,
				READ_ONCE(counters->roles.counting));
}

static bool only_counts(struct perf_event *event)
{
	return event->pmu_private == &a53_counter_ops && !is_sampling_event(event);
}

/* Other groups keep their counters: we can pause neither their samples nor their other events. */
static bool counter_takes_turns(struct perf_event *event)
{
	struct perf_event *sibling, *leader = event->group_leader;

	if (leader->attr.pinned || leader->attr.exclusive || !only_counts(leader))
		return false;
	for_each_sibling_event(sibling, leader)
		if (!only_counts(sibling))
			return false;
	return true;
}

/*
 * Lets the event counters count cycles for a moment, so that an event that could
 * never count is refused. For a core that is down or asleep, later polls decide.
 */
static enum a53_obstacle try_counters(struct a53_pmu *a53)
{
	struct a53_counters *counters = &a53->schedule.counters;
	enum a53_obstacle verdict = A53_NO_OBSTACLE;
	struct a53_frames *frames = &a53->frames;
	int round;

	raw_spin_lock_irq(&frames->lock);
	a53_counters_claim(counters);

	for (round = 0; round < TRIAL_ROUNDS && !frames->state; round++) {
		raw_spin_unlock_irq(&frames->lock);
		usleep_range(TRIAL_US, 2 * TRIAL_US);
		raw_spin_lock_irq(&frames->lock);

		if (a53_counters_settle(counters, 0) == A53_COUNTING_PROHIBITED)
			verdict = A53_COUNTING_PROHIBITED;
		if (counters->working || counters->reserved) {
			verdict = A53_NO_OBSTACLE;
			break;
		}
	}

	if (frames->state)
		verdict = a53_will_pass(frames->state) ? A53_NO_OBSTACLE : frames->state;
	raw_spin_unlock_irq(&frames->lock);
	return verdict;
}

static void put_counters(struct a53_pmu *a53)
{
	if (!--a53->counter_users) {
		hrtimer_cancel(&a53->poll.timer);

		raw_spin_lock_irq(&a53->frames.lock);
		a53->poll.is_armed = false;
		a53_counters_release(&a53->schedule.counters);
		raw_spin_unlock_irq(&a53->frames.lock);
	}
	a53_put(a53);
}

static int get_counters(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	enum a53_obstacle obstacle = A53_NO_OBSTACLE;
	int err = a53_get(a53);

	if (err)
		return err;
	if (!a53->counter_users++) {
		a53_learn_from_core(a53);
		obstacle = try_counters(a53);
	}
	if (!obstacle && is_sampling_event(event))
		obstacle = a53_try_sampling(a53);

	if (obstacle)
		err = a53_refuse(event, obstacle);
	else if (!a53_event_listed(&a53->ext, event->attr.config))
		err = extpmu_refuse(event, -EOPNOTSUPP,
				    "this core's PMCEID registers do not announce event %#llx",
				    event->attr.config);
	else if (counter_pick(event, 0) < 0)
		err = a53_refuse(event, A53_COUNTERS_RESERVED);

	if (err)
		put_counters(a53);
	else if (is_sampling_event(event))
		a53_overflow_open(event);
	return err;
}

static int counter_open(struct perf_event *event)
{
	struct a53_share *share = kmem_cache_zalloc(share_cache, GFP_KERNEL);
	struct a53_pmu *a53 = to_a53(event->pmu);
	int err;

	if (!share)
		return -ENOMEM;
	share->event = event;
	a53_set_share(event, share);

	mutex_lock(&a53->users_lock);
	err = a53_overflow_get_reads(event);
	if (!err) {
		err = get_counters(event);
		if (err)
			a53_overflow_put_reads(event);
	}
	mutex_unlock(&a53->users_lock);

	if (err)
		kmem_cache_free(share_cache, share);
	return err;
}

static void counter_close(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	mutex_lock(&a53->users_lock);
	if (is_sampling_event(event))
		a53_overflow_close(event);
	put_counters(a53);
	a53_overflow_put_reads(event);
	mutex_unlock(&a53->users_lock);
	kmem_cache_free(share_cache, a53_share_of(event));
}

const struct extpmu_event_ops a53_counter_ops = {
	.open = counter_open,
	.close = counter_close,
	.pick_counter = counter_pick,
	.takes_turns = counter_takes_turns,
	.start = counter_start,
	.stop = counter_stop,
	.read = counter_read,
	.runs_in_transit = true,
};

int a53_counter_events_init(void)
{
	share_cache = KMEM_CACHE(a53_share, 0);
	return share_cache ? 0 : -ENOMEM;
}

void a53_counter_events_exit(void)
{
	kmem_cache_destroy(share_cache);
}
