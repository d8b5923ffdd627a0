// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cmd/messages.h"
#include "cmd/options.h"
#include "cmd/tasks-options.h"
#include "cmd/top-view.h"
#include "cmd/top.h"
#include "live/monitor.h"
#include "pmu/cpu-status.h"
#include "pmu/isolation.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/names.h"
#include "util/signals.h"
#include "util/terminal.h"
#include "util/text.h"

#define DEFAULT_HZ	1000
/* The load needs 100 samples. Above the other limit, the view costs more than it is worth. */
#define MIN_HZ		200
#define MAX_HZ		20000
/* The buffer has room for this many of the largest samples, twice over. */
#define SAMPLES_PER_POLL 500
#define MAX_POLL_NS	(100 * NS_PER_MS)
#define PLAIN_ROWS	60

static const char usage[] =
	"usage: extpmu top [--elf FIRMWARE]... [--core N] [--watch VARIABLE]... [--once]\n\n"
	"Shows a core's load, tasks and functions, each second. q or Ctrl-C quits.\n\n"
	"  --elf FIRMWARE     name the functions, and the tasks of an RTOS; may be repeated\n"
	"  --core N           the core; the default is the one that runs firmware\n"
	"  --tasks[=SOURCE]   insist on tasks, from auto, memory or contextidr\n"
	"  --watch VARIABLE   show a variable; may be repeated\n"
	"  --idle FUNCTIONS   functions that mean idle, for firmware with no RTOS\n"
	"  -F, --freq HZ      take so many samples a second; the default is 1000\n"
	"  --once             print one plain report of one second\n";

enum { ELF = LONG_ONLY, CORE, TASKS, WATCH, IDLE, ONCE };

struct top {
	struct imageset images;
	struct monitor_options options;
	int core;
	bool once;

	struct monitor monitor;
	struct top_view view;
	/* Whether there is a report yet, and whether to draw it in place of printing it. */
	bool has_report, draws;
	struct terminal_size size;
	/* From where to read keys, or -1. */
	int keys;
};

static void parse_options(struct top *top, int argc, char **argv)
{
	static const struct option names[] = {
		{ "elf", required_argument, NULL, ELF },
		{ "core", required_argument, NULL, CORE },
		{ "tasks", optional_argument, NULL, TASKS },
		{ "watch", required_argument, NULL, WATCH },
		{ "idle", required_argument, NULL, IDLE },
		{ "freq", required_argument, NULL, 'F' },
		{ "once", no_argument, NULL, ONCE },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct option_reader reader = {
		.names = names, .repeatable = (int []) { ELF, WATCH, IDLE, 0 }, .usage = usage,
	};
	__autofree char *idle = NULL;
	struct monitor_options *options = &top->options;
	unsigned int hz = DEFAULT_HZ;
	int option;

	while ((option = next_option(&reader, argc, argv)) != -1) {
		switch (option) {
		case ELF:
			or_exit(imageset_add_option(&top->images, optarg));
			break;
		case CORE:
			top->core = number_option("--core", optarg);
			break;
		case TASKS:
			options->reads.source = tasks_option(argv);
			break;
		case WATCH:
			watch_option(&options->reads, optarg);
			break;
		case IDLE:
			name_append(&idle, optarg);
			break;
		case 'F':
			hz = number_option("-F", optarg);
			break;
		case ONCE:
			top->once = true;
			break;
		}
	}

	if (optind < argc)
		errx(EXIT_USAGE, "'%s' is no option; name an ELF file with --elf", argv[optind]);
	if (hz < MIN_HZ || hz > MAX_HZ)
		errx(EXIT_USAGE, "-F must be from %d to %d", MIN_HZ, MAX_HZ);
	if (options->reads.watch_count && !top->images.count)
		errx(EXIT_USAGE, "--watch needs the firmware's ELF file; name it with --elf");
	options->idle_functions = idle_option(&top->images, idle);
	options->period_ns = NS_PER_SECOND / hz;
	options->poll_ns = MIN(SAMPLES_PER_POLL * options->period_ns, MAX_POLL_NS);
}

/* Its threads come by themselves. */
static void prepare_for_linux(struct monitor_options *options, const struct cpu_pmu *pmu)
{
	if (options->reads.watch_count)
		errx(EXIT_USAGE, "core %d runs Linux, and --watch is for firmware", pmu->core);
	options->reads.source = TASKS_NONE;
	options->resolver = resolver_open_live(CLOCK_MONOTONIC);
}

static void show(struct top *top)
{
	__autofree char *text = NULL;

	if (!top->draws) {
		text = top_view_text(&top->view, PLAIN_ROWS);
		printf("%s%s", text, top->once ? "" : "\n");
		fflush(stdout);
		return;
	}
	top->size = terminal_size();
	text = top->has_report ? top_view_text(&top->view, top->size.rows - 1) :
				 text_of("Core %d: sampling...", top->view.core);
	terminal_draw(text, top->size);
}

static bool is_resized(const struct top *top)
{
	struct terminal_size size = terminal_size();

	return size.rows != top->size.rows || size.columns != top->size.columns;
}

/* The end of the input means that the terminal has gone. */
static bool asks_to_quit(int keys)
{
	char typed[64];
	ssize_t size = read(keys, typed, sizeof(typed));

	return size <= 0 || memchr(typed, 'q', size) || memchr(typed, 'Q', size);
}

/* Return: false if the user has had enough. */
static bool watch_until(struct top *top, __s64 end_ns)
{
	while (monotonic_ns() < end_ns) {
		__s64 next_ns = monitor_poll(&top->monitor), pause;
		enum wake wake;

		or_exit(MIN(next_ns, 0));
		pause = MIN(next_ns, end_ns) - monotonic_ns();
		wake = signals_wait(top->keys, MAX(pause, 0));
		if (wake == WAKE_STOP || (wake == WAKE_READABLE && asks_to_quit(top->keys)))
			return false;
		if (top->draws && is_resized(top))
			show(top);
	}
	return true;
}

static void update_view(struct top *top)
{
	struct report *report = &top->view.report;

	report_free(report);
	or_exit(monitor_report(&top->monitor, report));
	top->has_report = true;
	top->view.lost += report->lost;
	if (report->went_down)
		top->view.restarted_ns = monotonic_ns();
	if (!report->samples && report->activity != CPU_OFF && report->activity != CPU_IN_RESET) {
		struct cpu_obstacle obstacle = cpu_find_obstacle(top->monitor.pmu);

		if (obstacle.cause)
			report_note(report, text_of("No samples: %s", obstacle.cause));
	}
}

int top_main(int argc, char **argv)
{
	static struct top top = {
		.options = {
			.images = &top.images, .trial_rounds = TRIAL_ROUNDS, .with_counters = true,
		},
		.core = ANY_CORE, .keys = -1,
	};
	const struct cpu_pmu *pmu;

	keep_off_core(NULL);
	parse_options(&top, argc, argv);
	or_exit(cpu_pmu_choose(&pmu, top.core));
	keep_off_core(pmu);
	if (pmu->runs_linux)
		prepare_for_linux(&top.options, pmu);
	else if (top.options.reads.source && !top.images.count)
		errx(EXIT_USAGE, "--tasks needs the firmware's ELF file; name it with --elf");
	top.view.core = pmu->core;
	or_exit(signals_hold());
	watch_driver_messages();
	or_exit(monitor_open(&top.monitor, pmu, &top.options));

	top.draws = !top.once && terminal_can_draw();
	if (!top.once && isatty(STDOUT_FILENO))
		top.keys = terminal_take_keys();
	if (top.draws)
		show(&top);
	monitor_start(&top.monitor);
	for (__s64 end_ns = monotonic_ns() + NS_PER_SECOND; watch_until(&top, end_ns);) {
		end_ns = monotonic_ns() + NS_PER_SECOND;
		update_view(&top);
		show(&top);
		if (top.once || ferror(stdout))
			break;
		or_exit(monitor_resume(&top.monitor));
	}
	monitor_close(&top.monitor);
	return 0;
}
