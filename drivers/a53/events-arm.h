/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_EVENTS_ARM_H
#define EXTPMU_A53_EVENTS_ARM_H

#include <extpmu/pmu.h>

/* The names lack a core's prefix. */
extern const struct extpmu_event_name a53_arm_events[];

#endif
