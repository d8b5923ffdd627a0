// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "cmd/messages.h"
#include "cmd/options.h"
#include "cmd/stat-core.h"
#include "cmd/stat-mvp.h"
#include "cmd/stat-openocd.h"
#include "cmd/stat.h"
#include "cmd/tasks-options.h"
#include "pmu/cpu.h"
#include "util/error.h"

static const char usage[] =
	"usage: extpmu stat [--core N] [--elf FIRMWARE]... [-I MS] [-r RUNS] [-x SEP] [-- COMMAND]\n"
	"       extpmu stat --mvp [--exact] [-I MS] [-r RUNS] [-x SEP] [-- COMMAND]\n"
	"       extpmu stat --mvp --openocd HOST:PORT --elf FIRMWARE [--clock RATE]\n"
	"                   [--all-events | --by-function] [-I MS] [-x SEP] [-- COMMAND]\n\n"
	"Measures a Cortex-A core, or every MVP, until COMMAND ends or Ctrl-C.\n\n"
	"  --core N                   the core; the default is the one that runs firmware\n"
	"  --elf FIRMWARE             add an RTOS's load and its tasks' shares; may be repeated\n"
	"  --tasks[=SOURCE]           where those come from: auto, memory or contextidr\n"
	"  --mvp                      print the MVPs' utilisation, and estimate their stalls\n"
	"  --exact                    count those instead, by running COMMAND 8 times\n"
	"  --openocd HOST:PORT        read a microcontroller's MVP through OpenOCD's Tcl port\n"
	"  --clock RATE               its clock, such as 78MHz, for the utilisation\n"
	"  --all-events               estimate all 15 events, by changing its selectors in turn\n"
	"  --by-function              count by function and layer, with a shim in its firmware\n"
	"  -I, --interval-print MS    print every MS milliseconds\n"
	"  -r, --repeat RUNS          run COMMAND that often, and use the mean counts\n"
	"  -x, --field-separator SEP  print lines of [time,]value,unit,name\n";

enum { CORE = LONG_ONLY, ELF, TASKS, MVP, EXACT, OPENOCD, CLOCK, ALL_EVENTS, BY_FUNCTION };

static void check_openocd_options(const struct stat_options *options)
{
	if (!options->openocd) {
		if (options->clock_hz || options->all_events || options->by_function)
			errx(EXIT_USAGE, "--clock, --all-events and --by-function need --openocd");
		if (options->mvp && options->images.count)
			errx(EXIT_USAGE, "choose --elf or --mvp, not both, or add --openocd");
		return;
	}
	if (!options->mvp)
		errx(EXIT_USAGE, "--openocd needs --mvp");
	if (options->images.count != 1 || options->images.images->bias)
		errx(EXIT_USAGE, "--openocd needs the firmware's one ELF file; name it with --elf");
	if (options->exact || options->runs || options->tasks)
		errx(EXIT_USAGE, "--openocd cannot have --exact, --tasks or -r");
	if (options->all_events && options->by_function)
		errx(EXIT_USAGE, "choose --all-events or --by-function, not both");
}

static struct stat_options parse_options(int argc, char **argv)
{
	static const struct option names[] = {
		{ "core", required_argument, NULL, CORE },
		{ "elf", required_argument, NULL, ELF },
		{ "tasks", optional_argument, NULL, TASKS },
		{ "mvp", no_argument, NULL, MVP },
		{ "exact", no_argument, NULL, EXACT },
		{ "openocd", required_argument, NULL, OPENOCD },
		{ "clock", required_argument, NULL, CLOCK },
		{ "all-events", no_argument, NULL, ALL_EVENTS },
		{ "by-function", no_argument, NULL, BY_FUNCTION },
		{ "interval-print", required_argument, NULL, 'I' },
		{ "repeat", required_argument, NULL, 'r' },
		{ "field-separator", required_argument, NULL, 'x' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct stat_options options = { .core = ANY_CORE };
	struct option_reader reader = {
		.names = names, .repeatable = (int []) { ELF, 0 }, .usage = usage,
	};
	int option;

	while ((option = next_option(&reader, argc, argv)) != -1) {
		switch (option) {
		case CORE:
			options.core = number_option("--core", optarg);
			break;
		case ELF:
			or_exit(imageset_add_option(&options.images, optarg));
			break;
		case TASKS:
			options.tasks = tasks_option(argv);
			break;
		case MVP:
			options.mvp = true;
			break;
		case EXACT:
			options.exact = true;
			break;
		case OPENOCD:
			options.openocd = optarg;
			break;
		case CLOCK:
			options.clock_hz = clock_option(optarg);
			break;
		case ALL_EVENTS:
			options.all_events = true;
			break;
		case BY_FUNCTION:
			options.by_function = true;
			break;
		case 'I':
			options.interval_ms = positive_option("-I", optarg);
			break;
		case 'r':
			options.runs = positive_option("-r", optarg);
			break;
		case 'x':
			options.separator = separator_option(optarg);
			break;
		}
	}

	options.command = argv + optind;
	if (options.runs && !*options.command)
		errx(EXIT_USAGE, "-r needs a command to repeat, such as '-- sleep 1'");
	if (options.runs > 1 && options.interval_ms)
		errx(EXIT_USAGE, "choose -I or -r, not both");
	if (options.mvp && options.core != ANY_CORE)
		errx(EXIT_USAGE, "choose --core or --mvp, not both");
	check_openocd_options(&options);
	if (options.tasks && options.mvp)
		errx(EXIT_USAGE, "choose --tasks or --mvp, not both");
	if (options.exact && (!options.mvp || !*options.command || options.interval_ms))
		errx(EXIT_USAGE, "--exact needs --mvp and a command to repeat, and cannot have -I");
	return options;
}

int stat_main(int argc, char **argv)
{
	struct stat_options options = parse_options(argc, argv);

	or_exit(signals_hold());
	if (options.openocd)
		return openocd_stat(&options);
	return options.mvp ? mvp_stat(&options) : core_stat(&options);
}
