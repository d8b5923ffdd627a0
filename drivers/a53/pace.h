/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_PACE_H
#define EXTPMU_A53_PACE_H

#include <linux/math64.h>
#include <linux/ktime.h>

#define A53_LONGEST_TURN_NS (4 * NSEC_PER_MSEC)

/**
 * struct a53_pace - how long the turns on the counters are
 * @turn_ns: their mean length while the core works
 * @next_ns: the mean length of the next one
 * @window_start_ns: when @turn_ns was last judged
 * @working_turns: the turns since then in which the core worked
 * @work: its cycles in those
 * @was_working: whether the last turn had enough work to be worth splitting
 */
struct a53_pace {
	u64 turn_ns, next_ns, window_start_ns, work;
	unsigned int working_turns;
	bool was_working;
};

void a53_pace_start(struct a53_pace *pace, u64 now);
void a53_pace_note_turn(struct a53_pace *pace, u64 work, u64 now);

/* The multiplier is that of Knuth's MMIX. prandom would be 2% of the cost of a sample. */
static inline u32 a53_random(u64 *seed)
{
	*seed = *seed * 6364136223846793005ULL + 1;
	return upper_32_bits(*seed);
}

/*
 * Return: anywhere from half the period to one and a half. That makes each tick's
 * phase uniform in a loop that runs at the same rate or at a multiple of it.
 */
static inline u64 a53_dither(u64 *seed, u64 period)
{
	period = min_t(u64, period, KTIME_MAX / 2);
	return period / 2 + mul_u64_u32_shr(period, a53_random(seed), 32);
}

#endif
