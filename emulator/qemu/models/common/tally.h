/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counting mechanism that every target shares. */
#ifndef EXTPMU_TALLY_H
#define EXTPMU_TALLY_H

#include "hw/core/cpu.h"
#include "tcg/tcg.h"

/* For a target's translator. @kinds is a mask of enum tally_kind. */
void tally_gen_block_start(void);
void tally_gen_count(unsigned int kinds);
void tally_gen_retire(unsigned int kinds, TCGv_i64 pc);

/*
 * Under -icount nobody else runs during a block, so a row of instructions can be counted at
 * once. This returns false otherwise. What is owed must be settled, or another instruction
 * retired, before any that can fault and before the block ends. @pc is the last one's address.
 */
bool tally_gen_retire_later(unsigned int kinds);
bool tally_is_owed(void);
void tally_gen_settle(TCGv_i64 pc);

/*
 * For a counter model: call the CPU's alarm once, with the BQL held, soon
 * after any count reaches its limit. UINT64_MAX means no limit.
 */
void tally_set_limits(CPUState *cpu, const uint64_t limit[TALLY_KINDS]);

#endif
