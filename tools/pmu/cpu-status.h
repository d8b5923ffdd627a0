/* SPDX-License-Identifier: GPL-2.0 */
/* Whether each core's PMU can be used now. */
#ifndef TOOLS_PMU_CPU_STATUS_H
#define TOOLS_PMU_CPU_STATUS_H

#include "pmu/cpu.h"
#include "pmu/survey.h"

/* The remedy may have further lines, which are indented by two. */
struct cpu_obstacle {
	const char *cause, *remedy;
};

/* Return: why the core gives no samples, with a NULL cause if nothing is known to hinder it. */
struct cpu_obstacle cpu_find_obstacle(const struct cpu_pmu *pmu);
void survey_cpus(struct survey *survey);

#endif
