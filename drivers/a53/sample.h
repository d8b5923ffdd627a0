/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_SAMPLE_H
#define EXTPMU_A53_SAMPLE_H

#include "pmu.h"
#include "reading.h"

#define A53_CONFIG1_VMID	GENMASK(7, 0)
#define A53_CONFIG1_BY_VMID	BIT(8)
/* In place of A53_CONFIG1_VMID, on a core with PMPCSR. */
#define A53_CONFIG1_WIDE_VMID	GENMASK(31, 16)

static inline bool a53_filters_by_vmid(const struct perf_event *event)
{
	return event->attr.config1 &
	       (A53_CONFIG1_VMID | A53_CONFIG1_BY_VMID | A53_CONFIG1_WIDE_VMID);
}

/* Reads all that a sample needs from the core. The debug frame must be safe. */
static inline enum a53_obstacle a53_look(struct a53_pmu *a53)
{
	return a53_read_pc(&a53->pc, READ_ONCE(a53->linux_core.online));
}

/* Return: whether a53_look() met @obstacle only because the core hides its PC in WFI. */
static inline bool a53_was_asleep(const struct a53_pmu *a53, enum a53_obstacle obstacle)
{
	return obstacle == A53_NO_PC && a53->pc.asleep;
}

/* Gives a sample of firmware its task and its raw data. */
static inline void a53_add_reading(struct a53_pmu *a53, struct extpmu_sample *sample,
				   struct a53_reading reading)
{
	if (reading.thread)
		sample->tid = EXTPMU_A53_TID(a53->core, reading.thread);
	sample->raw = reading.record;
	sample->raw_size = reading.size;
}

enum a53_obstacle a53_try_sampling(struct a53_pmu *a53);
bool a53_build_sample(struct perf_event *event, struct extpmu_sample *sample);
bool a53_build_sleep_sample(struct perf_event *event, struct extpmu_sample *sample);

#endif
