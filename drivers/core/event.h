/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_CORE_EVENT_H
#define EXTPMU_CORE_EVENT_H

#include <extpmu/pmu.h>

/* Bits of hw.state past perf's own, for PMUs that have an owner. */
#define EXTPMU_HES_IN_TRANSIT	BIT(8)	/* deleted, but still started */
#define EXTPMU_HES_DISABLED	BIT(9)	/* by its user, whatever a migration does */
#define EXTPMU_HES_LEADER_DISABLED BIT(10)	/* the same, of a software leader */
#define EXTPMU_HES_REDIRECTED	BIT(11)	/* opened on a CPU other than the owner */
#define EXTPMU_HES_OPENED_ON	GENMASK(30, 16)

static inline const struct extpmu_event_ops *extpmu_ops_of(struct perf_event *event)
{
	return event->pmu_private;
}

static inline bool extpmu_takes_turns(struct perf_event *event)
{
	return extpmu_ops_of(event)->takes_turns && extpmu_ops_of(event)->takes_turns(event);
}

void extpmu_set_callbacks(struct pmu *pmu);
int extpmu_open_event(struct perf_event *event);
void extpmu_close_event(struct perf_event *event);
int extpmu_add(struct perf_event *event, int flags);
void extpmu_del(struct perf_event *event, int flags);

#endif
