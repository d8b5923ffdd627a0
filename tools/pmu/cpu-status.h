/* SPDX-License-Identifier: GPL-2.0 */
/* Whether each core's PMU can be used now. */
#ifndef TOOLS_PMU_CPU_STATUS_H
#define TOOLS_PMU_CPU_STATUS_H

#include "pmu/survey.h"

void survey_cpus(struct survey *survey);

#endif
