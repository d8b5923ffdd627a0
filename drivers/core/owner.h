/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_CORE_OWNER_H
#define EXTPMU_CORE_OWNER_H

#include <extpmu/pmu.h>

int extpmu_register_owned(struct extpmu *ext, const char *name);
void extpmu_unregister_owned(void *ext);
int extpmu_hotplug_init(void);
void extpmu_hotplug_exit(void);
extern const struct attribute_group extpmu_owner_group;

#endif
