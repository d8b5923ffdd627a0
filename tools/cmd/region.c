// SPDX-License-Identifier: GPL-2.0
/* extpmu region: defines a region by symbol, measures it, reports and removes it. */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cmd/options.h"
#include "region/measure.h"

#define DRAIN_INTERVAL_NS 20000000

static const char usage[] =
	"usage: extpmu region --start TRIGGER --end TRIGGER [OPTION]... -- COMMAND\n"
	"       extpmu region --start TRIGGER --end TRIGGER [OPTION]... --pid PID [-- COMMAND]\n\n"
	"Measures each pass from the start to the end, until COMMAND ends or Ctrl-C.\n"
	"TRIGGER is KIND:FILE:SYMBOL[+OFFSET], or KIND:SYMBOL[+OFFSET] in the kernel. An\n"
	"address can replace the symbol. KIND is exec, return, read, write or access.\n\n"
	"  -e, --event EVENTS   what to count, as perf names it; may be repeated\n"
	"  --item NAME          the same, as CS+ names it; the default is AllFetchCall\n"
	"  --start-data VALUE   start only if the data then has this value\n"
	"  --end-data VALUE     the same for the end\n"
	"  -p, --pid PID        measure this process and not COMMAND\n"
	"  -x SEPARATOR         print lines of event,passes,new,min,max,total\n";

struct options {
	struct trigger start, end;
	struct measurement *measurements;
	size_t count;
	pid_t pid;
	const char *separator;
	char **command;
};

enum { START = LONG_ONLY, END, START_DATA, END_DATA, ITEM };

static const struct option names[] = {
	{ "start", required_argument, NULL, START },
	{ "end", required_argument, NULL, END },
	{ "start-data", required_argument, NULL, START_DATA },
	{ "end-data", required_argument, NULL, END_DATA },
	{ "event", required_argument, NULL, 'e' },
	{ "item", required_argument, NULL, ITEM },
	{ "pid", required_argument, NULL, 'p' },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const int repeatable[] = { 'e', ITEM, 0 };

static struct source *add_source(struct options *options)
{
	struct measurement *added;

	options->measurements = checked(reallocarray(options->measurements, options->count + 1,
						     sizeof(*added)));
	added = &options->measurements[options->count++];
	memset(added, 0, sizeof(*added));
	return &added->source;
}

/* A second round over the options, because what an item counts depends on the triggers. */
static void parse_sources(struct options *options, int argc, char **argv)
{
	struct option_reader reader = { .names = names, .repeatable = repeatable, .usage = usage };
	bool user_only = (options->start.file || options->start.is_data) &&
			 (options->end.file || options->end.is_data);
	int option;

	optind = 0;
	while ((option = next_option(&reader, argc, argv)) != -1) {
		for (char *list = optarg; list && option == 'e';)
			source_from_events(add_source(options), &list);
		for (char *list = optarg; list && option == ITEM;)
			source_from_item(add_source(options), strsep(&list, ","), user_only);
	}
	if (!options->count)
		source_from_item(add_source(options), "AllFetchCall", user_only);
}

static void parse_options(struct options *options, int argc, char **argv)
{
	struct option_reader reader = { .names = names, .repeatable = repeatable, .usage = usage };
	const char *start = NULL, *end = NULL;
	int option;

	while ((option = next_option(&reader, argc, argv)) != -1) {
		switch (option) {
		case START:
			start = optarg;
			break;
		case END:
			end = optarg;
			break;
		case START_DATA:
			options->start.data = optarg;
			break;
		case END_DATA:
			options->end.data = optarg;
			break;
		case 'p':
			options->pid = number_option("--pid", optarg);
			break;
		case 'x':
			options->separator = separator_option(optarg);
			break;
		}
	}

	options->command = argv + optind;
	if (!start || !end)
		errx(EXIT_USAGE, "a region needs both --start and --end\n%s", usage);
	if (!*options->command && !options->pid)
		errx(EXIT_USAGE, "give a command to run, or a process with --pid");
	trigger_parse(&options->start, "--start", start);
	trigger_parse(&options->end, "--end", end);
	parse_sources(options, argc, argv);
}

static void place_trigger(const struct options *options, struct command *command, bool *traced,
			  const char *role, struct trigger *trigger)
{
	if (!options->pid)
		command_run_until_mapped(command, traced, trigger);
	else if (!trigger_relocate(trigger, options->pid))
		errx(1, "process %d has not loaded %s", options->pid, trigger->file);
	region_set_place(role, trigger);
}

static void open_events(struct options *options, pid_t pid, bool enable_on_exec)
{
	struct rlimit files;
	glob_t threads;

	/* Every thread needs a few descriptors, and one more for each CPU. */
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	if (glob(text_of("/proc/%d/task/*", pid), 0, NULL, &threads))
		errx(1, "cannot list the threads of process %d", pid);
	region_enable(true);
	for (size_t i = 0; i < threads.gl_pathc; i++)
		for (size_t j = 0; j < options->count; j++)
			measurement_add_thread(&options->measurements[j],
					       atoi(basename(threads.gl_pathv[i])), enable_on_exec);
	globfree(&threads);

	/* The region's flag starts all statistics at the same pass. */
	if (!enable_on_exec) {
		region_enable(false);
		prctl(PR_TASK_PERF_EVENTS_ENABLE);
		region_enable(true);
	}
}

/* @process is a pidfd, or -1. */
static void measure(struct options *options, struct command *command, int process)
{
	while (command_wait(command, process, DRAIN_INTERVAL_NS) == WAKE_TIMEOUT)
		for (size_t i = 0; i < options->count; i++)
			measurement_take_samples(&options->measurements[i]);
	command_stop(command);

	region_enable(false);
	for (size_t i = 0; i < options->count; i++)
		measurement_finish(&options->measurements[i]);
}

static void report(const struct measurement *measurement, const char *separator)
{
	static const struct {
		const char *name;
		enum extpmu_region_mode mode;
	} columns[] = {
		{ "passes", EXTPMU_REGION_PASSES }, { "new", EXTPMU_REGION_NEW },
		{ "min", EXTPMU_REGION_MIN }, { "max", EXTPMU_REGION_MAX },
		{ "total", EXTPMU_REGION_TOTAL },
	};
	const __u64 *statistics = measurement->statistics;

	fputs(measurement->source.name, stdout);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		if (separator)
			printf("%s%llu", separator, statistics[columns[i].mode]);
		else
			printf("\n  %-6s %14llu", columns[i].name, statistics[columns[i].mode]);
	}
	puts(separator ? "" : "\n");
	if (!separator)
		histogram_print(&measurement->histogram, statistics[EXTPMU_REGION_MIN],
				statistics[EXTPMU_REGION_MAX]);
	fflush(stdout);
}

static void report_omissions(const struct measurement *measurement)
{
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
	if (measurement->histogram.passes < passes)
		warnx("%s: %llu passes came too fast for the histogram%s", name,
		      passes - measurement->histogram.passes,
		      measurement->thread_count > 1 ? ", so 'new' may not be the latest" : "");
}

int region_main(int argc, char **argv)
{
	struct options options = {};
	struct command command;
	bool traced = false;
	int process = -1;

	parse_options(&options, argc, argv);
	if (options.pid) {
		process = syscall(SYS_pidfd_open, options.pid, 0);
		if (process < 0)
			err(1, "--pid %d names no process", options.pid);
	}

	/* From the start, so that no signal ends us before the region is removed. */
	or_exit(signals_hold());
	or_exit(command_prepare(&command, options.command));
	region_create();
	region_set_kind("start", &options.start);
	region_set_kind("end", &options.end);
	place_trigger(&options, &command, &traced, "start", &options.start);
	place_trigger(&options, &command, &traced, "end", &options.end);
	open_events(&options, options.pid ?: command.pid, !options.pid && !traced);

	if (traced)
		command_untrace(&command);
	else
		or_exit(command_run(&command));
	measure(&options, &command, process);
	region_remove();

	for (size_t i = 0; i < options.count; i++) {
		if (i && !options.separator)
			putchar('\n');
		report(&options.measurements[i], options.separator);
		report_omissions(&options.measurements[i]);
	}
	command_reap(&command);
	return command.status;
}
