/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each SH-4 instruction adds to its CPU's tally. */
#ifndef EXTPMU_SH4_TALLY_H
#define EXTPMU_SH4_TALLY_H

#include "sh4-hooks.h"
#include "tally.h"

/*
 * An instruction is counted after its code, so that a fault leaves it uncounted,
 * unless that code leaves the block. A fault in a delay slot repeats the branch
 * too, so its kinds wait in @delayed_kinds until the slot or the block ends.
 *
 * The translator adds TALLY_BRANCH_TAKEN on a conditional branch's taken path.
 */
void sh4_tally_gen_before(uint16_t insn);
void sh4_tally_gen_after(uint16_t insn, unsigned int *delayed_kinds);

#endif
