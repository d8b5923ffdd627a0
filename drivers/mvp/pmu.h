/* SPDX-License-Identifier: GPL-2.0 */
/* All that whoever runs programs must do to have them counted. */
#ifndef EXTPMU_MVP_PMU_H
#define EXTPMU_MVP_PMU_H

#include <linux/clk.h>
#include <linux/regmap.h>

struct extpmu;
struct mvp_pmu;

struct mvp_pmu *devm_mvp_pmu_register(struct device *dev, struct regmap *regmap, struct clk *clk,
				      unsigned int id, u32 version);
struct extpmu *mvp_pmu_get(struct mvp_pmu *pmu);

/*
 * All three may sleep, and no two may run at once. The first and the last are
 * called by the submitting task, with the sequencer at rest. A reset of the
 * block must keep CFG.
 */
int mvp_pmu_starting(struct mvp_pmu *pmu);
void mvp_pmu_overflowed(struct mvp_pmu *pmu, unsigned int counter, u64 latency_ns);
void mvp_pmu_ended(struct mvp_pmu *pmu, u64 ip);

#endif
