// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>

#include "cmd/options.h"
#include "cmd/passes-options.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/text.h"

static const char usage[] =
	"usage: extpmu passes [--idle FUNCTIONS | --in FUNCTIONS | --task NAME] [-i RECORDING]\n"
	"                     [--max TIME] [--period TIME [--max-late TIME]] [--json]\n\n"
	"Splits what 'extpmu record' saw into passes, times them, and compares the longest\n"
	"with a typical one. By default, a pass is the time between visits to the idle task.\n\n"
	"  --idle FUNCTIONS       a pass is the time between visits to these functions\n"
	"  --in FUNCTIONS         a pass is each stay in these functions; a callee counts\n"
	"                         only if it is listed too, or the recording has stacks\n"
	"  --task NAME            a pass is each run of this task, given by name or ID\n"
	"  --max TIME             exit with 1 if a pass took longer, or 3 if that is unknown\n"
	"  --period TIME          say how late the starts were, and who held up the worst\n"
	"  --max-late TIME        exit with 1 if a start was later, or 3 if that is unknown\n"
	"  --json                 print one JSON object\n"
	"  -i, --input RECORDING  the default is perf.data\n\n"
	"FUNCTIONS are names or shell patterns, with commas between them. A TIME has a unit,\n"
	"as in 200us.\n";

enum { IDLE = LONG_ONLY, IN, TASK, MAXIMUM, PERIOD, MAX_LATE, JSON };

static const struct option names[] = {
	{ "idle", required_argument, NULL, IDLE },
	{ "in", required_argument, NULL, IN },
	{ "task", required_argument, NULL, TASK },
	{ "max", required_argument, NULL, MAXIMUM },
	{ "period", required_argument, NULL, PERIOD },
	{ "max-late", required_argument, NULL, MAX_LATE },
	{ "json", no_argument, NULL, JSON },
	{ "input", required_argument, NULL, 'i' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static void add_names(struct passes_options *options, enum choice_form form, const char *text)
{
	if (options->names && options->form != form)
		errx(EXIT_USAGE, "give only one of --idle, --in and --task");
	options->form = form;
	name_append(&options->names, text);
}

static void take_option(struct passes_options *options, int option)
{
	switch (option) {
	case IDLE:
		add_names(options, OUTSIDE_IDLE, optarg);
		break;
	case IN:
		add_names(options, IN_FUNCTIONS, optarg);
		break;
	case TASK:
		add_names(options, IN_TASK, optarg);
		break;
	case MAXIMUM:
		options->max_ns = time_option("--max", optarg);
		break;
	case PERIOD:
		options->period_ns = time_option("--period", optarg);
		break;
	case MAX_LATE:
		options->max_late_ns = time_option("--max-late", optarg);
		break;
	case JSON:
		options->json = true;
		break;
	default:
		options->input = optarg;
	}
}

void passes_options_parse(struct passes_options *options, int argc, char **argv)
{
	static const int repeatable[] = { IDLE, IN, 0 };
	struct option_reader reader = { .names = names, .repeatable = repeatable, .usage = usage };
	int option;

	*options = (struct passes_options) { .input = "perf.data", .form = OUTSIDE_IDLE };
	while ((option = next_option(&reader, argc, argv)) != -1)
		take_option(options, option);
	if (argv[optind])
		errx(EXIT_USAGE, "to read the recording %s, put -i before it", argv[optind]);
	if (options->max_late_ns && !options->period_ns)
		errx(EXIT_USAGE, "--max-late needs the --period on which the passes should start");
}
