// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <sys/param.h>

#include "analysis/metrics.h"
#include "cmd/messages.h"
#include "cmd/stat-core.h"
#include "cmd/stat-tasks.h"
#include "pmu/cpu.h"
#include "util/clock.h"
#include "util/output.h"
#include "util/text.h"

struct core_job {
	struct stat_job job;
	const struct cpu_pmu *pmu;
	struct wfi_probe probe;
	/* What earlier intervals have used of the probe's down_ns, and have explained. */
	__u64 down_ns_used;
	const char *reasons_given[METRICS];
	/* NULL without --elf. */
	struct stat_tasks *tasks;
};

/* One line for each reason. With -I, a figure's reason is given only when it changes. */
static void explain_missing(struct core_job *core, const struct metric *metrics)
{
	for (size_t i = 0; i < METRICS; i++) {
		const char *reason = metrics[i].reason;
		const char *keys = NULL;

		if (!reason || reason == core->reasons_given[i])
			continue;
		for (size_t j = i; j < METRICS; j++) {
			if (metrics[j].reason != reason)
				continue;
			core->reasons_given[j] = reason;
			/* The nine stalls go by the name of their sum. */
			if (j >= METRIC_FIRST_STALL && j < METRIC_LOST &&
			    metrics[METRIC_STALLED].reason == reason)
				continue;
			keys = keys ? text_of("%s, %s", keys, metrics[j].key) : metrics[j].key;
		}
		if (keys)
			warnx("no value for %s: %s", keys, reason);
	}
}

static void report_core(struct stat_job *job, const char *time)
{
	struct core_job *core = (struct core_job *)job;
	const char *separator = job->options->separator;
	const struct fields fields = { separator, time };
	const struct core_counts counts = {
		.of = job->counts,
		.runs = job->runs,
		.wfi = core->probe.verdict,
		.down_ns = (double)(core->probe.down_ns - core->down_ns_used) / job->runs,
	};
	struct metric metrics[METRICS];

	compute_metrics(&counts, metrics);
	core->down_ns_used = core->probe.down_ns;

	if (!separator && time)
		printf("\nCore %d at %s s:\n", core->pmu->core, time);
	else if (!separator)
		printf("\nCore %d over %.3f s:\n", core->pmu->core,
		       job->counts[LOST_NS].enabled_ns / NS_PER_SECOND);
	for (size_t i = 0; i < METRICS; i++)
		if (separator || i != METRIC_LOST || metrics[i].value)
			print_metric(&metrics[i], &fields);
	if (core->tasks)
		stat_tasks_report(core->tasks, &fields);
	fflush(stdout);
	explain_missing(core, metrics);
}

static __s64 poll_core(struct stat_job *job)
{
	struct core_job *core = (struct core_job *)job;
	__s64 drain = core->tasks ? stat_tasks_poll(core->tasks) : FOR_EVER;
	__s64 look = wfi_probe_look(&core->probe);

	/* The probe's pauses are the shorter. */
	return look < 0 ? drain : look;
}

static void add_groups(struct stat_job *job, const struct cpu_pmu *pmu)
{
	const char *names[CORE_EVENTS];

	for (size_t i = 0; i < CORE_EVENTS; i++)
		names[i] = text_of("%s%s", pmu->prefix, core_events[i]);
	/* Each by itself, so that a refusal of one leaves the others. */
	for (size_t i = 0; i < FIRST_SHARED; i++)
		stat_add_group(job, pmu->path, &names[i], 1, true);
	for (size_t i = FIRST_SHARED; i < CORE_EVENTS; i += SHARED_GROUP_SIZE)
		stat_add_group(job, pmu->path, &names[i], MIN(SHARED_GROUP_SIZE, CORE_EVENTS - i),
			       false);
}

int core_stat(const struct stat_options *options)
{
	struct core_job core = {
		.job = { .witness = CYCLES, .report = report_core, .poll = poll_core },
	};
	struct stat_job *job = &core.job;
	struct stat_tasks tasks;
	int status;

	or_exit(cpu_pmu_choose(&core.pmu, options->core));
	job->options = options;
	if (options->images.count) {
		core.tasks = &tasks;
		stat_tasks_open(&tasks, options, core.pmu);
	}
	add_groups(job, core.pmu);
	core.probe.cycles = &job->groups[CYCLES];
	core.probe.instructions = &job->groups[INSTRUCTIONS];

	status = stat_run(job);
	if (core.tasks && !stat_tasks_close(&tasks))
		status = status ?: 1;
	if (!job->counted)
		warnx("could not count on core %d; 'extpmu status' may say why", core.pmu->core);
	return status ?: !job->counted;
}
