/* SPDX-License-Identifier: GPL-2.0 */
/* The clock that Linux and the firmware share. */
#ifndef TOOLS_PMU_CLOCK_STATUS_H
#define TOOLS_PMU_CLOCK_STATUS_H

#include "pmu/survey.h"

#define DEVICE_TREE "/sys/firmware/devicetree/base"

/* Names each way in which the device tree lets Linux change the firmware's clock. */
void survey_clock(struct survey *survey);

#endif
