/* SPDX-License-Identifier: GPL-2.0 */
/* What a watched core is doing at this moment. */
#ifndef TOOLS_PMU_CPU_STATE_H
#define TOOLS_PMU_CPU_STATE_H

#include "pmu/cpu.h"

enum cpu_activity { CPU_RUNNING, CPU_ASLEEP, CPU_HALTED, CPU_IN_RESET, CPU_OFF, CPU_OUT_OF_REACH };

struct cpu_state {
	enum cpu_activity activity;
	/* Only their changes mean something: the core went down, or retired an instruction. */
	unsigned long restarts, progress;
};

/* The activity is from after the last restart that is counted. */
int cpu_state_read(struct cpu_state *state, const struct cpu_pmu *pmu);
/* Return: words that can follow "the core is". */
const char *cpu_activity_name(enum cpu_activity activity);

#endif
