/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_CORE_H
#define EXTPMU_CORE_H

#include <extpmu/pmu.h>

/* Bits of hw.state past perf's own, used while the owner changes. */
#define EXTPMU_HES_PARKED	0x100	/* disabled, whatever perf now thinks */
#define EXTPMU_HES_IN_TRANSIT	0x200	/* deleted, but still started */

/* drain.c */
void extpmu_drain(struct extpmu *ext);

/* event.c */
void extpmu_set_callbacks(struct pmu *pmu);
int extpmu_open_event(struct perf_event *event);
void extpmu_event_release(struct perf_event *event);

/* owner.c */
int extpmu_register_owned(struct extpmu *ext, const char *name);
void extpmu_unregister_owned(void *ext);
void extpmu_track_event(struct perf_event *event);
void extpmu_untrack_event(struct perf_event *event);
int extpmu_hotplug_init(void);
void extpmu_hotplug_exit(void);
extern const struct attribute_group extpmu_owner_group;

/* pmu.c */
int extpmu_describe(struct device *dev, struct extpmu *ext, const struct extpmu_driver *driver,
		    const struct attribute_group *owner_group);

/* sysfs.c */
int devm_extpmu_build_groups(struct extpmu *ext, const struct attribute_group *owner_group);

/* users.c */
void extpmu_wait_for_users(void *ext);

#endif
