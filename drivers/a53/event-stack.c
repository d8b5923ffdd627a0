// SPDX-License-Identifier: GPL-2.0
/* The PC event with the term "stack": each sample halts the core, and copies its stack. */

#include <linux/bitfield.h>
#include <linux/capability.h>
#include <linux/delay.h>
#include <linux/slab.h>

#include <asm/daifflags.h>

#include <xen/xen.h>

#include "event-stack.h"
#include "event-timer.h"
#include "sample.h"
#include "stack.h"

/* Halts get one part of the time in so many. The period leaves a little to spare. */
#define TIME_PER_HALT		20
#define PERIOD_PER_HALT		22
/* A long halt may use the time that so many periods before it have left over. */
#define PERIODS_OF_CREDIT	16
/* The period follows the halts slowly, or it would depend on where the core is. */
#define HALTS_IN_MEAN		16

#define TRIAL_ROUNDS		20
#define TRIAL_PAUSE_US		100

#define MAX_RECORD_SIZE (sizeof(struct extpmu_a53_record) + \
			 EXTPMU_A53_MAX_WATCHES * sizeof(u64) + EXTPMU_A53_MAX_NAME)

/**
 * struct a53_stack_event - the one event that halts a core
 * @stacks: how to copy a stack
 * @mean_halt_ns: how long halts have lately taken
 * @timed_ns: up to this time, the event's running has been added up
 * @paid_ns: by this time, the core will have run long enough for the halts so far
 * @raw: room for a record, and then for a struct extpmu_a53_stack with its bytes
 */
struct a53_stack_event {
	struct a53_stacks stacks;
	u64 mean_halt_ns, timed_ns, paid_ns;
	u8 raw[] __aligned(sizeof(u64));
};

static struct extpmu_a53_stack *copy_of(struct a53_stack_event *state)
{
	return (void *)state->raw + MAX_RECORD_SIZE;
}

/* Puts the sample's record, or an empty one, right before the copy. */
static void join_raw_data(struct a53_stack_event *state, struct extpmu_sample *sample)
{
	size_t size = ALIGN(sample->raw_size, sizeof(u64)) ?: sizeof(struct extpmu_a53_record);
	struct extpmu_a53_stack *copy = copy_of(state);
	void *start = (void *)copy - size;

	memcpy_and_pad(start, size, sample->raw ?: start, sample->raw_size, 0);
	sample->raw = start;
	sample->raw_size = size + struct_size(copy, bytes, copy->size);
}

static bool reads_contextidr(const struct a53_reads *reads)
{
	return reads && (reads->task_source == EXTPMU_A53_TASK_CONTEXTIDR ||
			 reads->flags & EXTPMU_A53_WITH_CONTEXTIDR);
}

static void add_reading(struct a53_pmu *a53, struct extpmu_sample *sample, struct a53_reads *reads,
			struct a53_pc *pc)
{
	if (reads)
		a53_add_reading(a53, sample, a53_take_reading(reads, a53_glance(reads), pc, true));
}

static void sample_halted_core(struct perf_event *event, struct extpmu_sample *sample)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct a53_stack_event *state = a53->stack_event;
	struct a53_reads *reads = a53_reads_of(event);
	struct a53_halted *core = &a53->halt.core;
	unsigned int level = a53_halted_level(core);
	u64 pc = a53_halted_register(core, A53_DLR);

	a53->pc.low = lower_32_bits(pc);
	a53->pc.high = upper_32_bits(pc);
	a53->pc.edvidsr = (core->edscr & EDSCR_NS ? EDVIDSR_NS : 0) |
			  (level == 2 ? EDVIDSR_E2 : 0) | (level == 3 ? EDVIDSR_E3 : 0);
	a53->pc.in_linux = false;
	a53_build_sample(event, sample);
	a53_copy_stack(&state->stacks, core, copy_of(state));
	add_reading(a53, sample, reads, &a53->pc);

	/* The reading has the value from just before the halt. */
	if (reads && reads->task_source == EXTPMU_A53_TASK_CONTEXTIDR && level &&
	    a53_halted_contextidr(core) != a53_read_contextidr(&a53->pc))
		sample->tid = EXTPMU_A53_TID(a53->core, EXTPMU_A53_THREAD_SWITCHING);
}

static enum a53_obstacle sample_sleeping_core(struct perf_event *event,
					      struct extpmu_sample *sample)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	enum a53_obstacle obstacle = a53_look(a53);

	if (!obstacle)
		a53_build_sample(event, sample);
	else if (!a53_was_asleep(a53, obstacle) || !a53_build_sleep_sample(event, sample))
		return obstacle;
	add_reading(a53, sample, a53_reads_of(event), obstacle ? NULL : &a53->pc);
	return A53_NO_OBSTACLE;
}

static enum a53_obstacle take_sample(struct perf_event *event, struct extpmu_sample *sample)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	enum a53_obstacle obstacle = a53_check(&a53->frames);

	if (!a53_debug_safe(obstacle))
		return obstacle;
	if (READ_ONCE(a53->linux_core.online))
		return A53_HALTING_LINUX;

	*copy_of(a53->stack_event) = (struct extpmu_a53_stack) {};
	/* This latches CONTEXTIDR. */
	if (reads_contextidr(a53_reads_of(event)) && a53_look(a53))
		return sample_sleeping_core(event, sample);

	obstacle = a53_halt(&a53->halt);
	if (obstacle)
		return obstacle == A53_ASLEEP ? sample_sleeping_core(event, sample) : obstacle;
	sample_halted_core(event, sample);
	return a53_end_halt(&a53->halt);
}

/* Sets the period, which is longer than was asked for if halts would take too much time. */
static void pay_for_halt(struct perf_event *event, u64 halt_ns)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct a53_stack_event *state = a53->stack_event;
	u64 now = ktime_get_ns(), credit = PERIODS_OF_CREDIT * event->hw.sample_period;
	u64 mean = state->mean_halt_ns ?: halt_ns, least_period;

	state->paid_ns = max(state->paid_ns, now - min(now, credit)) + TIME_PER_HALT * halt_ns;
	state->mean_halt_ns = (mean * (HALTS_IN_MEAN - 1) + halt_ns) / HALTS_IN_MEAN;

	least_period = PERIOD_PER_HALT * state->mean_halt_ns;
	event->hw.sample_period = max(event->attr.sample_period, least_period);
	if (least_period > event->attr.sample_period)
		a53_report(&a53->loss, A53_HALTS_LIMITED);
}

static void add_running_time(struct a53_pmu *a53)
{
	u64 now = ktime_get_ns();

	a53->halt.totals.running_ns += now - a53->stack_event->timed_ns;
	a53->stack_event->timed_ns = now;
}

static enum hrtimer_restart stack_tick(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);
	struct extpmu_sample sample = { .period = event->hw.sample_period };
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct a53_stack_event *state = a53->stack_event;
	u64 halted_ns = a53->halt.totals.halted_ns;
	enum a53_obstacle obstacle;
	unsigned long masks;
	u64 interval;

	raw_spin_lock(&a53->frames.lock);
	/* An SError or an NMI could panic, and start a crash kernel before any notifier runs. */
	masks = local_daif_save();
	obstacle = take_sample(event, &sample);
	local_daif_restore(masks);
	if (obstacle)
		a53_pc_lose_sample(event, obstacle);
	if (a53->halt.totals.halted_ns != halted_ns)
		pay_for_halt(event, a53->halt.totals.halted_ns - halted_ns);
	add_running_time(a53);
	interval = a53_dither(&a53->dither_seed, event->hw.sample_period);
	if (state->paid_ns > state->timed_ns)
		interval = max_t(u64, interval, state->paid_ns - hrtimer_get_expires(timer));
	raw_spin_unlock(&a53->frames.lock);

	if (!obstacle) {
		join_raw_data(state, &sample);
		if (event->attr.sample_type & PERF_SAMPLE_READ)
			a53_pc_read(event);
		extpmu_output_sample(event, &sample);
	}
	return a53_pc_forward(event, interval);
}

/* The time before the start pays for no halt. */
static void stack_start(struct perf_event *event)
{
	struct a53_stack_event *state = to_a53(event->pmu)->stack_event;

	state->timed_ns = ktime_get_ns();
	state->paid_ns = max(state->paid_ns, state->timed_ns);
	a53_pc_start(event);
}

static void stack_stop(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	a53_pc_stop(event);
	raw_spin_lock(&a53->frames.lock);
	add_running_time(a53);
	raw_spin_unlock(&a53->frames.lock);
}

static int check_request(struct perf_event *event, unsigned int limit, unsigned int load_limit)
{
	struct perf_event_attr *attr = &event->attr;
	struct a53_pmu *a53 = to_a53(event->pmu);

	if (!capable(CAP_SYS_ADMIN))
		return extpmu_refuse(event, -EACCES,
				     "stacks halt the core, so they need root or CAP_SYS_ADMIN");
	if (limit > EXTPMU_A53_MAX_STACK || load_limit > limit ||
	    (limit | load_limit) % sizeof(u64))
		return extpmu_refuse(event, -EINVAL,
				     "stack must be a multiple of 8 up to %d, and stack_load one up to stack",
				     EXTPMU_A53_MAX_STACK);
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
	    attr->config1 & ~EXTPMU_A53_CONFIG1_STACKS)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "stacks go with no filter and no batch; drop the exclude bits and those terms");
	if (READ_ONCE(a53->linux_core.online))
		return a53_refuse(event, A53_HALTING_LINUX);
	if (xen_domain())
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "Xen may run Linux on any core, which would then halt itself; record without stacks");
	if (!a53->frames.base[A53_CTI_FRAME])
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "stacks need the core's cross-trigger interface; add a \"cti\" frame to the reg of the device-tree node");
	return 0;
}

/* Return: what would prevent every halt. A core may be in Secure state only in passing. */
static enum a53_obstacle try_halting(struct a53_pmu *a53)
{
	enum a53_obstacle obstacle = A53_HALTING_PROHIBITED;
	unsigned int round;
	bool is_secure;

	for (round = 0; round < TRIAL_ROUNDS && obstacle == A53_HALTING_PROHIBITED; round++) {
		if (round)
			usleep_range(TRIAL_PAUSE_US, 2 * TRIAL_PAUSE_US);
		raw_spin_lock_irq(&a53->frames.lock);
		obstacle = a53_check(&a53->frames);
		if (a53_debug_safe(obstacle))
			obstacle = a53_look(a53);
		is_secure = obstacle ? obstacle == A53_SAMPLING_PROHIBITED :
				       !(a53->pc.edvidsr & EDVIDSR_NS);
		obstacle = a53_why_no_halt(&a53->frames, is_secure);
		raw_spin_unlock_irq(&a53->frames.lock);
	}
	return obstacle;
}

static int check_core(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	enum a53_obstacle obstacle;
	int err;

	if (!a53_cti_fits_core(&a53->frames))
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "the node's \"cti\" frame is not this core's cross-trigger interface; check its reg");

	mutex_lock(&a53->users_lock);
	err = a53_get(a53);
	if (!err) {
		obstacle = try_halting(a53);
		a53_put(a53);
		err = obstacle ? a53_refuse(event, obstacle) : 0;
	}
	mutex_unlock(&a53->users_lock);
	return err;
}

static void free_state(struct a53_stack_event *state)
{
	a53_stacks_unmap(&state->stacks);
	kvfree(state);
}

static int take_core(struct perf_event *event, struct a53_stack_event *state)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	int err = 0;

	mutex_lock(&a53->users_lock);
	if (a53->stack_event) {
		err = extpmu_refuse(event, -EBUSY,
				    "another event already halts this core; end that recording first");
	} else {
		a53->stack_event = state;
		a53_halt_open(&a53->halt, &a53->frames);
	}
	mutex_unlock(&a53->users_lock);
	return err;
}

static int stack_open(struct perf_event *event)
{
	unsigned int load_limit = FIELD_GET(A53_CONFIG1_STACK_LOAD, event->attr.config1);
	unsigned int limit = FIELD_GET(A53_CONFIG1_STACK, event->attr.config1);
	struct a53_stack_event *state;
	int err = check_request(event, limit, load_limit) ?: check_core(event);

	if (err)
		return err;

	state = kvzalloc(struct_size(state, raw,
				     MAX_RECORD_SIZE + sizeof(struct extpmu_a53_stack) + limit),
			 GFP_KERNEL);
	if (!state)
		return -ENOMEM;
	state->stacks.limit = limit;
	state->stacks.load_limit = load_limit ?: min(limit, EXTPMU_A53_DEFAULT_STACK_LOAD);

	a53_set_tick(event, stack_tick);
	err = a53_stacks_map(&state->stacks, &to_a53(event->pmu)->memory) ?:
	      a53_pc_open(event, EXTPMU_A53_TIMER_PERIOD);
	if (err)
		goto free;
	err = take_core(event, state);
	if (err)
		goto close;
	return 0;

close:
	a53_timer_event_close(event);
free:
	free_state(state);
	return err;
}

static void stack_close(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	mutex_lock(&a53->users_lock);
	a53_halt_close(&a53->halt);
	free_state(a53->stack_event);
	a53->stack_event = NULL;
	mutex_unlock(&a53->users_lock);
	a53_timer_event_close(event);
}

const struct extpmu_event_ops a53_stack_ops = {
	.open = stack_open,
	.close = stack_close,
	.start = stack_start,
	.stop = stack_stop,
	.read = a53_pc_read,
	.move = a53_pc_move,
	.min_period = EXTPMU_A53_TIMER_PERIOD,
	.runs_in_transit = true,
};
