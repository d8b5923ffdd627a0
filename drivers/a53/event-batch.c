// SPDX-License-Identifier: GPL-2.0
/*
 * a53_pc with the "batch" term, for rates at which an interrupt for each sample costs too much.
 * A thread on the owner polls. Whenever other work has that CPU, a timer samples in the
 * thread's place, so that the gaps stay as short as the timer's period.
 */

#include <linux/cpu.h>
#include <linux/freezer.h>
#include <linux/interrupt.h>
#include <linux/kthread.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "event-batch.h"
#include "event-timer.h"
#include "poller.h"

/* No bus is this fast, so it means "as fast as can be". */
#define MIN_PERIOD_NS	100
#define MAX_REST_NS	(100 * NSEC_PER_USEC)
/* Enough for the scheduler to prefer another CPU for other work, which still gets a quarter. */
#define THREAD_NICE	(-5)

/**
 * struct batch_event - an open event
 * @thread: polls
 * @timer: stands in for it
 * @must_wake: the thread has yet to hear that the event has started
 * @poller: the samples
 */
struct batch_event {
	struct task_struct *thread;
	struct hrtimer timer;
	bool must_wake;
	struct a53_poller poller;
};

static struct batch_event *to_batch(struct perf_event *event)
{
	return (struct batch_event *)event->hw.config_base;
}

static bool runs_here(const struct batch_event *batch)
{
	return READ_ONCE(batch->poller.cpu) == smp_processor_id();
}

static void start_timer(struct batch_event *batch, u64 least_ns)
{
	u64 ns = a53_dither(&batch->poller.cadence.seed, EXTPMU_A53_TIMER_PERIOD);

	hrtimer_start(&batch->timer, max(ns, least_ns), HRTIMER_MODE_REL_PINNED_HARD);
}

static enum hrtimer_restart stand_in(struct hrtimer *timer)
{
	struct batch_event *batch = container_of(timer, struct batch_event, timer);
	u64 taken;

	/* The timer of a CPU that went offline expires on another. */
	if (!runs_here(batch))
		return HRTIMER_NORESTART;

	a53_poller_take_overdue(&batch->poller);
	/* perf starts an event under locks that a wake-up may need. */
	if (batch->must_wake) {
		batch->must_wake = false;
		wake_up_process(batch->thread);
	}

	/* On a slow kernel, other tasks must still get most of the time. */
	taken = ktime_get() - hrtimer_get_expires(timer);
	start_timer(batch, min_t(u64, 2 * taken, MAX_REST_NS));
	return HRTIMER_NORESTART;
}

/* Softirqs wait until the timer is running, for they can take milliseconds. */
static void poll_until_needed_elsewhere(struct batch_event *batch)
{
	local_bh_disable();
	preempt_disable();
	local_irq_disable();
	if (runs_here(batch)) {
		hrtimer_try_to_cancel(&batch->timer);
		a53_poller_run(&batch->poller);
	}
	if (runs_here(batch))
		start_timer(batch, 0);
	local_irq_enable();
	preempt_enable();
	local_bh_enable();
}

/* A CPU that is going offline would accept the thread's mask, but not the thread. */
static void move_thread(struct batch_event *batch)
{
	int cpu;

	cpus_read_lock();
	cpu = READ_ONCE(batch->poller.cpu);
	if (cpu != A53_NO_CPU)
		set_cpus_allowed_ptr(current, cpumask_of(cpu));
	cpus_read_unlock();
}

static int poll_thread(void *data)
{
	struct batch_event *batch = data;
	int cpu;

	set_freezable();
	while (!kthread_freezable_should_stop(NULL)) {
		set_current_state(TASK_INTERRUPTIBLE);
		cpu = READ_ONCE(batch->poller.cpu);
		if (cpu != A53_NO_CPU || kthread_should_stop() || freezing(current))
			__set_current_state(TASK_RUNNING);

		if (cpu != A53_NO_CPU) {
			if (cpu != raw_smp_processor_id() || current->nr_cpus_allowed > 1)
				move_thread(batch);
			poll_until_needed_elsewhere(batch);
		}
		schedule();
	}
	return 0;
}

static void batch_move(struct perf_event *event, bool arrived)
{
	struct batch_event *batch = to_batch(event);

	if (!arrived) {
		WRITE_ONCE(batch->poller.cpu, A53_NO_CPU);
		hrtimer_try_to_cancel(&batch->timer);
		a53_poller_flush(&batch->poller);
	} else if (!(event->hw.state & PERF_HES_STOPPED)) {
		WRITE_ONCE(batch->poller.cpu, smp_processor_id());
		batch->must_wake = true;
		start_timer(batch, 0);
	}
}

static void batch_start(struct perf_event *event)
{
	local64_set(&event->hw.prev_count, ktime_get_ns());
	a53_poller_start(&to_batch(event)->poller);
	batch_move(event, true);
}

static void batch_stop(struct perf_event *event)
{
	WRITE_ONCE(to_batch(event)->poller.cpu, A53_NO_CPU);
	hrtimer_try_to_cancel(&to_batch(event)->timer);
	a53_poller_stop(&to_batch(event)->poller);
	a53_pc_read(event);
}

static int check_attr(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (!is_sampling_event(event) || !(attr->sample_type & PERF_SAMPLE_RAW))
		return extpmu_refuse(event, -EINVAL,
				     "a batch is the raw data of a sample; use extpmu record -F");
	if (attr->sample_type & PERF_SAMPLE_READ)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "the samples in a batch cannot read their group; drop perf's :S");
	if ((attr->freq ? NSEC_PER_SEC / attr->sample_freq : attr->sample_period) >
	    EXTPMU_A53_TIMER_PERIOD)
		return extpmu_refuse(event, -EINVAL,
				     "batches are for periods of up to %d ns; drop the batch term",
				     EXTPMU_A53_TIMER_PERIOD);
	return 0;
}

static int set_up(struct batch_event *batch, struct perf_event *event)
{
	struct extpmu *ext = to_extpmu(event->pmu);

	hrtimer_setup(&batch->timer, stand_in, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	a53_poller_init(&batch->poller, event);
	batch->thread = kthread_create(poll_thread, batch, "%s", ext->pmu.name);
	if (IS_ERR(batch->thread))
		return PTR_ERR(batch->thread);

	set_user_nice(batch->thread, THREAD_NICE);
	set_cpus_allowed_ptr(batch->thread, cpumask_of(READ_ONCE(ext->owner)));
	wake_up_process(batch->thread);
	return 0;
}

static int batch_open(struct perf_event *event)
{
	struct batch_event *batch;
	int err = check_attr(event) ?: a53_pc_open(event, MIN_PERIOD_NS);

	if (err)
		return err;

	batch = kzalloc(sizeof(*batch), GFP_KERNEL);
	err = batch ? set_up(batch, event) : -ENOMEM;
	if (err) {
		kfree(batch);
		a53_timer_event_close(event);
		return err;
	}
	event->hw.config_base = (unsigned long)batch;
	return 0;
}

static void batch_close(struct perf_event *event)
{
	hrtimer_cancel(&to_batch(event)->timer);
	kthread_stop(to_batch(event)->thread);
	kfree(to_batch(event));
	a53_timer_event_close(event);
}

const struct extpmu_event_ops a53_batch_ops = {
	.open = batch_open,
	.close = batch_close,
	.start = batch_start,
	.stop = batch_stop,
	.read = a53_pc_read,
	.move = batch_move,
	.min_period = MIN_PERIOD_NS,
	.runs_in_transit = true,
};
