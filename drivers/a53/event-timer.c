// SPDX-License-Identifier: GPL-2.0
/* What a timer can sample through the debug frame: a53_pc and a53_busy_time. */

#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "event-timer.h"
#include "sample.h"

#define MAX_REST_NS		(100 * NSEC_PER_USEC)
#define BUSY_PERIOD_NS		(250 * NSEC_PER_USEC)
/* No look is due later than one and a half periods, so more than this is a stall. */
#define MAX_BUSY_GAP_NS		(2 * BUSY_PERIOD_NS)

/* With attr.freq cleared, perf leaves these fields to us. */
#define hw_due_ns(hw)		((hw)->freq_time_stamp)
#define hw_interval_ns(hw)	((hw)->freq_count_stamp)
#define hw_running_mark_ns(hw)	((hw)->freq_time_stamp)
#define hw_missed_ns(hw)	((hw)->freq_count_stamp)

/* Return: the time since the last call, or since the event started. */
static u64 take_elapsed(struct perf_event *event, u64 now)
{
	return now - local64_xchg(&event->hw.prev_count, now);
}

/* A timer is bound to its CPU. One that expires during the move runs late, like any other. */
static void move_timer(struct perf_event *event, bool arrived)
{
	if (!arrived)
		hrtimer_try_to_cancel(&event->hw.hrtimer);
	else if (!(event->hw.state & PERF_HES_STOPPED))
		hrtimer_start_expires(&event->hw.hrtimer, HRTIMER_MODE_ABS_PINNED_HARD);
}

void a53_pc_read(struct perf_event *event)
{
	local64_add(take_elapsed(event, ktime_get_ns()), &event->count);
}

/* Skips the whole periods by which the next sample is overdue at @now, and counts them as lost. */
static noinline void skip_missed_samples(struct perf_event *event, u64 now)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct hw_perf_event *hw = &event->hw;
	u64 due = hw_due_ns(hw), missed = (now - due) / hw->sample_period;

	hw_due_ns(hw) += missed * hw->sample_period;
	raw_spin_lock(&a53->frames.lock);
	if (missed && !a53_is_down(a53->frames.state)) {
		extpmu_lose_samples(event, missed);
		a53_lose_to_stall(&a53->loss, due, min(hw_due_ns(hw), ktime_get_ns()));
	}
	raw_spin_unlock(&a53->frames.lock);
}

/*
 * Keeps the rate: a late tick does not move the later ones. But it must leave the
 * owner a rest about as long as it took.
 */
static __always_inline void forward_timer(struct perf_event *event, u64 interval)
{
	struct hw_perf_event *hw = &event->hw;
	u64 now = ktime_get_ns(), taken = now - hrtimer_get_expires(&hw->hrtimer);
	u64 earliest = now + min_t(u64, taken, min_t(u64, MAX_REST_NS, hw->sample_period));

	hw_interval_ns(hw) = interval;
	hw_due_ns(hw) += interval;
	if (unlikely(earliest > hw_due_ns(hw) + hw->sample_period))
		skip_missed_samples(event, earliest);
	hrtimer_set_expires(&hw->hrtimer, max(hw_due_ns(hw), earliest));
}

/* Ends a tick that is not pc_tick(). The next one comes after @interval. */
enum hrtimer_restart a53_pc_forward(struct perf_event *event, u64 interval)
{
	if (event->hw.state & PERF_HES_STOPPED)
		return HRTIMER_NORESTART;
	forward_timer(event, interval);
	return HRTIMER_RESTART;
}

/* For the sample that is due now. Hold the frames' lock. */
void a53_pc_lose_sample(struct perf_event *event, enum a53_obstacle obstacle)
{
	struct a53_loss *loss = &to_a53(event->pmu)->loss;
	struct hw_perf_event *hw = &event->hw;

	if (a53_is_down(obstacle)) {
		a53_report(loss, obstacle);
	} else {
		a53_lose_time(loss, obstacle, hw_due_ns(hw) - hw_interval_ns(hw), hw_due_ns(hw));
		extpmu_lose_samples(event, 1);
	}
}

/* Return: whether there is a sample all the same. */
static noinline bool handle_obstacle(struct perf_event *event, enum a53_obstacle obstacle,
				     struct extpmu_sample *sample)
{
	if (a53_was_asleep(to_a53(event->pmu), obstacle))
		return a53_build_sleep_sample(event, sample);
	a53_pc_lose_sample(event, obstacle);
	return false;
}

static noinline void add_sleep_reading(struct a53_pmu *a53, struct extpmu_sample *sample,
				       struct a53_reads *reads, struct a53_glance before)
{
	if (!READ_ONCE(a53->linux_core.online))
		a53_add_reading(a53, sample, a53_take_reading(reads, before, NULL, false));
}

/* This may be the only sample that was to give its task's name. */
static void output_with_record(struct perf_event *event, const struct extpmu_sample *sample)
{
	u64 lost = extpmu_lost_samples(event);

	extpmu_output_sample(event, sample);
	if (extpmu_lost_samples(event) != lost)
		a53_repeat_names(to_a53(event->pmu), a53_reads_of(event));
}

/* Inlined twice, so that an event without reads pays nothing for them. */
static __always_inline enum hrtimer_restart sample_pc(struct hrtimer *timer, bool with_reads)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);
	struct a53_reads *reads = with_reads ? a53_reads_of(event) : NULL;
	struct extpmu_sample sample = { .period = event->hw.sample_period };
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct a53_glance before = {};
	enum a53_obstacle obstacle;
	u64 interval;
	bool wanted;

	raw_spin_lock(&a53->frames.lock);
	obstacle = a53_check(&a53->frames);
	if (likely(a53_debug_safe(obstacle))) {
		if (with_reads)
			before = a53_glance(reads);
		obstacle = a53_look(a53);
	}

	if (likely(!obstacle))
		wanted = a53_build_sample(event, &sample);
	else
		wanted = handle_obstacle(event, obstacle, &sample);
	if (with_reads && wanted) {
		if (unlikely(obstacle))
			add_sleep_reading(a53, &sample, reads, before);
		else if (likely(!a53->pc.in_linux))
			a53_add_reading(a53, &sample,
					a53_take_reading(reads, before, &a53->pc, false));
	}
	interval = a53_dither(&a53->dither_seed, sample.period);
	raw_spin_unlock(&a53->frames.lock);

	if (wanted) {
		/* perf brings the rest of the group up to date, but not its leader. */
		if (event->attr.sample_type & PERF_SAMPLE_READ)
			a53_pc_read(event);
		if (with_reads && sample.raw)
			output_with_record(event, &sample);
		else
			extpmu_output_sample(event, &sample);
	}
	if (event->hw.state & PERF_HES_STOPPED)
		return HRTIMER_NORESTART;

	forward_timer(event, interval);
	return HRTIMER_RESTART;
}

static enum hrtimer_restart pc_tick(struct hrtimer *timer)
{
	return sample_pc(timer, false);
}

static enum hrtimer_restart pc_tick_with_reads(struct hrtimer *timer)
{
	return sample_pc(timer, true);
}

static u64 dither(struct a53_pmu *a53, u64 period)
{
	raw_spin_lock(&a53->frames.lock);
	period = a53_dither(&a53->dither_seed, period);
	raw_spin_unlock(&a53->frames.lock);
	return period;
}

/* An event that was stopped takes up its period where it left off. A new period clears that. */
void a53_pc_start(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	u64 now = ktime_get_ns();

	take_elapsed(event, now);
	if (!is_sampling_event(event))
		return;

	hw_interval_ns(hw) = local64_read(&hw->period_left) ?:
			     dither(to_a53(event->pmu), hw->sample_period);
	hw_due_ns(hw) = now + hw_interval_ns(hw);
	hrtimer_start(&hw->hrtimer, hw_due_ns(hw), HRTIMER_MODE_ABS_PINNED_HARD);
}

void a53_pc_stop(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	u64 now = ktime_get_ns();

	a53_pc_read(event);
	if (!is_sampling_event(event))
		return;

	/* If the handler is running, it is our caller, and sees that we stopped. */
	hrtimer_try_to_cancel(&hw->hrtimer);
	if (now > hw_due_ns(hw))
		skip_missed_samples(event, now);
	local64_set(&hw->period_left, max_t(s64, hw_due_ns(hw) - now, 1));
}

void a53_pc_move(struct perf_event *event, bool arrived)
{
	if (is_sampling_event(event))
		move_timer(event, arrived);
}

void a53_timer_event_close(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);

	mutex_lock(&a53->users_lock);
	a53_put(a53);
	a53_put_reads(a53, a53_reads_id(event));
	mutex_unlock(&a53->users_lock);
}

static int get_core(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	enum a53_obstacle obstacle;
	int err = a53_get(a53);

	if (err || !is_sampling_event(event))
		return err;

	obstacle = a53_try_sampling(a53);
	if (!obstacle)
		return 0;
	a53_put(a53);
	return a53_refuse(event, obstacle);
}

void a53_set_tick(struct perf_event *event, enum hrtimer_restart (*tick)(struct hrtimer *))
{
	hrtimer_setup(&event->hw.hrtimer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
}

static int timer_event_open(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	int err;

	mutex_lock(&a53->users_lock);
	err = a53_get_reads(event);
	if (!err) {
		err = get_core(event);
		if (err)
			a53_put_reads(a53, a53_reads_id(event));
	}
	mutex_unlock(&a53->users_lock);
	return err;
}

/* Undo it with a53_timer_event_close(). */
int a53_pc_open(struct perf_event *event, unsigned int min_period_ns)
{
	struct perf_event_attr *attr = &event->attr;
	struct hw_perf_event *hw = &event->hw;

	if (attr->exclude_user != attr->exclude_kernel && !a53_tells_el0(&to_a53(event->pmu)->pc) &&
	    (a53_filters_by_vmid(event) || !READ_ONCE(to_a53(event->pmu)->linux_core.online)))
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "PC samples of firmware and guests do not tell EL0 from EL1; exclude both or neither");

	if (is_sampling_event(event)) {
		/* A frequency is a fixed period here, as for perf's own clock events. */
		if (attr->freq) {
			attr->sample_period = NSEC_PER_SEC / attr->sample_freq;
			attr->freq = 0;
		}
		if (attr->sample_period < min_period_ns)
			return extpmu_refuse(event, -EINVAL,
					     "the period of %s_pc is in ns, and must be at least %u (%ld Hz); extpmu record samples at up to 1 MHz",
					     to_a53(event->pmu)->type->prefix, min_period_ns,
					     NSEC_PER_SEC / min_period_ns);
		hw->sample_period = attr->sample_period;
		hw->last_period = attr->sample_period;
		local64_set(&hw->period_left, 0);
	}
	return timer_event_open(event);
}

static int pc_open(struct perf_event *event)
{
	a53_set_tick(event, a53_reads_id(event) ? pc_tick_with_reads : pc_tick);
	return a53_pc_open(event, EXTPMU_A53_TIMER_PERIOD);
}

const struct extpmu_event_ops a53_pc_ops = {
	.open = pc_open,
	.close = a53_timer_event_close,
	.start = a53_pc_start,
	.stop = a53_pc_stop,
	.read = a53_pc_read,
	.move = a53_pc_move,
	.min_period = EXTPMU_A53_TIMER_PERIOD,
	.runs_in_transit = true,
};

/* Credits the time since the last look, if the core is awake now. */
static void look_if_busy(struct perf_event *event)
{
	u64 now = ktime_get_ns(), elapsed = take_elapsed(event, now), missed = 0;
	struct a53_pmu *a53 = to_a53(event->pmu);
	enum a53_obstacle state;

	raw_spin_lock(&a53->frames.lock);
	state = a53_check(&a53->frames);
	if (a53_is_down(state)) {
		a53_report(&a53->loss, state);
	} else if (!a53_debug_safe(state)) {
		missed = elapsed;
		a53_lose_time(&a53->loss, state, now - elapsed, now);
	} else {
		/* One look cannot stand for the whole of a stall. */
		if (elapsed > max_t(u64, MAX_BUSY_GAP_NS, 2ULL * hrtimer_resolution)) {
			missed = elapsed - BUSY_PERIOD_NS;
			a53_lose_to_stall(&a53->loss, now - missed, now);
		}
		if (a53_is_awake(&a53->frames))
			local64_add(elapsed - missed, &event->count);
	}
	raw_spin_unlock(&a53->frames.lock);
	hw_missed_ns(&event->hw) += missed;
}

static void busy_read(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	u64 span = extpmu_time_since(event, &hw_running_mark_ns(hw));

	look_if_busy(event);
	if (span && hw_missed_ns(hw)) {
		extpmu_take_back_time(event, &hw_running_mark_ns(hw), min(span, hw_missed_ns(hw)));
		hw_missed_ns(hw) = 0;
	}
}

static void await_next_look(struct perf_event *event)
{
	hrtimer_start(&event->hw.hrtimer,
		      ktime_add_ns(ktime_get(), dither(to_a53(event->pmu), BUSY_PERIOD_NS)),
		      HRTIMER_MODE_ABS_PINNED_HARD);
}

static enum hrtimer_restart busy_tick(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);

	look_if_busy(event);
	await_next_look(event);
	return HRTIMER_NORESTART;
}

static void busy_start(struct perf_event *event)
{
	take_elapsed(event, ktime_get_ns());
	await_next_look(event);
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
				     "%s_busy_time cannot tell exception levels apart; drop the exclude bits",
				     to_a53(event->pmu)->type->prefix);
	a53_set_tick(event, busy_tick);
	return timer_event_open(event);
}

const struct extpmu_event_ops a53_busy_time_ops = {
	.open = busy_open,
	.close = a53_timer_event_close,
	.start = busy_start,
	.stop = busy_stop,
	.read = busy_read,
	.move = move_timer,
	.runs_in_transit = true,
};
