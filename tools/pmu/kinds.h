/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of PMU that extpmu's modules offer. */
#ifndef TOOLS_PMU_KINDS_H
#define TOOLS_PMU_KINDS_H

#include "pmu/survey.h"

/* Says of each PMU whether it can be used now and, if not, what to change. */
void survey_pmus(struct survey *survey);
/* Return: whether a kernel message starts with the name of one of those PMUs. */
bool is_pmu_message(const char *text);

#endif
