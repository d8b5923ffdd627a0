/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_CORE_PMU_H
#define EXTPMU_CORE_PMU_H

#include <extpmu/pmu.h>

int extpmu_describe(struct device *dev, struct extpmu *ext, const struct extpmu_driver *driver,
		    const struct attribute_group *owner_group);

#endif
