/* SPDX-License-Identifier: GPL-2.0 */
/* From an event's name, as perf spells it, to its perf_event_attr. */
#ifndef TOOLS_PMU_EVENT_H
#define TOOLS_PMU_EVENT_H

#include <linux/perf_event.h>
#include <sys/types.h>

/* Applies "term=value,name,...", as the files in the PMU's folder define them. */
int event_from_terms(struct perf_event_attr *attr, const char *pmu, const char *terms);
/* Takes one event, such as "cycles:u", "r08", "sched:sched_switch" or "pmu/term=1/k". */
int event_parse(struct perf_event_attr *attr, const char *text);
/* @letters may be NULL. @name is for the error. */
int event_apply_modifiers(struct perf_event_attr *attr, const char *letters, const char *name);
/* Return: a descriptor, or -1 with errno set. */
int event_open(struct perf_event_attr attr, pid_t thread, int cpu, int leader);

#endif
