/* SPDX-License-Identifier: GPL-2.0 */
/* Where the core spent a few spans of a profile's time, and what it counted in them. */
#ifndef TOOLS_ANALYSIS_BREAKDOWN_H
#define TOOLS_ANALYSIS_BREAKDOWN_H

#include "profile/profile.h"

/* The last is the time from when the latest start was due until it came. */
enum { WORST_PASS, TYPICAL_PASS, LONGEST_WAIT, BREAKDOWN_SPANS };

struct breakdown_span {
	/* The caller sets these two. */
	__u64 from, ns;

	__u64 gap_ns, samples;
	/* From the sample before the span to the one after it. */
	__u64 counts[MAX_PROFILE_EVENTS];
};

struct breakdown_row {
	/* The passes' rows are of all tasks together, and have 0 here. */
	size_t task, function;
	__u64 ns[BREAKDOWN_SPANS];
	/* In a row of the wait, the time of all its task's rows. */
	__u64 task_ns;
};

struct breakdown_table {
	struct breakdown_row **rows;
	size_t count;

	/* private: */
	void *tree;
};

struct breakdown {
	struct breakdown_span spans[BREAKDOWN_SPANS];
	/* The function in which the worst pass spent the most extra time comes first. */
	struct breakdown_table passes;
	/* By task and then by function, each with the most time first. */
	struct breakdown_table wait;
};

/* It starts zeroed, but for the spans' times. Free it in any case. */
int breakdown_find(struct breakdown *breakdown, struct profile *profile);
void breakdown_free(struct breakdown *breakdown);

#endif
