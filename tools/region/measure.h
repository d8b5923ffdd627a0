/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events that measure one source. The driver keeps the statistics, so they are exact
 * however fast passes come. Each pass also gives a sample, whose period is its count.
 */
#ifndef TOOLS_REGION_MEASURE_H
#define TOOLS_REGION_MEASURE_H

#include <sys/types.h>

#include <extpmu/region.h>

#include "data/ring.h"
#include "region/source.h"

#define REGION_MODES (EXTPMU_REGION_DROPPED + 1)

/* Zero it and fill in the source. */
struct measurement {
	struct source source;
	/* By enum extpmu_region_mode, after measurement_finish(). */
	__u64 statistics[REGION_MODES];
	size_t thread_count;

	/* private: */
	struct thread_events {
		int modes[REGION_MODES];
	} *threads;
	int *fds;
	size_t fd_count;
	/* One for each CPU, and then one that is not mapped. */
	struct ring *rings;
	__u64 latest_time, latest_count;
};

struct measured_thread {
	pid_t tid;
	unsigned int region_id;
	bool enable_on_exec;
};

/* Opens disabled events, which threads and children inherit. A dead thread is passed over. */
int measurement_add_thread(struct measurement *measurement, const struct measured_thread *thread);
/* Hands over the samples that are waiting. */
int measurement_take_samples(struct measurement *measurement, sample_fn *take, void *context);
/* Reads the statistics. Disable the region and take the last samples first. */
int measurement_finish(struct measurement *measurement);
void measurement_close(struct measurement *measurement);

#endif
