/* SPDX-License-Identifier: GPL-2.0 */
/* When a reader that polls takes its next sample. */
#ifndef EXTPMU_A53_CADENCE_H
#define EXTPMU_A53_CADENCE_H

#include <linux/minmax.h>

#include "pace.h"

/* The period is judged again after so many samples. */
#define A53_CADENCE_SAMPLES 32

/**
 * struct a53_cadence - random intervals, whose mean is as near to the wanted one as can be
 * @due_ns: when the next sample is due
 * @last_ns: when the last one was taken
 * @seed: of the intervals
 * @gap_ns: a longer interval is a gap
 * @least_ns: the shortest interval
 * @spread_ns: how much longer one can be
 * @wanted_ns: the period that was asked for
 * @period_ns: the one in use
 * @costs_ns: the time that the samples took since @period_ns was judged
 * @costs_left: how many more are to come
 */
struct a53_cadence {
	u64 due_ns, last_ns, seed, gap_ns, least_ns, spread_ns;
	u32 wanted_ns, period_ns, costs_ns, costs_left;
};

/*
 * Intervals range from half a period to one and a half, unless a sample takes longer than the
 * shortest. Even then some time is left to wait at random, so that no loop can keep step.
 */
static inline void a53_cadence_fit(struct a53_cadence *cadence, u32 cost_ns)
{
	u32 wait_ns = clamp(cost_ns, cadence->wanted_ns, 2 * cadence->wanted_ns) / 8;

	cadence->period_ns = max(cadence->wanted_ns, cost_ns + wait_ns);
	cadence->gap_ns = 3ULL * cadence->period_ns;
	cadence->least_ns = max(cadence->wanted_ns / 2, cost_ns);
	cadence->spread_ns = 2 * (cadence->period_ns - cadence->least_ns);
	cadence->costs_ns = 0;
	cadence->costs_left = A53_CADENCE_SAMPLES;
}

/* Call it when the reader is ready for the next sample. Return: whether it set a new period. */
static inline bool a53_cadence_note_ready(struct a53_cadence *cadence, u64 now)
{
	/* The limit keeps most of an interrupt's time out. */
	cadence->costs_ns += min(now - cadence->last_ns, cadence->gap_ns);
	if (likely(--cadence->costs_left))
		return false;
	a53_cadence_fit(cadence, cadence->costs_ns / A53_CADENCE_SAMPLES);
	return true;
}

/* An interval of up to three periods is made up for, by taking the next samples sooner. */
static inline bool a53_cadence_has_gap(const struct a53_cadence *cadence, u64 now)
{
	return now > min(cadence->last_ns, cadence->due_ns + cadence->period_ns) + cadence->gap_ns;
}

/* Return: how many samples are given up. */
static inline u64 a53_cadence_skip_gap(struct a53_cadence *cadence, u64 now)
{
	u64 missed = (now - min(now, cadence->due_ns)) / cadence->period_ns;

	cadence->due_ns += missed * cadence->period_ns;
	return missed;
}

static inline void a53_cadence_advance(struct a53_cadence *cadence, u64 now)
{
	cadence->last_ns = now;
	cadence->due_ns += cadence->least_ns +
			   upper_32_bits(cadence->spread_ns * a53_random(&cadence->seed));
}

static inline void a53_cadence_start(struct a53_cadence *cadence, u64 now)
{
	cadence->due_ns = now;
	a53_cadence_advance(cadence, now);
}

#endif
