/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_CORE_TRANSIT_H
#define EXTPMU_CORE_TRANSIT_H

#include <extpmu/pmu.h>

void extpmu_set_transit_callbacks(struct pmu *pmu);
void extpmu_migrate(struct extpmu *ext, unsigned int to);

#endif
