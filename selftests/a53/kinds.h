/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests expect of the cores that vm/run's --cpu has chosen. */
#ifndef SELFTESTS_A53_KINDS_H
#define SELFTESTS_A53_KINDS_H

#include "linux.h"

struct kind {
	const char *compatible, *prefix;
	unsigned int debug_part;
	bool has_pmpcsr;
	/* An event that counts each load, if it has one. */
	const char *loads;
};

/* @core is the board's number for it, from 0 to 3. */
const struct kind *kind_of(int core);
/* Return: the number in the name of its PMU. */
int number_of(int core);
const char *pmu_for(int core);

/* @event is a name without the prefix. */
struct perf_event_attr counting_on(int core, const char *event);
struct perf_event_attr sampling_on(int core, const char *event, __u64 period);

#endif
