/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events that measure each source in each region. The driver keeps the statistics and the
 * histogram, so they are complete however fast passes come, and nobody has to read meanwhile.
 */
#ifndef TOOLS_REGION_MEASURE_H
#define TOOLS_REGION_MEASURE_H

#include <sys/types.h>

#include <extpmu/region.h>

#include "region/config.h"
#include "region/source.h"

struct measurement {
	const struct region *regions;
	size_t region_count;
	const struct source *sources;
	size_t source_count;
	bool enable_on_exec;

	/* private: */
	int *fds;
	size_t fd_count;
	/* In order: those that have been dealt with. */
	__u64 *threads;
	size_t thread_count;
};

/* Opens disabled events on every thread of @pid, which threads and children inherit. */
int measurement_attach(struct measurement *measurement, pid_t pid);
void measurement_close(struct measurement *measurement);
/* After the call above, fills in a summary for each source. */
int measurement_read(const struct measurement *measurement, const struct region *region,
		     struct extpmu_region_summary *summaries);

#endif
