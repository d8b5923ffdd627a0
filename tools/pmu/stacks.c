// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "pmu/event.h"
#include "pmu/stacks.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/text.h"

char *stack_terms(const struct stack_limits *limits)
{
	return text_of("stack=%u,stack_load=%u", limits->size, limits->load_size);
}

int stack_adjust_attr(struct perf_event_attr *attr, const struct cpu_pmu *pmu,
		      const struct stack_limits *limits)
{
	__autofree char *terms = stack_terms(limits);

	if (attr->freq)
		attr->sample_period = NS_PER_SECOND / attr->sample_freq;
	attr->freq = false;
	attr->sample_period = MAX(attr->sample_period, EXTPMU_A53_TIMER_PERIOD);
	/* The driver may lengthen the period, so each sample needs its own. */
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD;
	return event_from_terms(attr, pmu->path, terms);
}

struct stack_limits stack_limits_of(const struct perf_event_attr *attr)
{
	unsigned int size = (__u16)(attr->config1 >> 32), load_size = attr->config1 >> 48;

	return (struct stack_limits) {
		size, load_size ?: MIN(size, EXTPMU_A53_DEFAULT_STACK_LOAD)
	};
}

const void *stack_decode(struct extpmu_a53_stack *stack, const void *raw, size_t size)
{
	struct extpmu_a53_record record;
	size_t start;

	if (size < sizeof(record))
		return NULL;
	memcpy(&record, raw, sizeof(record));
	start = sizeof(record) + record.watch_count * sizeof(__u64) +
		roundup(record.name_length, sizeof(__u64));
	if (size < start + sizeof(*stack))
		return NULL;
	memcpy(stack, raw + start, sizeof(*stack));
	start += sizeof(*stack);
	return stack->size <= size - start ? raw + start : NULL;
}

int halts_read(struct halts *halts, const struct cpu_pmu *pmu)
{
	__autofree char *line = read_line("%s/halts", pmu->path);

	if (!line)
		return fail("cannot read %s/halts: %m", pmu->path);
	if (sscanf(line, "%llu %llu %llu %llu", &halts->count, &halts->longest_ns,
		   &halts->total_ns, &halts->running_ns) != 4)
		return fail("cannot understand %s/halts", pmu->path);
	return 0;
}
