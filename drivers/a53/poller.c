// SPDX-License-Identifier: GPL-2.0
/*
 * Taking PC samples by polling, and handing them to perf in batches. Each sample has a
 * check of the frames to itself, and interrupts come on again between any two.
 */

#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <linux/timex.h>

#include "follow.h"
#include "poller.h"
#include "sample.h"

/* With interrupts off. This is the longest interval at the longest period. */
#define MAX_WAIT_NS		(EXTPMU_A53_TIMER_PERIOD * 3 / 2)
#define MAX_BATCH_NS		(1 * NSEC_PER_MSEC)
/* Linux needs longer than this to go from one program, through the kernel, to another. */
#define TASK_SWITCH_NS		1600

#define FIRST_WATCH_WORD	(sizeof(struct extpmu_a53_record) / sizeof(u64))

#define TICK_SHIFT		20
#define CLOCK_TRIES		3
#define CLOCK_READ_NS		200

/* From the system counter. The event's own clock would add a third to the cost of a sample. */
static __always_inline u64 now_ns(const struct a53_poller *poller)
{
	return mul_u64_u32_shr(get_cycles(), poller->ns_per_tick, TICK_SHIFT);
}

/* The two clocks are matched afresh for each batch, which is too short for them to drift. */
static void start_batch(struct a53_poller *poller)
{
	u64 before, after = now_ns(poller), time;
	int tries = CLOCK_TRIES;

	do {
		before = after;
		time = poller->event->clock();
		after = now_ns(poller);
	} while (after - before > CLOCK_READ_NS && --tries);

	a53_batch_start(&poller->batch, time);
	poller->batch_start_ns = before + (after - before) / 2;
	a53_batch_set(&poller->batch, EXTPMU_A53_FIELD_PERIOD, poller->cadence.period_ns);
	poller->told = 0;
	poller->can_follow = false;
}

static void lose(struct a53_poller *poller, u64 samples)
{
	extpmu_lose_samples(poller->event, samples);
	poller->untold += samples;
}

static noinline void tell_loss(struct a53_poller *poller)
{
	u32 samples = min_t(u64, poller->untold, U32_MAX);

	a53_batch_put(&poller->batch, EXTPMU_A53_SET_FIELD + EXTPMU_A53_FIELD_LOST, samples);
	poller->untold -= samples;
	poller->told += samples;
}

static noinline void skip_gap(struct a53_poller *poller, u64 now)
{
	u64 missed = a53_cadence_skip_gap(&poller->cadence, now), end;
	struct a53_pmu *a53 = poller->a53;

	if (now - poller->cadence.last_ns > MAX_WAIT_NS)
		poller->can_follow = false;
	if (!missed || a53_is_down(a53->frames.state))
		return;
	lose(poller, missed);
	end = ktime_get_ns();
	a53_lose_to_stall(&a53->loss, end - min(end, missed * poller->cadence.period_ns), end);
}

static noinline void miss_sample(struct a53_poller *poller, enum a53_obstacle obstacle)
{
	struct a53_loss *loss = &poller->a53->loss;
	u64 end;

	poller->can_follow = false;
	if (a53_is_down(obstacle)) {
		a53_report(loss, obstacle);
		return;
	}
	lose(poller, 1);
	end = ktime_get_ns();
	a53_lose_time(loss, obstacle, end - poller->cadence.period_ns, end);
}

static void set_context(struct a53_poller *poller)
{
	const struct extpmu_sample *context = &poller->context;
	struct a53_batch *batch = &poller->batch;

	a53_batch_set(batch, EXTPMU_A53_FIELD_IP_HIGH, upper_32_bits(context->ip));
	a53_batch_set(batch, EXTPMU_A53_FIELD_PID, context->pid);
	a53_batch_set(batch, EXTPMU_A53_FIELD_TID, context->tid);
	a53_batch_set(batch, EXTPMU_A53_FIELD_KERNEL, context->kernel);
	a53_batch_set(batch, EXTPMU_A53_FIELD_RECORD_SIZE, 0);
}

/* For a sample that is not just the last one at another address. @step is what is known. */
static noinline void find_context(struct a53_poller *poller, enum a53_step step)
{
	enum a53_obstacle obstacle = A53_NO_OBSTACLE;
	struct a53_pmu *a53 = poller->a53;

	if (step == A53_STEP_FAR)
		a53->pc = poller->pc;
	else
		obstacle = a53_look(a53);
	poller->pc = a53->pc;

	if (!obstacle) {
		poller->is_wanted = a53_build_sample(poller->event, &poller->context);
	} else if (a53_was_asleep(a53, obstacle)) {
		poller->is_wanted = a53_build_sleep_sample(poller->event, &poller->context);
		poller->pc.low = lower_32_bits(poller->context.ip);
	} else {
		poller->is_wanted = false;
		miss_sample(poller, obstacle);
		return;
	}
	poller->can_follow = !poller->reads_every_word;
	if (poller->is_wanted)
		set_context(poller);
}

static __always_inline enum a53_step follow(struct a53_poller *poller, u64 interval)
{
	if (unlikely(!poller->can_follow))
		return A53_STEP_NO_PC;
	if (unlikely(poller->pc.asleep))
		return a53_still_sleeps(&poller->pc) ? A53_STEP_NEAR : A53_STEP_NO_PC;
	return a53_follow_pc(&poller->pc, READ_ONCE(poller->a53->linux_core.online),
			     interval <= TASK_SWITCH_NS);
}

/* Return: whether every sample has a record, and this one's differs only in its watches. */
static __always_inline bool repeats_record(const struct a53_poller *poller, u64 task, u32 thread)
{
	const struct a53_batch *batch = &poller->batch;

	return poller->can_repeat_records && batch->fields[EXTPMU_A53_FIELD_RECORD_SIZE] &&
	       batch->field_pairs[EXTPMU_A53_FIELD_RECORD / 2] == task && poller->thread == thread;
}

static __always_inline void add_reading(struct a53_poller *poller, struct a53_glance before)
{
	struct a53_pc *pc = poller->pc.asleep ? NULL : &poller->pc;
	struct a53_reads *reads = poller->reads;
	struct a53_reading reading = {};
	struct a53_choice choice;
	unsigned int i;
	u64 task;

	choice = a53_find_task(reads, before, pc, &task);
	if (repeats_record(poller, task, choice.number)) {
		for (i = 0; i < reads->watch_count; i++)
			a53_batch_set_word(&poller->batch, FIRST_WATCH_WORD + i,
					   a53_load(&reads->watches[i]));
		return;
	}

	poller->thread = choice.number;
	if (choice.number)
		a53_batch_set(&poller->batch, EXTPMU_A53_FIELD_TID,
			      EXTPMU_A53_TID(poller->a53->core, choice.number));
	if (a53_record_is_due(reads, choice))
		reading = a53_make_record(reads, pc, task, choice);
	a53_batch_set_record(&poller->batch, reading.record, reading.size);
}

/* Inlined twice, so that an event without reads pays nothing for them. */
static __always_inline void take_sample(struct a53_poller *poller, u64 now, bool with_reads)
{
	enum a53_obstacle obstacle = a53_check(&poller->a53->frames);
	struct a53_glance before = {};
	enum a53_step step;

	if (unlikely(!a53_debug_safe(obstacle))) {
		miss_sample(poller, obstacle);
		return;
	}
	if (with_reads)
		before = a53_glance(poller->reads);
	step = follow(poller, now - poller->cadence.last_ns);
	if (unlikely(step != A53_STEP_NEAR))
		find_context(poller, step);
	if (unlikely(!poller->is_wanted))
		return;

	if (with_reads && likely(poller->context.pid == EXTPMU_A53_FIRMWARE_PID(poller->a53->core)))
		add_reading(poller, before);
	if (unlikely(poller->untold))
		tell_loss(poller);
	a53_batch_add(&poller->batch, now - poller->batch_start_ns, poller->pc.low);
}

static noinline void take_sample_with_reads(struct a53_poller *poller, u64 now)
{
	take_sample(poller, now, true);
}

/* Return: whether the batch has to go to perf first. Each entry has 31 bits for its time. */
static __always_inline bool take_due_sample(struct a53_poller *poller, u64 now)
{
	if (unlikely(now - poller->batch_start_ns > MAX_BATCH_NS))
		return true;
	if (unlikely(a53_cadence_has_gap(&poller->cadence, now)))
		skip_gap(poller, now);
	if (poller->reads)
		take_sample_with_reads(poller, now);
	else
		take_sample(poller, now, false);
	a53_cadence_advance(&poller->cadence, now);
	return a53_batch_is_full(&poller->batch);
}

/* Return: whether the software lock may have made the batch wrong. It will not do so twice. */
static bool found_lock(struct a53_poller *poller)
{
	struct a53_frames *frames = &poller->a53->frames;
	bool locked;

	if (poller->reads_every_word)
		return false;
	raw_spin_lock(&frames->lock);
	locked = !frames->pauses && a53_pc_is_locked(&poller->pc);
	raw_spin_unlock(&frames->lock);
	poller->reads_every_word = locked;
	return locked;
}

/* Return: whether perf had room. If not, it has counted one sample as lost. */
static bool output_batch(struct a53_poller *poller)
{
	u64 lost = extpmu_lost_samples(poller->event);
	struct extpmu_sample sample = poller->context;
	struct a53_batch *batch = &poller->batch;

	/* To a perf that does not unpack it, the batch is one sample with the weight of all. */
	sample.ip = (sample.ip & ~(u64)U32_MAX) | poller->pc.low;
	sample.period = (u64)batch->head.sample_count * poller->cadence.period_ns;
	sample.raw_size = a53_batch_finish(batch);
	sample.raw = &batch->head;
	sample.was_held_back = true;
	extpmu_output_sample(poller->event, &sample);
	return extpmu_lost_samples(poller->event) == lost;
}

static void drop_batch(struct a53_poller *poller, u32 counted)
{
	extpmu_lose_samples(poller->event, poller->batch.head.sample_count - counted);
	poller->untold += poller->batch.head.sample_count + poller->told;
	if (poller->reads)
		a53_repeat_names(poller->a53, poller->reads);
}

void a53_poller_flush(struct a53_poller *poller)
{
	if (poller->batch.head.sample_count) {
		if (found_lock(poller))
			drop_batch(poller, 0);
		else if (!output_batch(poller))
			drop_batch(poller, 1);
	}
	start_batch(poller);
}

/* Waits for the next sample's time, and takes it. */
static __always_inline void take_next(struct a53_poller *poller)
{
	struct a53_cadence *cadence = &poller->cadence;
	raw_spinlock_t *lock = &poller->a53->frames.lock;
	bool must_flush = false;
	u64 now;

	raw_spin_lock(lock);
	now = now_ns(poller);
	if (likely(cadence->due_ns < now + MAX_WAIT_NS)) {
		if (a53_cadence_note_ready(cadence, now))
			a53_batch_set(&poller->batch, EXTPMU_A53_FIELD_PERIOD, cadence->period_ns);
		/* No cpu_relax(): an emulator would take it as the end of our turn. */
		while (now < cadence->due_ns)
			now = now_ns(poller);
		must_flush = take_due_sample(poller, now);
	} else if (now < cadence->last_ns) {
		/* A suspend can reset the counter. */
		a53_cadence_start(cadence, now);
	}
	raw_spin_unlock(lock);

	if (unlikely(must_flush))
		a53_poller_flush(poller);
}

/*
 * Polls until other work is waiting for this CPU, or the event has left it. It also returns at
 * each tick, so that RCU's grace periods take no longer than usual.
 *
 * Context: interrupts, softirqs and preemption off. It lets interrupts in.
 */
void a53_poller_run(struct a53_poller *poller)
{
	int cpu = smp_processor_id();
	unsigned long start = jiffies;

	while (READ_ONCE(poller->cpu) == cpu) {
		take_next(poller);
		if (need_resched() || local_softirq_pending() || time_after(jiffies, start))
			break;
		local_irq_enable();
		/* Without this, a CPU may mask an interrupt again before it has taken it. */
		isb();
		local_irq_disable();
	}
}

/* For a timer, while other work has the CPU. */
void a53_poller_take_overdue(struct a53_poller *poller)
{
	raw_spinlock_t *lock = &poller->a53->frames.lock;
	bool must_flush;
	u64 now;

	raw_spin_lock(lock);
	now = now_ns(poller);
	must_flush = now >= poller->cadence.due_ns && take_due_sample(poller, now);
	raw_spin_unlock(lock);

	if (must_flush)
		a53_poller_flush(poller);
}

void a53_poller_start(struct a53_poller *poller)
{
	struct a53_cadence *cadence = &poller->cadence;

	/* An ioctl can have set any period. */
	cadence->wanted_ns = min_t(u64, poller->event->hw.sample_period, EXTPMU_A53_TIMER_PERIOD);
	a53_cadence_fit(cadence, 0);
	a53_cadence_start(cadence, now_ns(poller));
	start_batch(poller);
}

void a53_poller_stop(struct a53_poller *poller)
{
	u64 now = now_ns(poller);

	a53_poller_flush(poller);
	raw_spin_lock(&poller->a53->frames.lock);
	if (a53_cadence_has_gap(&poller->cadence, now))
		skip_gap(poller, now);
	raw_spin_unlock(&poller->a53->frames.lock);
}

void a53_poller_init(struct a53_poller *poller, struct perf_event *event)
{
	poller->cpu = A53_NO_CPU;
	poller->event = event;
	poller->a53 = to_a53(event->pmu);
	poller->reads = a53_reads_of(event);
	poller->can_repeat_records = poller->reads && poller->reads->record_every == 1 &&
				     !(poller->reads->flags & EXTPMU_A53_WITH_CONTEXTIDR);
	/* On arm64, the "loops" of a delay are ticks of the counter. */
	poller->ns_per_tick = div_u64((u64)(NSEC_PER_SEC / HZ) << TICK_SHIFT, loops_per_jiffy);
	poller->cadence.seed = get_random_u64();
	/* Two guests can run the same code at the same address. */
	poller->reads_every_word = a53_filters_by_vmid(event);
}
