/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The PMU of a core that is watched from another one. Its folder is named PREFIXpmu_CORE,
 * the names of its events start with the same prefix, and it has a file named "runs".
 */
#ifndef TOOLS_PMU_CPU_H
#define TOOLS_PMU_CPU_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

#define ANY_CORE (-1)

struct cpu_pmu {
	char *path, *prefix;
	/* The number in its name, and Linux's for that core, which is -1 if it has none. */
	int core, linux_cpu;
	__u32 type;
	bool runs_linux;
};

/* Return: how many there are. The array lasts for as long as the tool runs. */
size_t cpu_pmus_find(const struct cpu_pmu **pmus);
/* Return: whether it lists the event of that name, without the prefix. */
bool cpu_pmu_lists(const struct cpu_pmu *pmu, const char *event);
/* For ANY_CORE, takes the core that runs firmware, or else the only one that can count. */
int cpu_pmu_choose(const struct cpu_pmu **chosen, int core);
/*
 * perf would open a name without a PMU on every core.
 * Return: perf's list of events, in which each such name has gained this PMU's.
 */
char *cpu_pmu_aim_events(const struct cpu_pmu *pmu, const char *events);
/* Return: whether perf's list of events names the PMU of some core, or another kind's event. */
bool cpu_pmu_is_named(const struct cpu_pmu *pmu, const char *events);

/* What a recording shows of such a PMU, even on a machine that has none. */
__u32 cpu_firmware_pid(int core);
bool cpu_is_firmware_pid(__u32 pid);
/* For the event of a sample of firmware: whether it is the one that samples on a timer. */
bool cpu_is_pc_event(const struct perf_event_attr *attr);
/* @pmu may be NULL. Return: a name for the event, which the caller frees, or NULL. */
char *cpu_event_name(const struct cpu_pmu *pmu, const struct perf_event_attr *attr);
/* Return: the address in a sample of a core that hides its PC while it sleeps. */
__u64 cpu_asleep_ip(void);

#endif
