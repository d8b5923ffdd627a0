/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_CHECK_EVENT_H
#define EXTPMU_A53_CHECK_EVENT_H

#include <extpmu/pmu.h>

struct a53_pmu;

const struct extpmu_format *devm_a53_formats(struct device *dev, const struct a53_pmu *a53);
const struct extpmu_event_ops *a53_check_event(struct perf_event *event);

#endif
