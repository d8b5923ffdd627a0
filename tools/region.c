// SPDX-License-Identifier: GPL-2.0
/* extpmu region: defines a region by symbol, measures it, reports and removes it. */

#include <err.h>
#include <getopt.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "region.h"

#define DRAIN_INTERVAL_MS 20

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

static const struct option option_names[] = {
	{ "start", required_argument, NULL, 's' },
	{ "end", required_argument, NULL, 'n' },
	{ "start-data", required_argument, NULL, 'S' },
	{ "end-data", required_argument, NULL, 'N' },
	{ "event", required_argument, NULL, 'e' },
	{ "item", required_argument, NULL, 'i' },
	{ "pid", required_argument, NULL, 'p' },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static int next_option(int argc, char **argv)
{
	return getopt_long(argc, argv, "+e:p:x:h", option_names, NULL);
}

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
	bool user_only = (options->start.file || options->start.is_data) &&
			 (options->end.file || options->end.is_data);
	int option;

	optind = 0;
	while ((option = next_option(argc, argv)) != -1) {
		for (char *list = optarg; list && option == 'e';)
			source_from_events(add_source(options), &list);
		for (char *list = optarg; list && option == 'i';)
			source_from_item(add_source(options), strsep(&list, ","), user_only);
	}
	if (!options->count)
		source_from_item(add_source(options), "AllFetchCall", user_only);
}

static void parse_options(struct options *options, int argc, char **argv)
{
	const char *start = NULL, *end = NULL;
	int option;

	while ((option = next_option(argc, argv)) != -1) {
		switch (option) {
		case 's':
			start = optarg;
			break;
		case 'n':
			end = optarg;
			break;
		case 'S':
			options->start.data = optarg;
			break;
		case 'N':
			options->end.data = optarg;
			break;
		case 'p':
			options->pid = parse_number("--pid", optarg);
			break;
		case 'x':
			options->separator = strcmp(optarg, "\\t") ? optarg : "\t";
			break;
		case 'e':
		case 'i':
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			exit(option == 'h' ? 0 : EXIT_USAGE);
		}
	}

	options->command = argv[optind] ? argv + optind : NULL;
	if (!start || !end)
		errx(EXIT_USAGE, "a region needs both --start and --end\n%s", usage);
	if (!options->command && !options->pid)
		errx(EXIT_USAGE, "give a command to run, or a process with --pid");
	trigger_parse(&options->start, "--start", start);
	trigger_parse(&options->end, "--end", end);
	parse_sources(options, argc, argv);
}

static void place_trigger(const struct options *options, struct command *command,
			  const char *role, struct trigger *trigger)
{
	if (!options->pid)
		command_run_until_mapped(command, trigger);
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

/* Return: whether the signal ends the measurement, with our exit status in @status. */
static bool take_signal(int signals, pid_t child, int *status)
{
	struct signalfd_siginfo signal;
	int how;

	if (read(signals, &signal, sizeof(signal)) != sizeof(signal))
		return false;
	if (signal.ssi_signo != SIGCHLD) {
		/* What comes from the terminal has reached the command too. */
		if (child && signal.ssi_code != SI_KERNEL)
			kill(child, SIGTERM);
		return true;
	}
	if (!child || waitpid(child, &how, WNOHANG) != child)
		return false;
	*status = WIFSIGNALED(how) ? 128 + WTERMSIG(how) : WEXITSTATUS(how);
	return true;
}

/* @process is a pidfd, or -1. Return: our exit status. */
static int measure(struct options *options, const sigset_t *held, int process, pid_t child)
{
	struct pollfd ends[] = {
		{ .fd = signalfd(-1, held, SFD_NONBLOCK), .events = POLLIN },
		{ .fd = process, .events = POLLIN },
	};
	int status = 0;

	if (ends[0].fd < 0)
		err(1, "signalfd");
	do {
		poll(ends, ARRAY_SIZE(ends), DRAIN_INTERVAL_MS);
		for (size_t i = 0; i < options->count; i++)
			measurement_take_samples(&options->measurements[i]);
	} while (!take_signal(ends[0].fd, child, &status) && !ends[1].revents);
	if (ends[1].revents && child && !waitpid(child, NULL, WNOHANG))
		kill(child, SIGTERM);

	region_enable(false);
	for (size_t i = 0; i < options->count; i++)
		measurement_finish(&options->measurements[i]);
	return status;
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

/* Held from the start, so that none can end us before the region is removed. */
static void hold_signals(sigset_t *held, sigset_t *usual)
{
	static const int numbers[] = { SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM };

	sigemptyset(held);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaddset(held, numbers[i]);
	sigprocmask(SIG_BLOCK, held, usual);
	/* If our parent ignored it, the command's end would go unseen. */
	signal(SIGCHLD, SIG_DFL);
}

int region_main(int argc, char **argv)
{
	struct options options = {};
	struct command command = {};
	int process = -1, status;
	sigset_t held, usual;

	parse_options(&options, argc, argv);
	if (options.pid) {
		process = syscall(SYS_pidfd_open, options.pid, 0);
		if (process < 0)
			err(1, "--pid %d names no process", options.pid);
	}

	hold_signals(&held, &usual);
	if (options.command)
		command_prepare(&command, options.command, &usual);
	region_create();
	region_set_kind("start", &options.start);
	region_set_kind("end", &options.end);
	place_trigger(&options, &command, "start", &options.start);
	place_trigger(&options, &command, "end", &options.end);
	open_events(&options, options.pid ?: command.pid, !options.pid && !command.traced);

	if (options.command)
		command_run(&command);
	status = measure(&options, &held, process, command.pid);
	region_remove();

	for (size_t i = 0; i < options.count; i++) {
		if (i && !options.separator)
			putchar('\n');
		report(&options.measurements[i], options.separator);
		report_omissions(&options.measurements[i]);
	}
	if (ferror(stdout))
		errx(1, "cannot write the results");
	return status;
}
