/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_EVENTS_CORTEX_H
#define EXTPMU_A53_EVENTS_CORTEX_H

#include <extpmu/pmu.h>

struct a53_event_range {
	u16 first, last;
};

/**
 * struct a53_event_table - the events of one kind of core
 * @ranges: their numbers, ending with an empty entry
 * @own_names: names for those that are not in a53_arm_events, without a prefix; or NULL
 */
struct a53_event_table {
	const struct a53_event_range *ranges;
	const struct extpmu_event_name *own_names;
};

extern const struct a53_event_table a35_events, a53_events, a55_events, a57_a72_events, a76_events;
extern const struct a53_event_table a53_architected_events;

#endif
