/* SPDX-License-Identifier: GPL-2.0 */
/* What sysfs says of any PMU. A PMU is known by the path of its folder. */
#ifndef TOOLS_PMU_SYSFS_H
#define TOOLS_PMU_SYSFS_H

/* The folder that holds every PMU's. Tests point it elsewhere. */
extern const char *pmu_root;

/* Return: its number for perf_event_attr.type, or an error. */
int pmu_type(const char *pmu);
/* Return: the CPU that reads it, or -1. */
int pmu_reader(const char *pmu);

#endif
