/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tally of Arm and Thumb code: each instruction and its address, but not
 * its kind. One whose condition fails retires too.
 */
#ifndef EXTPMU_A32_TALLY_H
#define EXTPMU_A32_TALLY_H

#include "tcg/tcg-op-common.h"
#include "tally.h"

struct a32_tally {
	TCGv_i64 pc;
	TCGOp *before_insn;
};

/* Call this before an instruction's code is generated. */
static inline struct a32_tally a32_tally_begin(TCGv_i32 pc)
{
	struct a32_tally tally = { .pc = tcg_temp_new_i64() };

	tcg_gen_extu_i32_i64(tally.pc, pc);
	tally.before_insn = tcg_last_op();
	return tally;
}

/*
 * And this after. The count follows the code, so that a fault leaves the
 * instruction uncounted, unless that code may leave the block.
 */
static inline void a32_tally_end(struct a32_tally tally, bool may_leave)
{
	if (may_leave)
		tcg_ctx->emit_before_op = QTAILQ_NEXT(tally.before_insn, link);
	tally_gen_retire(0, tally.pc);
	tcg_ctx->emit_before_op = NULL;
}

#endif
