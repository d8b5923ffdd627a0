// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/messages.h"
#include "cmd/names.h"
#include "cmd/record-stale.h"
#include "cmd/stat-tasks.h"
#include "cmd/tasks.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

#define POLL_NS (100 * NS_PER_MS)

void stat_tasks_open(struct stat_tasks *tasks, const struct stat_options *options,
		     const struct cpu_pmu *pmu)
{
	const struct plan_request request = { .source = options->tasks ?: TASKS_AUTO };
	struct trial trial;

	*tasks = (struct stat_tasks) { .pmu = pmu };
	or_exit(plan_open(&tasks->plan, &options->images, &request));
	tasks->matched_before = check_images_before(&options->images, pmu);
	settle_plan(&trial, &tasks->plan, pmu);
	or_exit(sampler_open(&tasks->sampler, pmu, &trial.reads));
	findings_start(&tasks->findings, &tasks->plan);
	census_start(&tasks->census, &options->images, pmu->core);
}

static int take_sample(const struct sample *sample, void *context)
{
	struct stat_tasks *tasks = context;

	return census_add(sample, &tasks->census) ?: findings_add(sample, &tasks->findings);
}

static void conclude(struct stat_tasks *tasks)
{
	const struct imageset *images = tasks->plan.catalogue.images;
	struct census *census = &tasks->census;

	or_exit(sampler_drain(&tasks->sampler, take_sample, tasks));
	findings_conclude(&tasks->findings, images);
	if (census->total && !tasks->is_compared) {
		census_finish(census);
		tasks->is_wrong_build = check_images_after(images, tasks->pmu, census,
							   tasks->matched_before) ||
					!check_fit(census);
		tasks->is_compared = true;
	}
	tasks->findings.has_tasks &= !tasks->is_wrong_build;
}

__s64 stat_tasks_poll(struct stat_tasks *tasks)
{
	sampler_enable(&tasks->sampler, true);
	or_exit(sampler_drain(&tasks->sampler, take_sample, tasks));
	return POLL_NS;
}

static void print_percent(const struct fields *fields, double percent, const char *key,
			  const char *label)
{
	const struct metric metric = {
		.key = key, .label = label, .unit = "%", .decimals = 1, .value = percent,
	};

	print_metric(&metric, fields);
}

void print_load(const struct fields *fields, const struct load *load, __u64 lost,
		const char **reason_given)
{
	print_percent(fields, load->percent, "load", "load, the time outside the idle task");
	for (size_t i = 0; i < load->share_count; i++) {
		__autofree char *name = output_escape(load->shares[i].name,
						      fields->separator ?: "");
		__autofree char *key = text_of("task:%s", name);
		__autofree char *label = text_of("  %s", load->shares[i].name);

		print_percent(fields, 100.0 * load->shares[i].samples / load->samples, key, label);
	}
	if (lost || fields->separator)
		print_percent(fields, 100.0 * lost / (lost + load->samples), "lost_samples",
			      "of the samples were lost, and are in no share");
	fflush(stdout);

	if (load->reason && load->reason != *reason_given)
		warnx("no value for load: %s", load->reason);
	*reason_given = load->reason;
}

void stat_tasks_report(struct stat_tasks *tasks, const struct fields *fields)
{
	__u64 lost = sampler_lost(&tasks->sampler) - tasks->lost_before;

	tasks->lost_before += lost;
	conclude(tasks);
	load_update(&tasks->load, &tasks->findings);
	print_load(fields, &tasks->load, lost, &tasks->reason_given);
}

bool stat_tasks_close(struct stat_tasks *tasks)
{
	bool is_whole = !tasks->is_wrong_build && explain_findings(&tasks->findings);

	sampler_close(&tasks->sampler);
	free(tasks->census.sampled);
	load_free(&tasks->load);
	findings_free(&tasks->findings);
	plan_close(&tasks->plan);
	return is_whole;
}
