// SPDX-License-Identifier: GPL-2.0
/*
 * Following a PC that is sampled every few microseconds. Each bus access can take most of one,
 * so the words that go with the low one are read only when there is a sign of a change.
 */

#include "follow.h"

static void set_state(struct a53_trail *trail, u32 edvidsr)
{
	trail->pc.edvidsr = edvidsr;
	trail->pc.in_linux = READ_ONCE(trail->core->online) &&
			     (edvidsr & ~EDVIDSR_HV) == EDVIDSR_NS;
}

static void read_high(struct a53_pc *pc)
{
	pc->high = pc->edvidsr & EDVIDSR_HV ? a53_debug_read(pc->frames, EDPCSR_HI) : 0;
}

enum a53_step a53_follow_new_task(struct a53_trail *trail, u32 contextidr)
{
	struct a53_pc *pc = &trail->pc;

	pc->contextidr = contextidr;
	set_state(trail, a53_debug_read(pc->frames, EDVIDSR));
	read_high(pc);
	trail->high_before = 0;
	return A53_STEP_FAR;
}

/* For a sample of Linux at another high word. Nothing else runs where this task has been. */
static enum a53_step follow_linux(struct a53_trail *trail, u32 high)
{
	struct a53_pc *pc = &trail->pc;
	u32 contextidr = a53_debug_read(pc->frames, EDCIDSR);
	bool is_same_task = contextidr == pc->contextidr, is_back = high == trail->high_before;

	trail->high_before = pc->high;
	pc->high = high;
	if (is_same_task && is_back && high)
		return A53_STEP_BACK;

	pc->contextidr = contextidr;
	set_state(trail, a53_debug_read(pc->frames, EDVIDSR));
	if (!is_same_task || !pc->in_linux || !high)
		trail->high_before = 0;
	return A53_STEP_FAR;
}

/* Reads the rest of a sample. @word is the one that a53_follow_edpcsr() has read. */
enum a53_step a53_follow_far(struct a53_trail *trail, u32 word)
{
	struct a53_pc *pc = &trail->pc;

	if (IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) && pc->in_linux && pc->edvidsr & EDVIDSR_HV)
		return follow_linux(trail, word);

	if (pc->edvidsr & EDVIDSR_HV) {
		pc->high = word;
		set_state(trail, a53_debug_read(pc->frames, EDVIDSR));
	} else {
		set_state(trail, word);
		read_high(pc);
	}
	if (IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) && pc->in_linux)
		pc->contextidr = a53_debug_read(pc->frames, EDCIDSR);
	trail->high_before = 0;
	return A53_STEP_FAR;
}

/* As a53_follow_edpcsr(). Here the state comes with the high word, so every word is read. */
enum a53_step a53_follow_pmpcsr(struct a53_trail *trail)
{
	struct a53_pc *pc = &trail->pc, old = *pc;

	if (!a53_read_pmpcsr(pc, READ_ONCE(trail->core->online)))
		return A53_STEP_NO_PC;
	return pc->high == old.high && pc->edvidsr == old.edvidsr && pc->at_el0 == old.at_el0 &&
	       pc->in_linux == old.in_linux && pc->contextidr == old.contextidr ?
	       A53_STEP_NEAR : A53_STEP_FAR;
}

/* Return: whether a core that hid its PC in its sleep has retired nothing since. */
bool a53_still_sleeps(struct a53_pc *pc)
{
	return pc->asleep && (a53_debug_read(pc->frames, EDSCR) & (EDSCR_PIPEADV | EDSCR_STATUS)) ==
			     EDSCR_STATUS_RUNNING;
}
