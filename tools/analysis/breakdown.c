// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "analysis/breakdown.h"
#include "util/alloc.h"

static int by_excess(const void *a, const void *b)
{
	const struct breakdown_row *first = a, *second = b;
	__s64 difference = (second->worst_ns - second->typical_ns) -
			   (first->worst_ns - first->typical_ns);

	return (difference > 0) - (difference < 0);
}

size_t breakdown_by_function(struct breakdown_row **rows, const struct profile *profile,
			     const struct passes *passes)
{
	size_t functions = profile->images.function_count + 1, count = 0;
	struct breakdown_row *all = checked(calloc(functions, sizeof(*all)));

	for (size_t i = passes->worst.first; i < passes->worst.end; i++)
		all[profile->samples[i].function].worst_ns += passes_weight(passes, i);
	for (size_t i = passes->typical.first; i < passes->typical.end; i++)
		all[profile->samples[i].function].typical_ns += passes_weight(passes, i);

	for (size_t i = 0; i < functions; i++) {
		all[i].function = i;
		if (all[i].worst_ns || all[i].typical_ns)
			all[count++] = all[i];
	}
	qsort(all, count, sizeof(*all), by_excess);
	*rows = all;
	return count;
}

/* A sample has the counts since the one before, so a stretch's tail is in the next. */
__u64 breakdown_count(const struct profile *profile, const struct stretch *stretch, size_t event)
{
	__u64 count = 0;

	if (stretch->first == stretch->end)
		return 0;
	for (size_t i = stretch->first; i <= stretch->end && i < profile->count; i++)
		count += profile->samples[i].counts[event];
	return count;
}
