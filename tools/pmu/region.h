/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the region PMU can be used. */
#ifndef TOOLS_PMU_REGION_H
#define TOOLS_PMU_REGION_H

#include <extpmu/region.h>

#include "pmu/survey.h"

#define CONFIGFS	"/sys/kernel/config"
#define REGIONS		CONFIGFS "/" EXTPMU_REGION_FOLDER

/* Return: the PMU's folder, whether or not it exists. */
const char *region_pmu(void);
/* Return: an error that says what to change, if the PMU cannot be used. */
int region_pmu_check(void);
void survey_region(struct survey *survey);

#endif
