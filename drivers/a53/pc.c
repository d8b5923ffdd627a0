// SPDX-License-Identifier: GPL-2.0
/* Reading one PC sample. Reading its low word latches the other words. */

#include <linux/sizes.h>

#include "pc.h"

static u32 read_word(struct a53_pc *pc, unsigned int reg)
{
	return readl_relaxed(pc->frames->base[pc->frame] + reg);
}

static noinline enum a53_obstacle why_no_sample(struct a53_pc *pc)
{
	struct a53_frames *frames = pc->frames;
	u32 auth = a53_debug_read(frames, CS_AUTHSTATUS);
	bool awake;

	if (!(auth & CS_AUTHSTATUS_NSNID))
		return A53_SAMPLING_DISABLED;

	/* Sleep may hide the PC too, and the core may have woken since. */
	awake = a53_is_awake(frames);
	if (awake && !(auth & CS_AUTHSTATUS_SNID) &&
	    read_word(pc, EDPCSR_LO) == EDPCSR_NO_SAMPLE && a53_is_awake(frames))
		return A53_SAMPLING_PROHIBITED;

	pc->asleep = !awake &&
		     (a53_debug_read(frames, EDSCR) & EDSCR_STATUS) == EDSCR_STATUS_RUNNING;
	return A53_NO_PC;
}

/* Return: false if the core gave no sample. */
static __always_inline bool read_words(struct a53_pc *pc, bool linux_runs_there)
{
	u32 low = read_word(pc, EDPCSR_LO), edvidsr, contextidr = 0;

	if (low == EDPCSR_NO_SAMPLE)
		return false;

	edvidsr = read_word(pc, EDVIDSR);
	pc->in_linux = linux_runs_there && (edvidsr & ~EDVIDSR_HV) == EDVIDSR_NS;
	if (IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) && pc->in_linux)
		contextidr = a53_read_contextidr(pc);

	/* To save a bus access: a task that is still in the same page keeps its high word. */
	if (!pc->in_linux || edvidsr != pc->edvidsr || contextidr != pc->contextidr ||
	    (low ^ pc->low) >= SZ_4K)
		pc->high = edvidsr & EDVIDSR_HV ? read_word(pc, EDPCSR_HI) : 0;

	pc->low = low;
	pc->edvidsr = edvidsr;
	pc->contextidr = contextidr;
	return true;
}

static noinline bool unlock_and_reread(struct a53_pc *pc, bool linux_runs_there)
{
	a53_unlock(pc->frames, pc->frame);
	/* No sample of Linux has this value, so the stale high word is read again. */
	pc->edvidsr = 0;
	return read_words(pc, linux_runs_there);
}

/* Takes a new sample. The debug frame must be safe. */
enum a53_obstacle a53_read_pc(struct a53_pc *pc, bool linux_runs_there)
{
	pc->asleep = false;
	if (!read_words(pc, linux_runs_there))
		return why_no_sample(pc);

	/* Under the software lock, all but the low word go stale in silence. */
	if (unlikely(read_word(pc, CS_LSR) & CS_LSR_LOCKED) &&
	    !unlock_and_reread(pc, linux_runs_there))
		return why_no_sample(pc);
	return A53_NO_OBSTACLE;
}
