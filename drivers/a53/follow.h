/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_FOLLOW_H
#define EXTPMU_A53_FOLLOW_H

#include "pc.h"

/* How a PC sample differs from the one before. */
enum a53_step {
	/* Only in the low word of its address. */
	A53_STEP_NEAR,
	A53_STEP_FAR,
	A53_STEP_NO_PC,
};

enum a53_step a53_follow_task(struct a53_pc *pc, bool linux_runs_there);
enum a53_step a53_follow_far(struct a53_pc *pc, bool linux_runs_there, u32 word);
bool a53_still_sleeps(struct a53_pc *pc);

/**
 * a53_follow_pc() - take a sample, reading only the words that can have changed
 * @pc: a sample from a few microseconds ago, which becomes the new one
 * @linux_runs_there: as for a53_read_pc()
 * @just_after: that was too recent for Linux to have gone from one program to another
 *
 * The debug frame must be safe. The caller has to look for the software lock.
 *
 * Return: what has changed
 */
static __always_inline enum a53_step a53_follow_pc(struct a53_pc *pc, bool linux_runs_there,
						   bool just_after)
{
	bool new_page, has_high;
	u32 low, word;

	if (a53_has_pmpcsr(pc))
		return a53_read_pmpcsr(pc, linux_runs_there) ? A53_STEP_FAR : A53_STEP_NO_PC;

	low = a53_debug_read(pc->frames, EDPCSR_LO);
	if (unlikely(low == PCSR_NO_SAMPLE))
		return A53_STEP_NO_PC;
	new_page = (low ^ pc->low) >= SZ_4K;
	pc->low = low;

	if (new_page) {
		/* One access settles the address: EDVIDSR tells if the high word is still 0. */
		has_high = pc->edvidsr & EDVIDSR_HV;
		word = a53_debug_read(pc->frames, has_high ? EDPCSR_HI : EDVIDSR);
		/* A guest's kernel can have the same high word as Linux's. */
		if (word != (has_high ? pc->high : pc->edvidsr) ||
		    (has_high && linux_runs_there && !pc->in_linux))
			return a53_follow_far(pc, linux_runs_there, word);
	}
	if (!pc->in_linux || (just_after && (!new_page || (s32)pc->high >= 0)))
		return A53_STEP_NEAR;
	return a53_follow_task(pc, linux_runs_there);
}

#endif
