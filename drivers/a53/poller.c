// SPDX-License-Identifier: GPL-2.0
/*
 * Taking PC samples by polling, and handing them to perf in batches. Each sample has a
 * check of the frames to itself, and an interrupt waits for no more than one sample.
 */

#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <linux/timex.h>

#include "poller.h"
#include "sample.h"

/* With interrupts off. This is the longest interval at the longest period. */
#define MAX_BURST_NS		(EXTPMU_A53_TIMER_PERIOD * 3 / 2)
#define MAX_BATCH_NS		(1 * NSEC_PER_MSEC)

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
	poller->way = A53_NO_WAY;
}

static void lose(struct a53_poller *poller, u64 samples)
{
	extpmu_lose_samples(poller->event, samples);
	poller->untold += samples;
}

static noinline void tell_loss(struct a53_poller *poller)
{
	u32 samples = min_t(u64, poller->untold, U32_MAX);

	a53_batch_put(&poller->batch, EXTPMU_A53_FIELD_LOST, samples);
	poller->untold -= samples;
	poller->told += samples;
}

static noinline void skip_gap(struct a53_poller *poller, u64 now)
{
	u64 missed = a53_cadence_skip_gap(&poller->cadence, now), end;
	struct a53_pmu *a53 = poller->a53;

	if (now - poller->cadence.last_ns > MAX_BURST_NS)
		poller->way = A53_NO_WAY;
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

	poller->way = A53_NO_WAY;
	if (a53_is_down(obstacle)) {
		a53_report(loss, obstacle);
		return;
	}
	lose(poller, 1);
	end = ktime_get_ns();
	a53_lose_time(loss, obstacle, end - poller->cadence.period_ns, end);
}

static __always_inline void set_address(struct a53_poller *poller)
{
	a53_batch_set(&poller->batch, EXTPMU_A53_FIELD_IP_HIGH, poller->trail.pc.high);
	a53_batch_set(&poller->batch, EXTPMU_A53_FIELD_KERNEL, poller->context.kernel);
}

static void set_context(struct a53_poller *poller)
{
	set_address(poller);
	a53_batch_set(&poller->batch, EXTPMU_A53_FIELD_PID, poller->context.pid);
	a53_batch_set(&poller->batch, EXTPMU_A53_FIELD_TID, poller->context.tid);
	a53_batch_set(&poller->batch, EXTPMU_A53_FIELD_RECORD_SIZE, 0);
}

/* The task is the same, and the batch has it if either place is wanted. */
static __always_inline void go_back(struct a53_poller *poller)
{
	swap(poller->is_wanted, poller->was_wanted);
	swap(poller->context.kernel, poller->was_in_kernel);
	set_address(poller);
}

/* For a sample that is not just the last one at another address. @step is what is known. */
static noinline void find_context(struct a53_poller *poller, enum a53_step step)
{
	enum a53_obstacle obstacle = A53_NO_OBSTACLE;
	struct a53_pc *pc = &poller->trail.pc;
	struct a53_pmu *a53 = poller->a53;

	poller->was_wanted = poller->is_wanted;
	poller->was_in_kernel = poller->context.kernel;
	a53_steady_forget_task(&poller->steady);
	if (step == A53_STEP_FAR) {
		a53->pc = *pc;
	} else {
		obstacle = a53_look(a53);
		*pc = a53->pc;
		poller->trail.high_before = 0;
	}

	if (!obstacle) {
		poller->is_wanted = a53_build_sample(poller->event, &poller->context);
		poller->way = a53_has_pmpcsr(pc) ? A53_BY_PMPCSR : A53_BY_EDPCSR;
	} else if (a53_was_asleep(a53, obstacle)) {
		poller->is_wanted = a53_build_sleep_sample(poller->event, &poller->context);
		pc->low = lower_32_bits(poller->context.ip);
		pc->high = upper_32_bits(poller->context.ip);
		poller->way = A53_BY_SLEEP;
	} else {
		poller->is_wanted = false;
		miss_sample(poller, obstacle);
	}
	if (poller->reads_every_word)
		poller->way = A53_NO_WAY;
	if (poller->is_wanted)
		set_context(poller);
}

static __always_inline enum a53_step follow(struct a53_poller *poller, u64 now)
{
	if (likely(poller->way == A53_BY_EDPCSR))
		return a53_follow_edpcsr(&poller->trail, now - poller->cadence.last_ns);
	if (poller->way == A53_BY_PMPCSR)
		return a53_follow_pmpcsr(&poller->trail);
	if (poller->way == A53_BY_SLEEP && a53_still_sleeps(&poller->trail.pc))
		return A53_STEP_NEAR;
	return A53_STEP_NO_PC;
}

static noinline void add_whole_reading(struct a53_poller *poller)
{
	struct a53_pc *pc = poller->trail.pc.asleep ? NULL : &poller->trail.pc;
	struct a53_steady *steady = &poller->steady;
	struct a53_reads *reads = poller->reads;
	struct a53_batch *batch = &poller->batch;
	struct a53_reading reading = {};
	struct a53_choice choice;
	u64 task;

	if (poller->context.pid != EXTPMU_A53_FIRMWARE_PID(poller->a53->core))
		return;

	choice = a53_find_task(reads, steady->glance, pc, &task);
	if (choice.number)
		a53_batch_set(batch, EXTPMU_A53_FIELD_TID,
			      EXTPMU_A53_TID(poller->a53->core, choice.number));
	if (a53_record_is_due(reads, choice))
		reading = a53_make_record(reads, pc, task, choice);
	a53_batch_set_record(batch, reading.record, reading.size);

	a53_steady_keep_task(steady, reads, &poller->trail.pc, choice);
	/* CONTEXTIDR can change with no sign of it in memory. */
	poller->record_size = reads->flags & EXTPMU_A53_WITH_CONTEXTIDR ? 0 : reading.size;
	if (poller->record_size)
		a53_steady_keep_watches(steady, reads, (const u64 *)(reading.record + 1));
}

static noinline void add_watches(struct a53_poller *poller, struct a53_seen *seen)
{
	unsigned int i = seen - poller->steady.watched;
	unsigned int end = min(i + A53_STRIDE, poller->reads->watch_count);

	for (; i < end; i++, seen++) {
		seen->value = a53_read_word(seen->word);
		a53_batch_set_word(&poller->batch, FIRST_WATCH_WORD + i,
				   a53_value_in(&poller->reads->watches[i], seen->value));
	}
}

static __always_inline void add_changed_watches(struct a53_poller *poller)
{
	struct a53_seen *seen;

	for (seen = poller->steady.watched; seen < poller->steady.watched_end; seen += A53_STRIDE)
		if (unlikely(!a53_stride_holds(seen)))
			add_watches(poller, seen);
}

static __always_inline void add_reading(struct a53_poller *poller, struct a53_reads *reads)
{
	bool has_same_task = a53_steady_has_task(&poller->steady, reads, &poller->trail.pc);

	if (likely(has_same_task && reads->until_record > 1)) {
		reads->until_record--;
		a53_batch_set(&poller->batch, EXTPMU_A53_FIELD_RECORD_SIZE, 0);
	} else if (likely(has_same_task && poller->record_size)) {
		reads->until_record = reads->record_every;
		a53_batch_set(&poller->batch, EXTPMU_A53_FIELD_RECORD_SIZE, poller->record_size);
		add_changed_watches(poller);
	} else {
		add_whole_reading(poller);
	}
}

static __always_inline void take_sample(struct a53_poller *poller, struct a53_frames *frames,
					struct a53_reads *reads, u64 now)
{
	enum a53_obstacle obstacle = a53_check(frames);
	enum a53_step step;

	if (unlikely(!a53_debug_safe(obstacle))) {
		miss_sample(poller, obstacle);
		return;
	}
	if (reads)
		a53_steady_glance(&poller->steady, reads);
	step = follow(poller, now);
	if (step == A53_STEP_BACK)
		go_back(poller);
	else if (unlikely(step != A53_STEP_NEAR))
		find_context(poller, step);
	if (unlikely(!poller->is_wanted))
		return;

	if (reads)
		add_reading(poller, reads);
	if (unlikely(poller->untold))
		tell_loss(poller);
	a53_batch_add(&poller->batch, now - poller->batch_start_ns, poller->trail.pc.low);
}

/* Each entry has 31 bits for its time. */
static bool batch_is_old(const struct a53_poller *poller, u64 now)
{
	return now - poller->batch_start_ns > MAX_BATCH_NS;
}

/* Return: whether the batch has to go to perf before the next one. */
static __always_inline bool take_due_sample(struct a53_poller *poller, struct a53_frames *frames,
					    struct a53_reads *reads, u64 now)
{
	if (unlikely(a53_cadence_has_gap(&poller->cadence, now))) {
		if (batch_is_old(poller, now))
			return true;
		skip_gap(poller, now);
	}
	take_sample(poller, frames, reads, now);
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
	locked = !frames->pauses && a53_pc_is_locked(&poller->trail.pc);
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
	sample.ip = a53_address(&poller->trail.pc);
	sample.period = (u64)a53_batch_samples(batch) * poller->cadence.period_ns;
	sample.raw_size = a53_batch_finish(batch);
	sample.raw = &batch->head;
	sample.was_held_back = true;
	extpmu_output_sample(poller->event, &sample);
	return extpmu_lost_samples(poller->event) == lost;
}

static void drop_batch(struct a53_poller *poller, u32 counted)
{
	extpmu_lose_samples(poller->event, a53_batch_samples(&poller->batch) - counted);
	poller->untold += a53_batch_samples(&poller->batch) + poller->told;
	if (poller->reads)
		a53_repeat_names(poller->a53, poller->reads);
}

void a53_poller_flush(struct a53_poller *poller)
{
	if (a53_batch_samples(&poller->batch)) {
		if (found_lock(poller))
			drop_batch(poller, 0);
		else if (!output_batch(poller))
			drop_batch(poller, 1);
	}
	start_batch(poller);
}

/* Takes samples until an interrupt is waiting. Return: as take_due_sample(). */
static __always_inline bool take_burst(struct a53_poller *poller, struct a53_frames *frames,
				       struct a53_reads *reads)
{
	struct a53_cadence *cadence = &poller->cadence;
	u64 now = now_ns(poller), end = now + MAX_BURST_NS;

	/* A suspend can reset the counter. */
	if (unlikely(now < cadence->last_ns))
		a53_cadence_start(cadence, now);
	if (unlikely(batch_is_old(poller, now)))
		return true;

	for (; max(now, cadence->due_ns) < end; now = now_ns(poller)) {
		if (a53_cadence_note_ready(cadence, now))
			a53_batch_set(&poller->batch, EXTPMU_A53_FIELD_PERIOD, cadence->period_ns);
		/* No cpu_relax(): an emulator would take it as the end of our turn. */
		while (now < cadence->due_ns)
			now = now_ns(poller);
		if (take_due_sample(poller, frames, reads, now))
			return true;
		if (read_sysreg(isr_el1))
			break;
	}
	return false;
}

/*
 * Polls until other work is waiting for this CPU, or the event has left it. It also returns at
 * each tick, so that RCU's grace periods take no longer than usual.
 *
 * Context: interrupts, softirqs and preemption off. It lets interrupts in.
 */
void a53_poller_run(struct a53_poller *poller)
{
	struct a53_frames *frames = &poller->a53->frames;
	struct a53_reads *reads = poller->reads;
	int cpu = smp_processor_id();
	unsigned long start = jiffies;
	bool must_flush;

	while (READ_ONCE(poller->cpu) == cpu) {
		raw_spin_lock(&frames->lock);
		/* Inlined twice, so that an event without reads pays nothing for them. */
		must_flush = reads ? take_burst(poller, frames, reads) :
				     take_burst(poller, frames, NULL);
		raw_spin_unlock(&frames->lock);

		if (must_flush)
			a53_poller_flush(poller);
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
	struct a53_frames *frames = &poller->a53->frames;
	bool must_flush;
	u64 now;

	raw_spin_lock(&frames->lock);
	now = now_ns(poller);
	must_flush = now >= poller->cadence.due_ns &&
		     (batch_is_old(poller, now) ||
		      take_due_sample(poller, frames, poller->reads, now));
	raw_spin_unlock(&frames->lock);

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
	poller->trail.core = &poller->a53->linux_core;
	if (poller->reads)
		a53_steady_init(&poller->steady, poller->reads);
	/* On arm64, the "loops" of a delay are ticks of the counter. */
	poller->ns_per_tick = div_u64((u64)(NSEC_PER_SEC / HZ) << TICK_SHIFT, loops_per_jiffy);
	poller->cadence.seed = get_random_u64();
	/* Two guests can run the same code at the same address. */
	poller->reads_every_word = a53_filters_by_vmid(event);
}
