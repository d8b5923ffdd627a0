/* SPDX-License-Identifier: GPL-2.0 */
/* A list of events as perf record -e takes it, as far as they are events of watched cores. */
#ifndef TOOLS_PMU_EVENT_LIST_H
#define TOOLS_PMU_EVENT_LIST_H

#include "pmu/cpu.h"

struct listed_event {
	/* It has a period or a frequency only if a term gave one. */
	struct perf_event_attr attr;
	char *name;
	const struct cpu_pmu *pmu;
	/* For the leader of a group: how many events the group has, from this one on. Else 0. */
	size_t group_size;
	/* Whether it has the modifier S, and whether any of u, k and h. */
	bool reads_counts, has_levels;
};

struct event_list {
	struct listed_event *events;
	size_t count;
};

/*
 * The list starts zeroed. Each event must name its PMU, as after cpu_pmu_aim_events().
 * Fails on any other event, and on terms and modifiers that only perf knows.
 */
int event_list_add(struct event_list *list, const char *text);
void event_list_free(struct event_list *list);

#endif
