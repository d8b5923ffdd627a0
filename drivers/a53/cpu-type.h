/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_CPU_TYPE_H
#define EXTPMU_A53_CPU_TYPE_H

#include <linux/mod_devicetable.h>

#include "events-cortex.h"

/**
 * struct a53_cpu_type - what a kind of core does not say about itself
 * @name: as Arm spells it
 * @prefix: of the names of its PMUs and events
 * @part: its part number, in MIDR_EL1 and in its debug frame's ID
 * @events: its events
 * @usual_common_events: the PMCEID to assume until the core's own can be read
 * @max_cycles_per_ns: its fastest clock, rounded up
 * @max_events_per_cycle: a counter that moves faster was overwritten
 */
struct a53_cpu_type {
	const char *name, *prefix;
	u32 part;
	const struct a53_event_table *events;
	u64 usual_common_events;
	unsigned int max_cycles_per_ns, max_events_per_cycle;
};

/* For a core that has no row of its own. */
extern const struct a53_cpu_type a53_unknown_type;
/* Each entry's data is a struct a53_cpu_type. */
extern const struct of_device_id a53_of_match[];

const struct a53_cpu_type *a53_type_of_part(u32 part);
struct extpmu_event_name *devm_a53_name_events(struct device *dev, const struct a53_cpu_type *type);

#endif
