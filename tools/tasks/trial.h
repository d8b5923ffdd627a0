/* SPDX-License-Identifier: GPL-2.0 */
/* A short look at the running firmware, which settles what a plan leaves open. */
#ifndef TOOLS_TASKS_TRIAL_H
#define TOOLS_TASKS_TRIAL_H

#include "tasks/findings.h"

/* Of 20 ms each. So many are enough to see that a tick stands still. */
#define TRIAL_ROUNDS 8

struct trial {
	/* What the driver is to read from now on. */
	struct extpmu_a53_reads reads;
	/* On the view that was chosen, if the firmware ran. */
	struct view_verdict verdict;
	bool saw_firmware, is_secure;
};

/*
 * Chooses the plan's views, its source of tasks, and which of the RTOS's CPUs the core is.
 * Fails, with the remedy, if the plan cannot work.
 */
int trial_run(struct trial *trial, struct plan *plan, const struct cpu_pmu *pmu);
/* The same for a caller in a hurry: each look ends after so many @rounds. */
int trial_run_for(struct trial *trial, struct plan *plan, const struct cpu_pmu *pmu,
		  unsigned int rounds);

#endif
