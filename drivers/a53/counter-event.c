// SPDX-License-Identifier: GPL-2.0
/* Opening and closing an event that needs a counter, and choosing one for it. */

#include <linux/delay.h>

#include "a53.h"

#define TRIAL_US	1000
#define TRIAL_ROUNDS	10

static int counter_pick(struct perf_event *event, unsigned long used)
{
	unsigned long free = READ_ONCE(to_a53(event->pmu)->counters.usable) & ~used;

	if (event->attr.config == A53_EVENT_CPU_CYCLES && free & BIT(A53_CYCLE_COUNTER))
		return A53_CYCLE_COUNTER;
	free &= A53_EVENT_COUNTERS;
	return free ? __ffs(free) : -EAGAIN;
}

static void begin_trial(struct a53_pmu *a53)
{
	unsigned long mask = A53_EVENT_COUNTERS;
	unsigned int counter;

	a53_counters_program(a53);
	for_each_set_bit(counter, &mask, BITS_PER_TYPE(u32)) {
		a53_pmu_write(a53, PMEVTYPER(counter),
			      PMEVTYPER_EVERY_LEVEL | A53_EVENT_CPU_CYCLES);
		a53_pmu_write(a53, PMEVCNTR(counter), 0);
	}
	a53_pmu_write(a53, PMCNTENSET, mask);
	a53->counters.last_cycles = a53_pmu_read(a53, PMEVCNTR(A53_CYCLE_COUNTER));
}

/* Return: the counters that have moved, or 0 if the cycle counter has not. */
static unsigned long trial_result(struct a53_pmu *a53)
{
	unsigned long mask = A53_EVENT_COUNTERS, moved = BIT(A53_CYCLE_COUNTER);
	unsigned int counter;

	if (a53_pmu_read(a53, PMEVCNTR(A53_CYCLE_COUNTER)) == a53->counters.last_cycles)
		return 0;
	for_each_set_bit(counter, &mask, BITS_PER_TYPE(u32))
		if (a53_pmu_read(a53, PMEVCNTR(counter)))
			moved |= BIT(counter);
	return moved;
}

/*
 * A counter can look enabled and stand still: MDCR_EL2.HPMN and MDCR_EL3.SPME
 * decide, and neither shows in the frames. So let all of them count cycles for
 * a moment. A core that is down or asleep gets the benefit of the doubt.
 */
static enum a53_obstacle try_counters(struct a53_pmu *a53)
{
	struct a53_counters *counters = &a53->counters;
	enum a53_obstacle verdict = A53_NO_OBSTACLE;
	unsigned long moved = 0;
	int round;

	raw_spin_lock_irq(&a53->lock);
	if (!a53_check(a53))
		begin_trial(a53);

	for (round = 0; round < TRIAL_ROUNDS && !a53->state && !moved; round++) {
		raw_spin_unlock_irq(&a53->lock);
		usleep_range(TRIAL_US, 2 * TRIAL_US);
		raw_spin_lock_irq(&a53->lock);

		if (a53_check(a53) || counters->stale)
			break;
		moved = trial_result(a53);
		if (!moved && a53_ran_uncounted(a53))
			verdict = A53_COUNTING_PROHIBITED;
	}

	counters->usable = moved ?: A53_ALL_COUNTERS;
	if (moved || a53_will_pass(a53->state))
		verdict = A53_NO_OBSTACLE;
	else if (a53->state)
		verdict = a53->state;
	counters->stale = A53_RESTARTED;
	raw_spin_unlock_irq(&a53->lock);
	return verdict;
}

static void put_counters(struct a53_pmu *a53)
{
	if (!--a53->counter_users) {
		hrtimer_cancel(&a53->counters.poll);

		raw_spin_lock_irq(&a53->lock);
		a53->counters.poll_cpu = -1;
		a53->counters.usable = A53_ALL_COUNTERS;
		a53_pmu_write(a53, CS_LAR, CS_LAR_KEY);
		if (!a53_check(a53)) {
			a53_pmu_write(a53, PMCR, 0);
			a53_pmu_write(a53, PMCNTENCLR, A53_ALL_COUNTERS);
		}
		if (a53->pmu_was_locked)
			a53_pmu_write(a53, CS_LAR, 0);
		raw_spin_unlock_irq(&a53->lock);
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
		a53->pmu_was_locked = a53_pmu_read(a53, CS_LSR) & CS_LSR_LOCKED;
		a53_learn_common_events(a53);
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
		err = extpmu_refuse(event, -EBUSY,
				    "EL2 has reserved every event counter; have it set MDCR_EL2.HPMN to 6");

	if (err)
		put_counters(a53);
	else if (is_sampling_event(event))
		a53_overflow_open(event);
	return err;
}

static int counter_open(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	int err;

	mutex_lock(&a53->users_lock);
	err = get_counters(event);
	mutex_unlock(&a53->users_lock);
	return err;
}

static void counter_close(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	mutex_lock(&a53->users_lock);
	if (is_sampling_event(event))
		a53_overflow_close(event);
	put_counters(a53);
	mutex_unlock(&a53->users_lock);
}

const struct extpmu_event_ops a53_counter_ops = {
	.open = counter_open,
	.close = counter_close,
	.pick_counter = counter_pick,
	.start = a53_counter_start,
	.stop = a53_counter_stop,
	.read = a53_counter_read,
	.runs_in_transit = true,
};
