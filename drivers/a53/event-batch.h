/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_EVENT_BATCH_H
#define EXTPMU_A53_EVENT_BATCH_H

#include <extpmu/pmu.h>

extern const struct extpmu_event_ops a53_batch_ops;

#endif
