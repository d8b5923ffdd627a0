/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_CHECK_EVENT_H
#define EXTPMU_A53_CHECK_EVENT_H

#include <extpmu/pmu.h>

extern const struct extpmu_format a53_formats[];
const struct extpmu_event_ops *a53_check_event(struct perf_event *event);

#endif
