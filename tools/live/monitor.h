/* SPDX-License-Identifier: GPL-2.0 */
/* Watching one core, and summing it up at intervals. Nothing is kept from one to the next. */
#ifndef TOOLS_LIVE_MONITOR_H
#define TOOLS_LIVE_MONITOR_H

#include "analysis/linux-load.h"
#include "live/hits.h"
#include "live/rtos-view.h"
#include "tasks/sampler.h"

struct monitor_options {
	/* It may be empty. */
	const struct imageset *images;
	/* As in struct atlas. */
	const bool *idle_functions;
	struct plan_request reads;
	/* For cores that Linux runs. Several monitors may share them. */
	struct resolver *resolver;
	struct kernel_file *kernel_files;
	/* As for trial_run_for(). */
	unsigned int trial_rounds;
	__u64 period_ns;
	/* How often to ask for the core's state, and at least to empty the buffer. */
	__s64 poll_ns;
	bool with_counters;
};

struct monitor {
	const struct cpu_pmu *pmu;
	/* It has no images while the core is known to run another build. */
	struct atlas atlas;
	struct rtos_view rtos;

	/* private: */
	const struct monitor_options *options;
	struct sampler sampler;
	bool is_sampling;
	struct gauges gauges;
	struct handlers handlers;
	struct cpu_state state;
	enum level kernel_level;
	__s64 next_poll_ns;
	__u64 lost_before;
	/* What is to be done about firmware that is new to us. */
	bool must_compare, must_settle;
	char *wrong_build;

	/* Of this interval. */
	struct report report;
	struct hits hits;
	struct stuck stuck;
	struct linux_load threads;
};

/* Close it in any case. */
int monitor_open(struct monitor *monitor, const struct cpu_pmu *pmu,
		 const struct monitor_options *options);
/* Begins the first interval. */
void monitor_start(struct monitor *monitor);
/* Return: the time by which to call it again, as monotonic_ns() gives it, or an error. */
__s64 monitor_poll(struct monitor *monitor);
/* Ends the interval. The caller frees the report. */
int monitor_report(struct monitor *monitor, struct report *report);
/* Call it after each report but the last. It may take a moment if the firmware is new. */
int monitor_resume(struct monitor *monitor);
void monitor_close(struct monitor *monitor);

#endif
