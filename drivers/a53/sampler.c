// SPDX-License-Identifier: GPL-2.0
/* What a timer can sample through the debug frame: a53_pc and a53_busy_time. */

#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "a53.h"

#define MIN_PC_PERIOD_NS	(10 * NSEC_PER_USEC)
#define MAX_REST_NS		(100 * NSEC_PER_USEC)
#define BUSY_PERIOD_NS		(250 * NSEC_PER_USEC)

/*
 * Anywhere from half the period to one and a half, which makes each sample's
 * phase uniform in a loop that runs at the sampling rate or a multiple of it.
 */
static u64 dither(struct a53_pmu *a53, u64 period)
{
	period = min_t(u64, period, KTIME_MAX / 2);
	/* Knuth's MMIX generator. prandom would be 2% of the cost of a sample. */
	a53->dither = a53->dither * 6364136223846793005ULL + 1442695040888963407ULL;
	return period / 2 + mul_u64_u32_shr(period, upper_32_bits(a53->dither), 32);
}

static void start_timer(struct perf_event *event, u64 period)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	raw_spin_lock(&a53->lock);
	period = dither(a53, period);
	raw_spin_unlock(&a53->lock);
	/* The time that the next tick stands for. */
	local64_set(&event->hw.period_left, period);
	hrtimer_start(&event->hw.hrtimer, period, HRTIMER_MODE_REL_PINNED_HARD);
}

/*
 * Keeps the rate. A short interval must also leave the owner a rest about as
 * long as this tick took.
 */
static void forward_timer(struct hrtimer *timer, u64 interval)
{
	u64 due = hrtimer_get_expires(timer), now = ktime_get_ns();

	hrtimer_set_expires(timer, max(due + interval, now + min_t(u64, now - due, MAX_REST_NS)));
}

/* Return: the time since the last call, or since the event started. */
static u64 take_elapsed(struct perf_event *event, u64 now)
{
	return now - local64_xchg(&event->hw.prev_count, now);
}

static void pc_read(struct perf_event *event)
{
	local64_add(take_elapsed(event, ktime_get_ns()), &event->count);
}

static enum hrtimer_restart pc_tick(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);
	struct extpmu_sample sample = { .period = event->hw.sample_period };
	u64 due = hrtimer_get_expires(timer), interval;
	struct a53_pmu *a53 = to_a53(event->pmu);
	enum a53_obstacle obstacle;
	bool wanted = false;

	raw_spin_lock(&a53->lock);
	obstacle = a53_check(a53);
	if (likely(a53_debug_safe(obstacle)))
		obstacle = a53_read_pc(a53, due);

	if (likely(!obstacle)) {
		wanted = a53_describe_pc(event, &sample);
	} else if (a53_is_down(obstacle)) {
		a53_report(a53, obstacle);
	} else {
		a53_lose_time(a53, obstacle, due - local64_read(&event->hw.period_left), due);
		extpmu_lose_samples(event, 1);
	}
	interval = dither(a53, sample.period);
	raw_spin_unlock(&a53->lock);

	if (wanted) {
		/* perf brings the rest of the group up to date, but not its leader. */
		if (event->attr.sample_type & PERF_SAMPLE_READ)
			pc_read(event);
		extpmu_output_sample(event, &sample);
	}
	if (event->hw.state & PERF_HES_STOPPED)
		return HRTIMER_NORESTART;

	forward_timer(timer, interval);
	local64_set(&event->hw.period_left, hrtimer_get_expires(timer) - due);
	return HRTIMER_RESTART;
}

static void pc_start(struct perf_event *event)
{
	take_elapsed(event, ktime_get_ns());
	if (is_sampling_event(event))
		start_timer(event, event->hw.sample_period);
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
	enum a53_obstacle obstacle;
	int err;

	hrtimer_setup(&event->hw.hrtimer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);

	mutex_lock(&a53->users_lock);
	err = a53_get(a53);
	if (!err && is_sampling_event(event)) {
		obstacle = a53_try_sampling(a53);
		if (obstacle) {
			a53_put(a53);
			err = a53_refuse(event, obstacle);
		}
	}
	mutex_unlock(&a53->users_lock);
	return err;
}

static int pc_open(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	struct hw_perf_event *hw = &event->hw;

	if (attr->exclude_user != attr->exclude_kernel &&
	    (attr->config1 || !READ_ONCE(to_a53(event->pmu)->linux_core.online)))
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "PC samples of firmware and guests do not tell EL0 from EL1; exclude both or neither");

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
