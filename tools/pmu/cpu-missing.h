/* SPDX-License-Identifier: GPL-2.0 */
/* Why a core has no PMU. */
#ifndef TOOLS_PMU_CPU_MISSING_H
#define TOOLS_PMU_CPU_MISSING_H

#include "pmu/survey.h"

/* Call this last: it also explains why there is no PMU of any kind. */
void survey_missing_cpus(struct survey *survey);

#endif
