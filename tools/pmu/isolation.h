/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_PMU_ISOLATION_H
#define TOOLS_PMU_ISOLATION_H

#include "pmu/cpu.h"
#include "util/affinity.h"

/* Moves the tool off every isolated CPU, and off the core of @pmu, which may be NULL. */
static inline void keep_off_core(const struct cpu_pmu *pmu)
{
	affinity_avoid(pmu ? pmu->linux_cpu : -1);
}

#endif
