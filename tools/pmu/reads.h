/* SPDX-License-Identifier: GPL-2.0 */
/* Having a core's driver read the firmware's memory with each sample. */
#ifndef TOOLS_PMU_READS_H
#define TOOLS_PMU_READS_H

#include <extpmu/a53.h>

#include "pmu/cpu.h"

#define MAX_MEMORY_RANGES 16

/* The physical addresses that the device tree gives to the firmware. */
struct memory_ranges {
	struct {
		__u64 first, last;
	} ranges[MAX_MEMORY_RANGES];
	size_t count;
};

int memory_ranges_read(struct memory_ranges *memory, const struct cpu_pmu *pmu);
bool memory_ranges_hold(const struct memory_ranges *memory, __u64 address);

/* Events can ask for the reads by @id until reads_release(). */
struct defined_reads {
	int fd, id;
};

int reads_define(struct defined_reads *defined, const struct cpu_pmu *pmu,
		 const struct extpmu_a53_reads *reads);
void reads_release(struct defined_reads *defined);
/* Return: perf's list of events, in which each of @pmu's asks for the reads and has the @tag. */
char *reads_add_to_events(const struct defined_reads *defined, __u32 tag, const struct cpu_pmu *pmu,
			  const char *events);
/* Return: that tag, or 0. */
__u32 reads_tag(const struct perf_event_attr *attr);

/* What the driver has read with one sample. */
struct reading {
	struct extpmu_a53_record record;
	__u64 words[EXTPMU_A53_MAX_WATCHES];
	/* Not yet safe to print. */
	char name[EXTPMU_A53_MAX_NAME + 1];
};

/* Return: false if the sample's raw data holds no reading. */
bool reading_decode(struct reading *reading, const void *raw, size_t size);

#endif
