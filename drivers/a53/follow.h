/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_FOLLOW_H
#define EXTPMU_A53_FOLLOW_H

#include "linux-core.h"
#include "pc.h"

/* Linux needs longer than this to go from one program, through the kernel, to another. */
#define A53_TASK_SWITCH_NS 1600

/* How a PC sample differs from the one before. */
enum a53_step {
	/* Only in the low word of its address. */
	A53_STEP_NEAR,
	/* It undoes the last far step, as when a task of Linux returns from the kernel. */
	A53_STEP_BACK,
	A53_STEP_FAR,
	A53_STEP_NO_PC,
};

/**
 * struct a53_trail - a PC that is sampled every few microseconds
 * @pc: the last sample
 * @core: whether Linux runs there
 * @high_before: if the last far step changed only the high word of a task of Linux, the old one.
 *	Otherwise 0.
 */
struct a53_trail {
	struct a53_pc pc;
	const struct a53_linux_core *core;
	u32 high_before;
};

enum a53_step a53_follow_pmpcsr(struct a53_trail *trail);
enum a53_step a53_follow_new_task(struct a53_trail *trail, u32 contextidr);
enum a53_step a53_follow_far(struct a53_trail *trail, u32 word);
bool a53_still_sleeps(struct a53_pc *pc);

/* For a sample of Linux that may be of another task, whose address may then differ too. */
static __always_inline enum a53_step a53_follow_task(struct a53_trail *trail)
{
	u32 contextidr;

	if (!IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR))
		return A53_STEP_NEAR;
	contextidr = a53_debug_read(trail->pc.frames, EDCIDSR);
	if (likely(contextidr == trail->pc.contextidr))
		return A53_STEP_NEAR;
	return a53_follow_new_task(trail, contextidr);
}

/**
 * a53_follow_edpcsr() - take a sample, reading only the words that can have changed
 * @trail: gets the new sample
 * @interval_ns: the time since the last one
 *
 * The debug frame must be safe. The caller has to look for the software lock.
 *
 * Return: what has changed
 */
static __always_inline enum a53_step a53_follow_edpcsr(struct a53_trail *trail, u64 interval_ns)
{
	struct a53_pc *pc = &trail->pc;
	u32 low = a53_debug_read(pc->frames, EDPCSR_LO), old = pc->low, word;

	if (unlikely(low == PCSR_NO_SAMPLE))
		return A53_STEP_NO_PC;
	pc->low = low;

	if ((low ^ old) >= SZ_4K) {
		/* One access settles the address: EDVIDSR tells if the high word is still 0. */
		if (!(pc->edvidsr & EDVIDSR_HV)) {
			word = a53_debug_read(pc->frames, EDVIDSR);
			if (word != pc->edvidsr)
				return a53_follow_far(trail, word);
		} else {
			word = a53_debug_read(pc->frames, EDPCSR_HI);
			/* A guest's kernel can have the same high word as Linux's. */
			if (word != pc->high || (!pc->in_linux && READ_ONCE(trail->core->online)))
				return a53_follow_far(trail, word);
			if (pc->in_linux && (s32)word < 0)
				return a53_follow_task(trail);
		}
	}
	if (unlikely(interval_ns > A53_TASK_SWITCH_NS) && pc->in_linux)
		return a53_follow_task(trail);
	return A53_STEP_NEAR;
}

#endif
