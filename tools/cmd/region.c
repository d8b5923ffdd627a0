// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "analysis/histogram.h"
#include "cmd/messages.h"
#include "cmd/region-options.h"
#include "cmd/region.h"
#include "region/command.h"
#include "region/config.h"
#include "region/measure.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/files.h"

#define DRAIN_INTERVAL_NS	(20 * NS_PER_MS)
#define BAR			"########################################"

/* Not on the stack, because an exit for any reason has to remove the region. */
static struct region region;
static struct result {
	struct measurement measurement;
	struct histogram histogram;
} *results;
static size_t result_count;

static void remove_region(void)
{
	for (size_t i = result_count; i--;)
		measurement_close(&results[i].measurement);
	if (region_remove(&region))
		warnx("%s", error_message());
}

static void place_trigger(const struct region_options *options, struct command *command,
			  bool *traced, const char *role, struct trigger *trigger)
{
	if (!options->pid)
		or_exit(command_run_until_mapped(command, traced, trigger));
	else if (!or_exit(trigger_relocate(trigger, options->pid)))
		errx(1, "process %d has not loaded %s", options->pid, trigger->file);
	or_exit(region_set_place(&region, role, trigger));
}

static void open_events(pid_t pid, bool enable_on_exec)
{
	struct measured_thread thread = {
		.region_id = region.id, .enable_on_exec = enable_on_exec,
	};
	glob_t threads = find_paths("/proc/%d/task/*", pid);
	struct rlimit files;

	/* Every thread needs a few descriptors, and one more for each CPU. */
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	if (!threads.gl_pathc)
		errx(1, "cannot list the threads of process %d", pid);
	or_exit(region_enable(&region, true));
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		thread.tid = atoi(basename(threads.gl_pathv[i]));
		for (size_t j = 0; j < result_count; j++)
			or_exit(measurement_add_thread(&results[j].measurement, &thread));
	}
	globfree(&threads);

	/* The events are enabled one by one, but the region's flag starts them all at one pass. */
	if (!enable_on_exec) {
		or_exit(region_enable(&region, false));
		prctl(PR_TASK_PERF_EVENTS_ENABLE);
		or_exit(region_enable(&region, true));
	}
}

static int add_pass(const struct sample *sample, void *histogram)
{
	histogram_add(histogram, sample->period);
	return 0;
}

static void take_samples(void)
{
	for (struct result *result = results; result < results + result_count; result++)
		or_exit(measurement_take_samples(&result->measurement, add_pass,
						 &result->histogram));
}

/* @process is a pidfd, or -1. */
static void measure(struct command *command, int process)
{
	while (command_wait(command, process, DRAIN_INTERVAL_NS) == WAKE_TIMEOUT)
		take_samples();
	command_stop(command);

	or_exit(region_enable(&region, false));
	take_samples();
	for (size_t i = 0; i < result_count; i++)
		or_exit(measurement_finish(&results[i].measurement));
}

static void print_histogram(const struct histogram *histogram, __u64 min, __u64 max)
{
	struct histogram_row rows[HISTOGRAM_ROWS];
	size_t count = histogram_rows(histogram, min, max, rows);

	for (const struct histogram_row *row = rows; row < rows + count; row++) {
		/* Rounded up, so that a lone outlier shows. */
		int bar = (row->passes * strlen(BAR) + histogram->passes - 1) / histogram->passes;

		printf("  %12llu .. %-12llu %10llu%s%.*s\n", row->from, row->to, row->passes,
		       row->passes ? " " : "", bar, BAR);
	}
}

static void report(const struct result *result, const char *separator)
{
	static const struct {
		const char *name;
		enum extpmu_region_mode mode;
	} columns[] = {
		{ "passes", EXTPMU_REGION_PASSES }, { "new", EXTPMU_REGION_NEW },
		{ "min", EXTPMU_REGION_MIN }, { "max", EXTPMU_REGION_MAX },
		{ "total", EXTPMU_REGION_TOTAL },
	};
	const __u64 *statistics = result->measurement.statistics;

	fputs(result->measurement.source.name, stdout);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		if (separator)
			printf("%s%llu", separator, statistics[columns[i].mode]);
		else
			printf("\n  %-6s %14llu", columns[i].name, statistics[columns[i].mode]);
	}
	puts(separator ? "" : "\n");
	if (!separator)
		print_histogram(&result->histogram, statistics[EXTPMU_REGION_MIN],
				statistics[EXTPMU_REGION_MAX]);
	fflush(stdout);
}

static void report_omissions(const struct result *result)
{
	const struct measurement *measurement = &result->measurement;
	const char *name = measurement->source.name;
	__u64 starts = measurement->statistics[EXTPMU_REGION_STARTS];
	__u64 passes = measurement->statistics[EXTPMU_REGION_PASSES];
	__u64 dropped = measurement->statistics[EXTPMU_REGION_DROPPED];

	if (!starts)
		warnx("%s: the start never fired", name);
	if (dropped)
		warnx("%s: %llu passes were dropped, because it was not counting all through them",
		      name, dropped);
	if (starts > passes + dropped)
		warnx("%s: %llu passes were started but not ended, and are left out", name,
		      starts - passes - dropped);
	if (result->histogram.passes < passes)
		warnx("%s: %llu passes came too fast for the histogram%s", name,
		      passes - result->histogram.passes,
		      measurement->thread_count > 1 ? ", so 'new' may not be the latest" : "");
}

int region_main(int argc, char **argv)
{
	struct region_options options;
	struct command command;
	bool traced = false;
	int process = -1;

	region_options_parse(&options, argc, argv);
	if (options.pid) {
		process = syscall(SYS_pidfd_open, options.pid, 0);
		if (process < 0)
			err(1, "--pid %d names no process", options.pid);
	}
	results = checked(calloc(options.source_count, sizeof(*results)));
	for (; result_count < options.source_count; result_count++)
		results[result_count].measurement.source = options.sources[result_count];

	/* From the start, so that no signal ends us before the region is removed. */
	or_exit(signals_hold());
	or_exit(command_prepare(&command, options.command));
	watch_driver_messages();
	atexit(remove_region);
	or_exit(region_create(&region));
	or_exit(region_set_kind(&region, "start", &options.start));
	or_exit(region_set_kind(&region, "end", &options.end));
	place_trigger(&options, &command, &traced, "start", &options.start);
	place_trigger(&options, &command, &traced, "end", &options.end);
	open_events(options.pid ?: command.pid, !options.pid && !traced);

	if (traced)
		command_untrace(&command);
	else
		or_exit(command_run(&command));
	measure(&command, process);
	remove_region();

	for (size_t i = 0; i < result_count; i++) {
		if (i && !options.separator)
			putchar('\n');
		report(&results[i], options.separator);
		report_omissions(&results[i]);
	}
	command_reap(&command);
	return command.status;
}
