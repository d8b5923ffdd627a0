/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU mvp_N. */
#ifndef EXTPMU_MVP_PMU_H
#define EXTPMU_MVP_PMU_H

#include "counters.h"

struct extpmu;

struct extpmu *devm_mvp_pmu_register(struct device *dev, struct mvp_counters *counters,
				     unsigned int id, u32 version);

#endif
