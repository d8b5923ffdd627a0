/* SPDX-License-Identifier: GPL-2.0 */
/* Where two stretches of a profile spent their time, and what they counted. */
#ifndef TOOLS_ANALYSIS_BREAKDOWN_H
#define TOOLS_ANALYSIS_BREAKDOWN_H

#include "analysis/passes.h"
#include "profile/profile.h"

struct breakdown_row {
	/* Its number in the imageset. */
	size_t function;
	__u64 worst_ns, typical_ns;
};

/*
 * Return: how many functions the worst or the typical stretch has. The caller frees @rows,
 * in which the function that the worst one spent the most extra time in comes first.
 */
size_t breakdown_by_function(struct breakdown_row **rows, const struct profile *profile,
			     const struct passes *passes);
__u64 breakdown_count(const struct profile *profile, const struct stretch *stretch, size_t event);

#endif
