/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping the tool off the CPUs that isolcpus or nohz_full has set apart. */
#ifndef TOOLS_UTIL_AFFINITY_H
#define TOOLS_UTIL_AFFINITY_H

#include <stdbool.h>
#include <sys/types.h>

bool affinity_has_isolated_cpus(void);
bool affinity_is_isolated(int cpu);
/* Moves us off those, and off each @cpu so far other than -1, if there is anywhere else to run. */
void affinity_avoid(int cpu);
/*
 * For the user's command: gives back the CPUs that we started with. The isolated
 * ones stay out, unless the user had asked for no others.
 */
void affinity_restore(void);
/* As sched_setaffinity(), for one CPU. */
int affinity_pin(pid_t pid, int cpu);

#endif
