// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling on counter overflow. The interrupt comes to the owner, which reads
 * the watched core's PC as it is by then: the hardware latches nothing.
 */

#include <linux/cpu.h>
#include <linux/interrupt.h>
#include <linux/timekeeping.h>

#include "frequency.h"
#include "overflow.h"
#include "sample.h"

/* In each such window, interrupts may take this long: with the poll, a quarter. */
#define WINDOW_NS		(5 * NSEC_PER_MSEC)
#define HANDLER_BUDGET_NS	(1100 * NSEC_PER_USEC)
/* A shorter time between two handlers goes on leaving and entering the interrupt. */
#define BACK_TO_BACK_NS		(10 * NSEC_PER_USEC)

/* Ends a period that has run out. Return: how many more ran out after it. */
static u64 begin_next_period(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	u64 overshoot = -local64_read(&hw->period_left);
	u64 missed = overshoot / hw->last_period;

	if (a53_frequency_adjust(event, hw->last_period + overshoot, &missed))
		overshoot = 0;
	hw->last_period = hw->sample_period;
	local64_set(&hw->period_left, hw->sample_period - overshoot % hw->sample_period);
	return missed;
}

static bool period_has_ended(struct perf_event *event)
{
	return local64_read(&event->hw.period_left) <= 0;
}

/* The line is a level, so only the interrupt controller can give us a rest. */
static void hold_off(struct a53_overflow *overflow)
{
	disable_irq_nosync(overflow->irq);
	if (test_and_set_bit(0, &overflow->irq_held_off))
		enable_irq(overflow->irq);
}

void a53_overflow_resume(struct a53_pmu *a53)
{
	if (test_and_clear_bit(0, &a53->overflow.irq_held_off))
		enable_irq(a53->overflow.irq);
}

struct due_sample {
	struct perf_event *event;
	struct extpmu_sample sample;
};

/* Return: false if the counts made no sense, and all counters have been started afresh. */
static bool collect(struct a53_counters *counters, struct a53_share *share)
{
	if (share->twin != A53_NO_COUNTER && !a53_counter_collect(counters, share->twin))
		return false;
	/* With a twin, this only keeps the measure of the core's work right. */
	if (share->twin == A53_NO_COUNTER || share->counter == A53_CYCLE_COUNTER)
		return a53_counter_collect(counters, share->counter);
	return true;
}

/* Without a twin, what happened since the counter was read at @read_ns goes uncounted. */
static void reload(struct a53_counters *counters, struct a53_share *share, u64 read_ns)
{
	a53_counter_load(counters, share->counter);
	if (share->twin == A53_NO_COUNTER)
		share->lost_base -= ktime_get_ns() - read_ns ?: 1;
}

/* Return: how many samples are due, with their details in @due. */
static int reload_overflowed(struct a53_pmu *a53, struct due_sample *due)
{
	struct a53_counters *counters = &a53->schedule.counters;
	unsigned long overflowed = a53_pmu_read(&a53->frames, PMOVSCLR);
	unsigned int counter;
	int count = 0;

	a53_unlock(&a53->frames, A53_PMU_FRAME);
	a53_pmu_write(&a53->frames, PMOVSCLR, overflowed);

	overflowed &= counters->roles.sampling;
	a53->overflow.overdue &= ~overflowed;
	for_each_counter(counter, overflowed) {
		struct a53_share *share = counters->roles.share[counter];
		struct perf_event *event = share->event;
		u64 now;

		if (!collect(counters, share))
			break;
		now = ktime_get_ns();
		if (period_has_ended(event)) {
			u64 missed;

			due[count].event = event;
			due[count++].sample = (struct extpmu_sample) {
				.period = event->hw.last_period
			};
			missed = begin_next_period(event);
			if (missed)
				extpmu_lose_samples(event, missed);
			/* One late interrupt says nothing about the period: any kernel has some. */
			if (missed && a53->overflow.was_late & BIT(counter))
				a53_report(&a53->loss, A53_OVERFLOWS_TOO_FAST);
			__assign_bit(counter, &a53->overflow.was_late, missed);
		}
		reload(counters, share, now);
	}
	return count;
}

/* Return: whether the handler that began at @start has used up the budget. */
static bool charge_handler(struct a53_overflow *overflow, u64 start)
{
	u64 now = ktime_get_ns();

	if (start - overflow->handled_ns < BACK_TO_BACK_NS)
		start = overflow->handled_ns;
	overflow->handled_ns = now;
	return atomic64_add_return(now - start, &overflow->handler_ns) > HANDLER_BUDGET_NS;
}

/* Like a53_look(), and sets @reading if any event has reads and the PC is the firmware's. */
static enum a53_obstacle look(struct a53_pmu *a53, struct a53_reading *reading)
{
	struct a53_reads *reads = a53->overflow.reads;
	enum a53_obstacle obstacle;
	struct a53_glance before;

	if (!reads)
		return a53_look(a53);

	before = a53_glance(reads);
	obstacle = a53_look(a53);
	if (!obstacle && !a53->pc.in_linux)
		*reading = a53_take_reading(reads, before, &a53->pc, true);
	else if (a53_was_asleep(a53, obstacle) && !READ_ONCE(a53->linux_core.online))
		*reading = a53_take_reading(reads, before, NULL, true);
	return obstacle;
}

static irqreturn_t handle_overflow(int irq, void *data)
{
	struct due_sample due[A53_MAX_COUNTERS];
	enum a53_obstacle obstacle = A53_NO_OBSTACLE;
	struct a53_reading reading = {};
	struct a53_pmu *a53 = data;
	u64 start = ktime_get_ns();
	int i, count = 0;
	bool reachable, asleep = false;

	raw_spin_lock(&a53->frames.lock);
	reachable = a53_counters_reachable(&a53->schedule.counters);
	if (reachable) {
		/* The PC first: every moment adds to the skid. */
		obstacle = look(a53, &reading);
		asleep = a53_was_asleep(a53, obstacle);
		if (asleep)
			obstacle = A53_NO_OBSTACLE;
		count = reload_overflowed(a53, due);
		if (count && obstacle)
			a53_report(&a53->loss, obstacle);
	}
	/* Off the event's CPU, only the lock keeps it alive. */
	for (i = 0; i < count; i++) {
		if (obstacle || READ_ONCE(due[i].event->oncpu) != smp_processor_id()) {
			extpmu_lose_samples(due[i].event, 1);
			due[i].event = NULL;
		} else {
			/* The counter did the filtering, before any skid. */
			if (asleep)
				a53_build_sleep_sample(due[i].event, &due[i].sample);
			else
				a53_build_sample(due[i].event, &due[i].sample);
			if (reading.record && a53_reads_of(due[i].event))
				a53_add_reading(a53, &due[i].sample, reading);
		}
	}
	raw_spin_unlock(&a53->frames.lock);

	for (i = 0; i < count; i++)
		if (due[i].event)
			extpmu_output_sample(due[i].event, &due[i].sample);

	if (charge_handler(&a53->overflow, start) || !reachable)
		hold_off(&a53->overflow);
	return IRQ_HANDLED;
}

/*
 * Finds periods that ended with no interrupt. They get no sample, because the
 * PC has long moved on. Call it with the counts settled.
 *
 * Return: whether a new window has begun, so that a53_overflow_resume() is due
 */
bool a53_overflow_poll(struct a53_pmu *a53, u64 now)
{
	struct a53_counters *counters = &a53->schedule.counters;
	struct a53_overflow *overflow = &a53->overflow;
	bool held_off = test_bit(0, &overflow->irq_held_off);
	unsigned int counter;

	if (now - overflow->polled_ns < WINDOW_NS)
		return false;
	overflow->polled_ns = now;
	atomic64_set(&overflow->handler_ns, 0);

	overflow->overdue &= counters->roles.sampling;
	for_each_counter(counter, counters->roles.sampling) {
		struct a53_share *share = counters->roles.share[counter];
		struct perf_event *event = share->event;

		if (!period_has_ended(event)) {
			__clear_bit(counter, &overflow->overdue);
			continue;
		}
		/* The interrupt may only be waiting for this poll to end. */
		if (!held_off && !__test_and_set_bit(counter, &overflow->overdue))
			continue;

		__clear_bit(counter, &overflow->overdue);
		extpmu_lose_samples(event, 1 + begin_next_period(event));
		a53_report(&a53->loss, held_off ? A53_OVERFLOWS_TOO_FAST : A53_INTERRUPT_MISSING);
		a53_unlock(&a53->frames, A53_PMU_FRAME);
		a53_pmu_write(&a53->frames, PMOVSCLR, BIT(counter));
		reload(counters, share, now);
	}
	return true;
}

static void set_reads(struct a53_pmu *a53, struct a53_reads *reads)
{
	raw_spin_lock_irq(&a53->frames.lock);
	a53->overflow.reads = reads;
	raw_spin_unlock_irq(&a53->frames.lock);
}

/* The handler reads before it knows which counter overflowed, so all must read the same. */
int a53_overflow_get_reads(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	int err = a53_get_reads(event);

	if (err || !a53_reads_of(event))
		return err;

	if (a53->overflow.reads && a53->overflow.reads != a53_reads_of(event)) {
		a53_put_reads(a53, a53_reads_id(event));
		return extpmu_refuse(event, -EBUSY,
				     "another counter samples with other reads; end that recording, or sample %s_pc",
				     a53->type->prefix);
	}
	a53->overflow.users_with_reads++;
	set_reads(a53, a53_reads_of(event));
	return 0;
}

void a53_overflow_put_reads(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	if (a53_reads_of(event) && !--a53->overflow.users_with_reads)
		set_reads(a53, NULL);
	a53_put_reads(a53, a53_reads_id(event));
}

/*
 * Keeps the owner out of its power-down idle states while a counter samples. It would need
 * hundreds of microseconds to wake, by when the watched core is somewhere else.
 */
void a53_overflow_follow_owner(struct a53_pmu *a53)
{
	struct dev_pm_qos_request *request = &a53->overflow.latency_request;

	lockdep_assert_held(&a53->users_lock);
	if (dev_pm_qos_request_active(request))
		dev_pm_qos_remove_request(request);
	if (a53->overflow.users &&
	    dev_pm_qos_add_request(get_cpu_device(READ_ONCE(a53->ext.owner)), request,
				   DEV_PM_QOS_RESUME_LATENCY, 0) < 0)
		dev_warn(a53->ext.dev, "cannot keep the reader awake, so samples may come late\n");
}

void a53_overflow_open(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	a53_frequency_open(event);
	if (a53->overflow.users++)
		return;
	a53_overflow_follow_owner(a53);
	enable_irq(a53->overflow.irq);
}

void a53_overflow_close(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	if (--a53->overflow.users)
		return;
	disable_irq(a53->overflow.irq);
	a53_overflow_resume(a53);
	a53_overflow_follow_owner(a53);
}

int a53_overflow_init(struct a53_pmu *a53, struct device *dev, int irq)
{
	int err = devm_request_irq(dev, irq, handle_overflow,
				   IRQF_NOBALANCING | IRQF_NO_THREAD | IRQF_NO_AUTOEN,
				   dev_name(dev), a53);

	if (!err)
		a53->overflow.irq = irq;
	return err;
}
