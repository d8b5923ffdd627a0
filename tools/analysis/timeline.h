/* SPDX-License-Identifier: GPL-2.0 */
/* Merging a profile's samples into what a timeline shows: only the changes. */
#ifndef TOOLS_ANALYSIS_TIMELINE_H
#define TOOLS_ANALYSIS_TIMELINE_H

#include "profile/readings.h"
#include "util/spans.h"

/* In place of the unknown callers in a chain that is cut. */
#define CUT_CALLERS ((size_t)-1)

struct timeline_sink {
	/* Slices come when they end. Of those that end together, the outermost comes first. */
	void (*slice)(void *context, size_t task, size_t function, __u64 from, __u64 to);
	void (*gap)(void *context, __u64 from, __u64 to);
	/* From the time @ns on: a watched variable's value, and an event's count in a us. */
	void (*value)(void *context, size_t variable, __u64 ns, long double value);
	void (*rate)(void *context, size_t event, __u64 ns, double rate);
	void *context;
};

int timeline_walk(struct profile *profile, const struct readings *readings,
		  const struct time_spans *spans, const struct timeline_sink *sink);

#endif
