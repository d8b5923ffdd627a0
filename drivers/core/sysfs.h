/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_CORE_SYSFS_H
#define EXTPMU_CORE_SYSFS_H

#include <extpmu/pmu.h>

int devm_extpmu_build_groups(struct extpmu *ext, const struct attribute_group *owner_group);

#endif
