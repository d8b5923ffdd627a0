/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What x86 instructions add to their CPU's tally, besides TALLY_INSN. */
#ifndef EXTPMU_X86_TALLY_H
#define EXTPMU_X86_TALLY_H

#include "tally.h"

/* A near branch is of exactly one kind, so any choice of them can be added up. */
enum {
	TALLY_X86_CONDITIONAL_UNTAKEN = TALLY_TARGET_FIRST,
	TALLY_X86_CONDITIONAL_TAKEN,
	TALLY_X86_JUMP,
	TALLY_X86_INDIRECT_JUMP,
	TALLY_X86_CALL,
	TALLY_X86_INDIRECT_CALL,
	TALLY_X86_RETURN,
};

#endif
