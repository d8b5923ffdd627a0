/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What one CPU has executed. Generated code keeps these totals as each
 * instruction retires; a counter model reads them, from any thread.
 */
#ifndef EXTPMU_CPU_TALLY_H
#define EXTPMU_CPU_TALLY_H

/* Each kind happens at most once per instruction. */
enum tally_kind {
	TALLY_INSN,
	TALLY_LOAD,
	TALLY_STORE,
	TALLY_BRANCH_TAKEN,
	TALLY_BRANCH_DIRECT,
	TALLY_BRANCH_INDIRECT,
	TALLY_BRANCH_CONDITIONAL,
	TALLY_RETURN,
	/* The target's decoder and its counter model agree on the rest. */
	TALLY_TARGET_FIRST,
	TALLY_KINDS = 16
};

struct cpu_tally {
	uint64_t count[TALLY_KINDS];
	/* The address of the last instruction to retire. */
	uint64_t pc;
	/* The instruction count at which to compare @count with @limit. */
	uint64_t check_at;
	uint64_t limit[TALLY_KINDS];
	void (*alarm)(void *model);
	void *model;
};

#endif
