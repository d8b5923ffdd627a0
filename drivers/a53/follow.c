// SPDX-License-Identifier: GPL-2.0
/*
 * Following a PC that is sampled every few microseconds. Each bus access can take most of one,
 * so the words that go with the low one are read only when there is a sign of a change.
 */

#include "follow.h"

static bool is_linux(u32 edvidsr, bool linux_runs_there)
{
	return linux_runs_there && (edvidsr & ~EDVIDSR_HV) == EDVIDSR_NS;
}

static void read_state_and_high(struct a53_pc *pc)
{
	pc->edvidsr = a53_debug_read(pc->frames, EDVIDSR);
	pc->high = pc->edvidsr & EDVIDSR_HV ? a53_debug_read(pc->frames, EDPCSR_HI) : 0;
}

/* One access settles the address: EDVIDSR tells whether a high word of 0 is still right. */
static void follow_to_new_page(struct a53_pc *pc, bool linux_runs_there)
{
	u32 old_high = pc->high;

	if (!old_high) {
		read_state_and_high(pc);
		return;
	}
	pc->high = a53_debug_read(pc->frames, EDPCSR_HI);
	/* A guest's kernel can have the same high word as Linux's. */
	if (pc->high != old_high || (linux_runs_there && !pc->in_linux))
		pc->edvidsr = a53_debug_read(pc->frames, EDVIDSR);
}

static bool in_program(const struct a53_pc *pc)
{
	return pc->in_linux && (s32)pc->high >= 0;
}

/* The slow half of a53_follow_pc(). */
enum a53_step a53_follow_context(struct a53_pc *pc, bool linux_runs_there, bool new_page,
				 bool just_after)
{
	u32 high = pc->high, edvidsr = pc->edvidsr, contextidr = pc->contextidr;
	bool was_in_program = in_program(pc);

	if (new_page)
		follow_to_new_page(pc, linux_runs_there);
	pc->in_linux = is_linux(pc->edvidsr, linux_runs_there);

	if (IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) && pc->in_linux &&
	    !(just_after && was_in_program && in_program(pc))) {
		pc->contextidr = a53_debug_read(pc->frames, EDCIDSR);
		if (pc->contextidr != contextidr) {
			read_state_and_high(pc);
			pc->in_linux = is_linux(pc->edvidsr, linux_runs_there);
		}
	}
	return pc->high == high && pc->edvidsr == edvidsr && pc->contextidr == contextidr ?
	       A53_STEP_NEAR : A53_STEP_FAR;
}

/* Return: whether a core that hid its PC in its sleep has retired nothing since. */
bool a53_still_sleeps(struct a53_pc *pc)
{
	return pc->asleep && (a53_debug_read(pc->frames, EDSCR) & (EDSCR_PIPEADV | EDSCR_STATUS)) ==
			     EDSCR_STATUS_RUNNING;
}
