/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_EVENTS_A53_H
#define EXTPMU_A53_EVENTS_A53_H

#include <extpmu/pmu.h>

extern const struct extpmu_event_name a53_events[];

#endif
