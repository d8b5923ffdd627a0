// SPDX-License-Identifier: GPL-2.0-or-later
/* The sequencer: one instruction, the loops around it, and how a program ends. */

#include "qemu/osdep.h"
#include "mvp.h"

FIELD(CFG2, ALUOP, 20, 9)
FIELD(CFG2, ENDPROG, 31, 1)

#define LOOP_BEGINS(loop)	BIT(2 * (loop))
#define LOOP_ENDS(loop)		BIT(2 * (loop) + 1)

static void end_program(struct mvp *mvp)
{
	mvp_time_end(mvp);
	mvp->slice.ends = true;
}

void mvp_fault(struct mvp *mvp, enum mvp_flag flag, uint32_t details)
{
	mvp->slice.flags |= flag;
	mvp->regs[R_FAULTSTATUS] = mvp->regs[R_PROGRAMSTATE] | details;
	if (flag == FLAG_LOOPFAULT && FIELD_EX32(mvp->regs[R_CFG], CFG, LOOPERRHALTDIS))
		return;
	if (mvp->switches & MVP_FAULT_SETS_PROGDONE)
		mvp->slice.flags |= FLAG_PROGDONE;
	end_program(mvp);
}

static void begin_loops(struct mvp *mvp, uint32_t marks)
{
	for (unsigned int loop = 0; loop < MVP_LOOPS; loop++) {
		uint32_t *state = &mvp->regs[R_LOOPSTATE + loop];

		if (marks & LOOP_BEGINS(loop) && !FIELD_EX32(*state, LOOPSTATE, ACTIVE))
			*state = R_LOOPSTATE_ACTIVE_MASK |
				 mvp->regs[R_PROGRAMSTATE] << R_LOOPSTATE_PCBEGIN_SHIFT;
	}
}

static void leave_loop(struct mvp *mvp, unsigned int loop)
{
	uint32_t steps = mvp->regs[R_LOOP + 2 * loop], resets = mvp->regs[R_LOOP + 2 * loop + 1];

	mvp->regs[R_LOOPSTATE + loop] = 0;
	for (unsigned int array = 0; array < MVP_ARRAYS; array++)
		mvp_move_indices(mvp, array, extract32(steps, 12 + 4 * array, MVP_DIMS),
				 extract32(resets, 12 + 4 * array, MVP_DIMS));
	mvp->slice.flags |= FLAG_LOOP0DONE << loop;
}

/* Return: false after a jump or a halting fault. */
static bool end_loops(struct mvp *mvp, uint32_t marks)
{
	for (int loop = MVP_LOOPS - 1; loop >= 0 && !mvp->slice.ends; loop--) {
		uint32_t *state = &mvp->regs[R_LOOPSTATE + loop];

		if (!(marks & LOOP_ENDS(loop)))
			continue;
		if (!FIELD_EX32(*state, LOOPSTATE, ACTIVE)) {
			mvp_fault(mvp, FLAG_LOOPFAULT, loop << R_FAULTSTATUS_LOOP_SHIFT);
			continue;
		}
		if (FIELD_EX32(*state, LOOPSTATE, CNT) <
		    extract32(mvp->regs[R_LOOP + 2 * loop], 0, 10)) {
			++*state;
			mvp->regs[R_PROGRAMSTATE] = FIELD_EX32(*state, LOOPSTATE, PCBEGIN);
			return false;
		}
		leave_loop(mvp, loop);
	}
	return !mvp->slice.ends;
}

/* Executes one instruction, and adds what it did to the slice. */
void mvp_step(struct mvp *mvp)
{
	uint32_t *pc = &mvp->regs[R_PROGRAMSTATE];
	const uint32_t *cfg = &mvp->regs[R_INSTR + 3 * *pc];
	struct mvp_issue issue = {};

	begin_loops(mvp, cfg[2]);
	if (!mvp_stream(mvp, 0, cfg[1], &issue) || !mvp_stream(mvp, 1, cfg[1] >> 10, &issue) ||
	    !mvp_alu(mvp, FIELD_EX32(cfg[2], CFG2, ALUOP), cfg[0], &issue) ||
	    !mvp_stream(mvp, MVP_STORE_STREAM, cfg[1] >> 20, &issue))
		return;
	mvp_time_issue(mvp, &issue);

	if (!end_loops(mvp, cfg[2]))
		return;
	if (FIELD_EX32(cfg[2], CFG2, ENDPROG)) {
		*pc = 0;
		mvp->slice.flags |= FLAG_PROGDONE;
		end_program(mvp);
	} else {
		*pc = (*pc + 1) % MVP_INSTRUCTIONS;
	}
}
