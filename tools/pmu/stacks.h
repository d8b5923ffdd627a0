/* SPDX-License-Identifier: GPL-2.0 */
/* Having a core's driver halt it for each sample, and copy its stack. */
#ifndef TOOLS_PMU_STACKS_H
#define TOOLS_PMU_STACKS_H

#include <extpmu/a53.h>
#include <linux/perf_event.h>

#include "pmu/cpu.h"

#define DEFAULT_STACK_SIZE	2048
#define STACK_FREQUENCY		100

/* The most bytes to copy, and the most of those that the core may load itself. */
struct stack_limits {
	unsigned int size, load_size;
};

/* Return: the terms that ask the PC event for that. The caller frees them. */
char *stack_terms(const struct stack_limits *limits);
/* Has a sampling event ask for that. A rate that no timer can give becomes the highest. */
int stack_adjust_attr(struct perf_event_attr *attr, const struct cpu_pmu *pmu,
		      const struct stack_limits *limits);
struct stack_limits stack_limits_of(const struct perf_event_attr *attr);
/* Return: the stack's bytes, within the raw data, or NULL if that holds no stack. */
const void *stack_decode(struct extpmu_a53_stack *stack, const void *raw, size_t size);

/* What the last event with stacks has cost the core. */
struct halts {
	__u64 count, longest_ns, total_ns, running_ns;
};

int halts_read(struct halts *halts, const struct cpu_pmu *pmu);

#endif
