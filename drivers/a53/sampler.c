// SPDX-License-Identifier: GPL-2.0
/* What a timer can sample through the debug frame: a53_pc and a53_busy_time. */

#include <linux/delay.h>
#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "a53.h"

#define MIN_PC_PERIOD_NS	(10 * NSEC_PER_USEC)
#define BUSY_PERIOD_NS		(250 * NSEC_PER_USEC)
#define TRIAL_US		1000
#define TRIAL_ROUNDS		10

static noinline enum a53_obstacle why_no_sample(struct a53_pmu *a53)
{
	u32 auth = a53_debug_read(a53, CS_AUTHSTATUS);

	if (!(auth & CS_AUTHSTATUS_NSNID))
		return A53_SAMPLING_DISABLED;
	/* Sleep may hide the PC too, and the core may have woken since. */
	if (!(auth & CS_AUTHSTATUS_SNID) && a53_is_awake(a53) &&
	    a53_debug_read(a53, EDPCSR_LO) == EDPCSR_NO_SAMPLE && a53_is_awake(a53))
		return A53_SAMPLING_PROHIBITED;
	return A53_NO_PC;
}

/* Return: false if the core gave no sample. */
static bool read_pc(struct a53_pmu *a53, u64 *pc, u32 *edvidsr)
{
	u32 low = a53_debug_read(a53, EDPCSR_LO);

	if (low == EDPCSR_NO_SAMPLE)
		return false;

	*edvidsr = a53_debug_read(a53, EDVIDSR);
	*pc = low;
	if (*edvidsr & EDVIDSR_HV)
		*pc |= (u64)a53_debug_read(a53, EDPCSR_HI) << 32;
	return true;
}

static enum a53_obstacle take_sample(struct a53_pmu *a53, struct extpmu_sample *sample,
				     u32 *edvidsr)
{
	bool valid = read_pc(a53, &sample->ip, edvidsr);

	/* Under the software lock, all but the low word belong to an old sample. */
	if (valid && a53_debug_read(a53, CS_LSR) & CS_LSR_LOCKED) {
		a53_debug_write(a53, CS_LAR, CS_LAR_KEY);
		valid = read_pc(a53, &sample->ip, edvidsr);
	}
	if (!valid)
		return why_no_sample(a53);

	/* perf finds symbols at any address only in the maps of a user process. */
	sample->kernel = false;
	sample->pid = EXTPMU_A53_FIRMWARE_PID(a53->core);
	sample->tid = sample->pid;
	sample->cpu = a53->core;
	return A53_NO_OBSTACLE;
}

/* Fills in all but the period. The debug frame must be safe. */
enum a53_obstacle a53_sample(struct a53_pmu *a53, struct extpmu_sample *sample)
{
	u32 edvidsr;

	return take_sample(a53, sample, &edvidsr);
}

/*
 * Return: what would hide every sample. A core that is only passing through
 * Secure state, or is down or asleep, gets the benefit of the doubt.
 */
enum a53_obstacle a53_try_sampling(struct a53_pmu *a53)
{
	enum a53_obstacle obstacle, verdict = A53_NO_OBSTACLE;
	struct extpmu_sample sample;
	int round;

	for (round = 0; round < TRIAL_ROUNDS; round++) {
		raw_spin_lock_irq(&a53->lock);
		obstacle = a53_check(a53);
		if (a53_debug_safe(obstacle))
			obstacle = a53_sample(a53, &sample);
		raw_spin_unlock_irq(&a53->lock);

		if (!obstacle || a53_is_down(obstacle))
			return A53_NO_OBSTACLE;
		if (obstacle != A53_NO_PC)
			verdict = obstacle;
		usleep_range(TRIAL_US, 2 * TRIAL_US);
	}
	return verdict;
}

/*
 * Anywhere from half the period to one and a half, which makes each sample's
 * phase uniform in a loop that runs at the sampling rate or a multiple of it.
 */
static u64 dither(struct a53_pmu *a53, u64 period)
{
	period = min_t(u64, period, KTIME_MAX / 2);
	return period / 2 + mul_u64_u32_shr(period, prandom_u32_state(&a53->dither), 32);
}

static void start_timer(struct perf_event *event, u64 period)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	raw_spin_lock(&a53->lock);
	period = dither(a53, period);
	raw_spin_unlock(&a53->lock);
	hrtimer_start(&event->hw.hrtimer, period, HRTIMER_MODE_REL_PINNED_HARD);
}

/*
 * Keeps the rate, but rests for at least as long as the handler, begun at
 * @start, has run, so that no period can starve the owner.
 */
static void forward_timer(struct hrtimer *timer, u64 interval, u64 start)
{
	u64 planned = hrtimer_get_expires(timer) + interval;
	u64 now = ktime_get_ns(), earliest = now + (now - start);

	hrtimer_set_expires(timer, max(planned, earliest));
}

/* Return: the time since the last call, or since the event started. */
static u64 take_elapsed(struct perf_event *event, u64 now)
{
	return now - local64_xchg(&event->hw.prev_count, now);
}

static bool is_excluded(struct perf_event *event, u32 edvidsr)
{
	return edvidsr & EDVIDSR_E2 ? event->attr.exclude_hv : event->attr.exclude_kernel;
}

static enum hrtimer_restart pc_tick(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);
	struct extpmu_sample sample = { .period = event->hw.sample_period };
	struct a53_pmu *a53 = to_a53(event->pmu);
	u64 now = ktime_get_ns(), elapsed = take_elapsed(event, now), interval;
	enum a53_obstacle obstacle;
	u32 edvidsr;

	local64_add(elapsed, &event->count);

	raw_spin_lock(&a53->lock);
	obstacle = a53_check(a53);
	if (a53_debug_safe(obstacle))
		obstacle = take_sample(a53, &sample, &edvidsr);

	if (a53_is_down(obstacle)) {
		a53_report(a53, obstacle);
	} else if (obstacle) {
		a53_lose_time(a53, obstacle, now - elapsed, now);
		extpmu_lose_samples(event, 1);
	}
	interval = dither(a53, sample.period);
	raw_spin_unlock(&a53->lock);

	if (!obstacle && !is_excluded(event, edvidsr))
		extpmu_output_sample(event, &sample);
	if (event->hw.state & PERF_HES_STOPPED)
		return HRTIMER_NORESTART;

	forward_timer(timer, interval, now);
	return HRTIMER_RESTART;
}

static void pc_start(struct perf_event *event)
{
	take_elapsed(event, ktime_get_ns());
	if (is_sampling_event(event))
		start_timer(event, event->hw.sample_period);
}

static void pc_read(struct perf_event *event)
{
	local64_add(take_elapsed(event, ktime_get_ns()), &event->count);
}

static void pc_stop(struct perf_event *event)
{
	/* If the handler is running, it is our caller, and sees that we stopped. */
	hrtimer_try_to_cancel(&event->hw.hrtimer);
	pc_read(event);
}

static void sampler_close(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	mutex_lock(&a53->users_lock);
	a53_put(a53);
	mutex_unlock(&a53->users_lock);
}

static int sampler_open(struct perf_event *event, enum hrtimer_restart (*tick)(struct hrtimer *))
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	enum a53_obstacle obstacle = A53_NO_OBSTACLE;

	mutex_lock(&a53->users_lock);
	a53_get(a53);
	if (is_sampling_event(event))
		obstacle = a53_try_sampling(a53);
	if (obstacle)
		a53_put(a53);
	mutex_unlock(&a53->users_lock);
	if (obstacle)
		return a53_refuse(event, obstacle);

	hrtimer_setup(&event->hw.hrtimer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int pc_open(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	struct hw_perf_event *hw = &event->hw;

	if (attr->exclude_user != attr->exclude_kernel)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "PC samples of firmware do not tell EL0 from EL1; exclude both or neither");

	if (is_sampling_event(event)) {
		/* A frequency is a fixed period here, as for perf's own clock events. */
		if (attr->freq) {
			attr->sample_period = NSEC_PER_SEC / attr->sample_freq;
			attr->freq = 0;
		}
		if (attr->sample_period < MIN_PC_PERIOD_NS)
			return extpmu_refuse(event, -EINVAL,
					     "the period of a53_pc is in ns, and must be at least %ld (%ld Hz)",
					     MIN_PC_PERIOD_NS, NSEC_PER_SEC / MIN_PC_PERIOD_NS);
		hw->sample_period = attr->sample_period;
		hw->last_period = attr->sample_period;
	}
	return sampler_open(event, pc_tick);
}

const struct extpmu_event_ops a53_pc_ops = {
	.open = pc_open,
	.close = sampler_close,
	.start = pc_start,
	.stop = pc_stop,
	.read = pc_read,
	.min_period = MIN_PC_PERIOD_NS,
};

/* Credits the time since the last look, if the core is awake now. */
static void busy_read(struct perf_event *event)
{
	u64 now = ktime_get_ns(), elapsed = take_elapsed(event, now);
	struct a53_pmu *a53 = to_a53(event->pmu);
	enum a53_obstacle state;

	raw_spin_lock(&a53->lock);
	state = a53_check(a53);
	if (a53_is_down(state))
		a53_report(a53, state);
	else if (!a53_debug_safe(state))
		a53_lose_time(a53, state, now - elapsed, now);
	else if (a53_is_awake(a53))
		local64_add(elapsed, &event->count);
	raw_spin_unlock(&a53->lock);
}

static enum hrtimer_restart busy_tick(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);

	busy_read(event);
	start_timer(event, BUSY_PERIOD_NS);
	return HRTIMER_NORESTART;
}

static void busy_start(struct perf_event *event)
{
	take_elapsed(event, ktime_get_ns());
	start_timer(event, BUSY_PERIOD_NS);
}

static void busy_stop(struct perf_event *event)
{
	hrtimer_try_to_cancel(&event->hw.hrtimer);
	busy_read(event);
}

static int busy_open(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "a53_busy_time cannot tell exception levels apart; drop the exclude bits");
	return sampler_open(event, busy_tick);
}

const struct extpmu_event_ops a53_busy_time_ops = {
	.open = busy_open,
	.close = sampler_close,
	.start = busy_start,
	.stop = busy_stop,
	.read = busy_read,
};
