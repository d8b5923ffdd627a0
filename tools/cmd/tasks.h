/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands say about tasks, watched variables, and Linux's view of their memory. */
#ifndef TOOLS_CMD_TASKS_H
#define TOOLS_CMD_TASKS_H

#include "tasks/recorded.h"
#include "tasks/trial.h"

/* Runs the trial and says what it chose, or exits. */
void settle_plan(struct trial *trial, struct plan *plan, const struct cpu_pmu *pmu);
/* Says what is withheld or in doubt, and why. Return: false if tasks or values are withheld. */
bool explain_findings(const struct findings *findings);
/* The same, and prints each variable's least, mean, greatest and last value. */
bool report_recorded(const struct recorded *recorded);

#endif
