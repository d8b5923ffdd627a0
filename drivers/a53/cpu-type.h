/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_CPU_TYPE_H
#define EXTPMU_A53_CPU_TYPE_H

#include <linux/mod_devicetable.h>

#include <extpmu/pmu.h>

/* Of any kind of core, with the cycle counter. */
#define A53_MAX_COUNTERS 7

enum a53_frame {
	A53_PMU_FRAME,
	A53_DEBUG_FRAME,
	A53_FRAMES
};

/**
 * struct a53_cpu_type - all that differs from one kind of core to another
 * @name: as Arm spells it
 * @prefix: of the names of its PMUs and events
 * @midr: its implementer and part number in MIDR_EL1
 * @pidr: each frame's peripheral ID, without the revision
 * @devarch: each frame's architecture ID
 * @event_counters: a mask of them, which leaves out the cycle counter
 * @events: the event names
 * @usual_common_events: the PMCEID to assume until the core's own can be read
 * @max_cycles_per_ns: its fastest clock, rounded up
 * @max_events_per_cycle: a counter that moves faster was overwritten
 * @pc_frame: the frame that holds the PC sample
 * @linux_pmus: the nodes through which Linux's own driver takes its counters
 * @core_affinity_level: the level that numbers the cores of a cluster
 * @cores_per_cluster: the most that one can have
 */
struct a53_cpu_type {
	const char *name, *prefix;
	u32 midr, pidr[A53_FRAMES], devarch[A53_FRAMES];
	unsigned long event_counters;
	const struct extpmu_event_name *events;
	u64 usual_common_events;
	unsigned int max_cycles_per_ns, max_events_per_cycle;
	enum a53_frame pc_frame;
	const struct of_device_id *linux_pmus;
	unsigned int core_affinity_level, cores_per_cluster;
};

/* Each entry's data is a struct a53_cpu_type. */
extern const struct of_device_id a53_of_match[];

#endif
