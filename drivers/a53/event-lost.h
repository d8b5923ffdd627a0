/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_EVENT_LOST_H
#define EXTPMU_A53_EVENT_LOST_H

#include <extpmu/pmu.h>

extern const struct extpmu_event_ops a53_lost_time_ops;

#endif
