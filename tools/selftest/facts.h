/* SPDX-License-Identifier: GPL-2.0 */
/* What can be found out without running anything on a core. */
#ifndef TOOLS_SELFTEST_FACTS_H
#define TOOLS_SELFTEST_FACTS_H

#include "pmu/cpu.h"
#include "selftest/report.h"

void describe_system(struct report *report);
void describe_core(struct report *report, const struct cpu_pmu *pmu);

#endif
