// SPDX-License-Identifier: GPL-2.0
/*
 * The period of a counter that samples at a frequency. perf would adjust it from the
 * owner's tick, which stops when idle.
 */

#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "frequency.h"

#define MEMORY_NS	NSEC_PER_SEC
/* Interrupts that keep coming sooner than this use up their share of the owner's time. */
#define MIN_SPACING_NS	(25 * NSEC_PER_USEC)
/* Rare events can come close together by chance, but not so many times running. */
#define HURRIED_SAMPLES	2

/* With attr.freq cleared, perf leaves these fields to us. */
#define hw_interval_ns(hw)	((hw)->event_base)
#define hw_recent_ns(hw)	((hw)->freq_time_stamp)
#define hw_recent_events(hw)	((hw)->freq_count_stamp)
#define hw_last_sample_ns(hw)	((hw)->config)
#define hw_least_period(hw)	((hw)->last_tag)
#define hw_hurried(hw)		((hw)->event_base_rdpmc)

void a53_frequency_open(struct perf_event *event)
{
	if (!event->attr.freq)
		return;
	hw_interval_ns(&event->hw) = NSEC_PER_SEC / event->attr.sample_freq ?: 1;
	event->attr.freq = 0;
	event->attr.sample_period = event->hw.sample_period;
}

/* Time in which the event was stopped would pass for time in which nothing happened. */
void a53_frequency_start(struct perf_event *event)
{
	hw_last_sample_ns(&event->hw) = ktime_get_ns();
}

/* A core that works in bursts has all its samples in those, at far above the mean frequency. */
static void allow_for_bursts(struct hw_perf_event *hw, u64 events, u64 elapsed)
{
	u64 spacing = min_t(u64, MIN_SPACING_NS, hw_interval_ns(hw));

	/* The period that this sets gives samples a margin above the limit. */
	if (elapsed >= spacing * 3 / 4) {
		hw_hurried(hw) = 0;
	} else if (++hw_hurried(hw) >= HURRIED_SAMPLES) {
		hw_least_period(hw) = max(hw_least_period(hw),
					  mul_u64_u64_div_u64(events, spacing, elapsed ?: 1));
		hw_hurried(hw) = 0;
	}
}

/**
 * a53_frequency_adjust() - choose the next period
 * @event: a counter whose period has just ended
 * @events: how many there have been since the last call
 * @missed: how many more periods ran out; becomes the number of samples that are lost
 *
 * A period that followed each phase of the program would charge one phase's events
 * to the next, so this aims at the frequency over the last second or two.
 *
 * Return: false if the event has a fixed period
 */
bool a53_frequency_adjust(struct perf_event *event, u64 events, u64 *missed)
{
	struct hw_perf_event *hw = &event->hw;
	u64 elapsed, period;

	if (!hw_interval_ns(hw))
		return false;

	elapsed = ktime_get_ns() - hw_last_sample_ns(hw);
	hw_last_sample_ns(hw) += elapsed;
	hw_recent_ns(hw) += elapsed;
	hw_recent_events(hw) += events;
	while (hw_recent_ns(hw) > 2 * MEMORY_NS) {
		hw_recent_ns(hw) /= 2;
		hw_recent_events(hw) /= 2;
		hw_least_period(hw) /= 2;
	}
	allow_for_bursts(hw, events, elapsed);

	period = mul_u64_u64_div_u64(hw_recent_events(hw), hw_interval_ns(hw),
				     hw_recent_ns(hw) ?: 1);
	hw->sample_period = max3(period, hw_least_period(hw), 1ULL);

	/* The first periods are guesses. Overrunning one that was too short loses nothing. */
	if (hw->last_period == 1)
		*missed = 0;
	*missed = min3(*missed, events / hw->sample_period, elapsed / MIN_SPACING_NS);
	return true;
}
