// SPDX-License-Identifier: GPL-2.0
/*
 * Following a PC that is sampled every few microseconds. Each bus access can take most of one,
 * so the words that go with the low one are read only when there is a sign of a change.
 */

#include "follow.h"

static void set_state(struct a53_pc *pc, u32 edvidsr, bool linux_runs_there)
{
	pc->edvidsr = edvidsr;
	pc->in_linux = linux_runs_there && (edvidsr & ~EDVIDSR_HV) == EDVIDSR_NS;
}

static void read_high(struct a53_pc *pc)
{
	pc->high = pc->edvidsr & EDVIDSR_HV ? a53_debug_read(pc->frames, EDPCSR_HI) : 0;
}

/* For a sample of Linux that may be of another task, whose address may then differ too. */
enum a53_step a53_follow_task(struct a53_pc *pc, bool linux_runs_there)
{
	u32 old = pc->contextidr;

	if (IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR))
		pc->contextidr = a53_debug_read(pc->frames, EDCIDSR);
	if (pc->contextidr == old)
		return A53_STEP_NEAR;

	set_state(pc, a53_debug_read(pc->frames, EDVIDSR), linux_runs_there);
	read_high(pc);
	return A53_STEP_FAR;
}

/* Reads the rest of a sample. @word is the one that a53_follow_pc() has read. */
enum a53_step a53_follow_far(struct a53_pc *pc, bool linux_runs_there, u32 word)
{
	if (pc->edvidsr & EDVIDSR_HV) {
		pc->high = word;
		set_state(pc, a53_debug_read(pc->frames, EDVIDSR), linux_runs_there);
	} else {
		set_state(pc, word, linux_runs_there);
		read_high(pc);
	}
	if (IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) && pc->in_linux)
		pc->contextidr = a53_debug_read(pc->frames, EDCIDSR);
	return A53_STEP_FAR;
}

/* Return: whether a core that hid its PC in its sleep has retired nothing since. */
bool a53_still_sleeps(struct a53_pc *pc)
{
	return pc->asleep && (a53_debug_read(pc->frames, EDSCR) & (EDSCR_PIPEADV | EDSCR_STATUS)) ==
			     EDSCR_STATUS_RUNNING;
}
