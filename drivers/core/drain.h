/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_CORE_DRAIN_H
#define EXTPMU_CORE_DRAIN_H

#include <extpmu/pmu.h>

void extpmu_drain(struct extpmu *ext);

#endif
