// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cmd/messages.h"
#include "cmd/region-options.h"
#include "cmd/region-report.h"
#include "cmd/region.h"
#include "region/command.h"
#include "region/config.h"
#include "region/measure.h"
#include "util/alloc.h"
#include "util/error.h"

/* Not on the stack, because an exit for any reason has to remove the regions. */
static struct region *regions;
static struct measurement measurement;

static void remove_regions(void)
{
	measurement_close(&measurement);
	for (size_t i = 0; i < measurement.region_count; i++)
		if (region_remove(&regions[i]))
			warnx("%s", error_message());
}

static void place_trigger(const struct region_options *options, struct command *command,
			  bool *traced, struct trigger *trigger)
{
	if (!options->pid)
		or_exit(command_run_until_mapped(command, traced, trigger));
	else if (!or_exit(trigger_relocate(trigger, options->pid)))
		errx(1, "process %d has not loaded %s", options->pid, trigger->file);
}

/* Return: whether the command had to be started, and is now stopped under ptrace. */
static bool define_regions(const struct region_options *options, struct command *command)
{
	bool traced = false;

	for (size_t i = 0; i < options->region_count; i++) {
		struct region_request *request = &options->regions[i];

		or_exit(region_create(&regions[i]));
		or_exit(region_set_kind(&regions[i], "start", &request->start));
		or_exit(region_set_kind(&regions[i], "end", &request->end));
		place_trigger(options, command, &traced, &request->start);
		place_trigger(options, command, &traced, &request->end);
		or_exit(region_set_place(&regions[i], "start", &request->start));
		or_exit(region_set_place(&regions[i], "end", &request->end));
	}
	return traced;
}

static void enable_regions(bool enabled)
{
	for (size_t i = 0; i < measurement.region_count; i++)
		or_exit(region_enable(&regions[i], enabled));
}

static void open_events(pid_t pid)
{
	enable_regions(true);
	or_exit(measurement_attach(&measurement, pid));

	/* The events are enabled one by one, but a region's flag starts them all at one pass. */
	if (!measurement.enable_on_exec) {
		enable_regions(false);
		prctl(PR_TASK_PERF_EVENTS_ENABLE);
		enable_regions(true);
	}
}

/* Return: the summaries, as region_report() takes them. */
static struct extpmu_region_summary *finish(void)
{
	struct extpmu_region_summary *summaries;

	enable_regions(false);
	measurement_close(&measurement);
	summaries = checked(calloc(measurement.region_count * measurement.source_count,
				   sizeof(*summaries)));
	for (size_t i = 0; i < measurement.region_count; i++)
		or_exit(measurement_read(&measurement, &regions[i],
					 &summaries[i * measurement.source_count]));
	remove_regions();
	return summaries;
}

int region_main(int argc, char **argv)
{
	__autofree struct extpmu_region_summary *summaries = NULL;
	struct region_options options;
	struct command command;
	int process = -1;
	bool traced;

	region_options_parse(&options, argc, argv);
	if (options.pid) {
		process = syscall(SYS_pidfd_open, options.pid, 0);
		if (process < 0)
			err(1, "--pid %d names no process", options.pid);
	}
	regions = checked(calloc(options.region_count, sizeof(*regions)));
	measurement = (struct measurement) {
		.regions = regions, .region_count = options.region_count,
		.sources = options.sources, .source_count = options.source_count,
	};

	/* From the start, so that no signal ends us before the regions are removed. */
	or_exit(signals_hold());
	or_exit(command_prepare(&command, options.command));
	watch_driver_messages();
	atexit(remove_regions);
	traced = define_regions(&options, &command);
	measurement.enable_on_exec = !options.pid && !traced;
	open_events(options.pid ?: command.pid);

	if (traced)
		command_untrace(&command);
	else
		or_exit(command_run(&command));
	while (command_wait(&command, process, FOR_EVER) == WAKE_TIMEOUT)
		;
	command_stop(&command);

	summaries = finish();
	region_report(&options, summaries);
	command_reap(&command);
	return command.status;
}
