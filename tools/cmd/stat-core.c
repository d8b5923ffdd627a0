// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <sys/param.h>

#include "analysis/metrics.h"
#include "cmd/messages.h"
#include "cmd/stat-core.h"
#include "cmd/stat-linux.h"
#include "cmd/stat-tasks.h"
#include "pmu/cpu.h"
#include "pmu/isolation.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/output.h"
#include "util/text.h"

struct core_job {
	struct stat_job job;
	const struct cpu_pmu *pmu;
	/* As in struct core_counts. The job has the other events, in order. */
	__u32 lacking;
	struct wfi_probe probe;
	/* What earlier intervals have used of the probe's down_ns, and have explained. */
	__u64 down_ns_used;
	const char *reasons_given[METRICS];
	/* At most one is not NULL: the first with --elf, the second if the core runs Linux. */
	struct stat_tasks *tasks;
	struct stat_linux *threads;
};

/* One line for each reason. With -I, a figure's reason is given only when it changes. */
static void explain_missing(struct core_job *core, const struct metric *metrics)
{
	for (size_t i = 0; i < METRICS; i++) {
		const char *reason = metrics[i].reason;
		const char *keys = NULL;

		if (!reason || metrics[i].is_omitted || reason == core->reasons_given[i])
			continue;
		for (size_t j = i; j < METRICS; j++) {
			if (metrics[j].reason != reason)
				continue;
			core->reasons_given[j] = reason;
			/* The stalls go by the name of their sum. */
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
	struct count of[CORE_EVENTS] = {};
	const struct core_counts counts = {
		.of = of,
		.lacking = core->lacking,
		.runs = job->runs,
		.wfi = core->probe.verdict,
		.down_ns = (double)(core->probe.down_ns - core->down_ns_used) / job->runs,
	};
	struct metric metrics[METRICS];

	for (size_t i = 0, next = 0; i < CORE_EVENTS; i++)
		if (!(core->lacking >> i & 1))
			of[i] = job->counts[next++];
	compute_metrics(&counts, metrics);
	core->down_ns_used = core->probe.down_ns;

	if (!separator && time)
		printf("\nCore %d at %s s:\n", core->pmu->core, time);
	else if (!separator)
		printf("\nCore %d over %.3f s:\n", core->pmu->core,
		       job->counts[LOST_NS].enabled_ns / NS_PER_SECOND);
	for (size_t i = 0; i < METRICS; i++)
		if (!metrics[i].is_omitted && (separator || i != METRIC_LOST || metrics[i].value))
			print_metric(&metrics[i], &fields);
	if (core->tasks)
		stat_tasks_report(core->tasks, &fields);
	if (core->threads)
		stat_linux_report(core->threads, &fields);
	fflush(stdout);
	explain_missing(core, metrics);
}

static __s64 poll_core(struct stat_job *job)
{
	struct core_job *core = (struct core_job *)job;
	__s64 drain = core->tasks ? stat_tasks_poll(core->tasks) :
		      core->threads ? stat_linux_poll(core->threads) : FOR_EVER;
	__s64 look = wfi_probe_look(&core->probe);

	/* The probe's pauses are short enough for either. */
	return look < 0 ? drain : look;
}

/* Return: the PMU's name for the event, or NULL if that kind of core has none. */
static const char *name_of(const struct cpu_pmu *pmu, enum core_event event)
{
	const char * const *names = core_events[event];

	for (size_t i = 0; i < ARRAY_SIZE(*core_events) && names[i]; i++)
		if (cpu_pmu_lists(pmu, names[i]))
			return text_of("%s%s", pmu->prefix, names[i]);
	/* Every core has these, so the reader is owed a reason if they cannot be had. */
	return event <= INSTRUCTIONS ? text_of("%s%s", pmu->prefix, names[0]) : NULL;
}

static void add_groups(struct core_job *core)
{
	/* This has the driver ask the core for its events. */
	__autofree char *status = read_line("%s/status", core->pmu->path);

	for (size_t first = 0, end; first < CORE_EVENTS; first = end) {
		const char *names[SHARED_GROUP_SIZE];
		bool pinned = first < FIRST_SHARED;
		size_t size = 0;

		/* Each pinned one by itself, so that a refusal of one leaves the others. */
		end = MIN(first + (pinned ? 1 : SHARED_GROUP_SIZE), CORE_EVENTS);
		for (size_t event = first; event < end; event++) {
			names[size] = name_of(core->pmu, event);
			if (names[size])
				size++;
			else
				core->lacking |= 1U << event;
		}
		if (size)
			stat_add_group(&core->job, core->pmu->path, names, size, pinned);
	}
}

int core_stat(const struct stat_options *options)
{
	struct core_job core = {
		.job = { .witness = CYCLES, .report = report_core, .poll = poll_core },
	};
	struct stat_job *job = &core.job;
	struct stat_linux threads = {};
	struct stat_tasks tasks;
	int status;

	or_exit(cpu_pmu_choose(&core.pmu, options->core));
	keep_off_core(core.pmu);
	job->options = options;
	if (core.pmu->runs_linux) {
		core.threads = stat_linux_open(&threads, core.pmu) ? &threads : NULL;
	} else if (options->tasks && !options->images.count) {
		errx(EXIT_USAGE, "--tasks needs the firmware's ELF file; name it with --elf");
	} else if (options->images.count) {
		core.tasks = &tasks;
		stat_tasks_open(&tasks, options, core.pmu);
	}
	add_groups(&core);
	core.probe.cycles = &job->groups[CYCLES];
	core.probe.instructions = &job->groups[INSTRUCTIONS];

	status = stat_run(job);
	if (core.tasks && !stat_tasks_close(&tasks))
		status = status ?: 1;
	if (core.threads)
		stat_linux_close(&threads);
	/* On a core whose counters Linux drives, the load is all there is. */
	job->counted |= threads.has_load;
	if (!job->counted)
		warnx("could not count on core %d; 'extpmu status' may say why", core.pmu->core);
	return status ?: !job->counted;
}
