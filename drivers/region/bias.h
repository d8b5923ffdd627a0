/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of bias.c that each trigger runs for every event, and that are therefore inline. */
#ifndef EXTPMU_REGION_BIAS_H
#define EXTPMU_REGION_BIAS_H

#include <linux/ptrace.h>

#include "region.h"

/* The thread has met a uprobe at @pc. The rest is as for region_note_trap(). */
static __always_inline void region_bias_note(struct region_bias *bias, unsigned long pc,
					     const void *probe, unsigned int simulated)
{
	if (!bias->counts || (bias->pc == pc && bias->probe != probe))
		return;
	bias->amount += bias->is_pending;
	bias->is_pending = simulated & bias->counts;
	bias->pc = pc;
	bias->probe = probe;
}

/* Return: what to add to a reading at @regs, or just after the return instruction there. */
static __always_inline s64 region_bias_at(const struct region_bias *bias, struct pt_regs *regs,
					  bool after_return)
{
	bool is_past = bias->pc != instruction_pointer(regs);

	return bias->amount + (is_past && bias->is_pending) + (after_return && bias->counts);
}

#endif
