// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/messages.h"
#include "cmd/options.h"
#include "cmd/region-options.h"
#include "util/alloc.h"
#include "util/error.h"

static const char usage[] =
	"usage: extpmu region --start TRIGGER --end TRIGGER [OPTION]... -- COMMAND\n"
	"       extpmu region --start TRIGGER --end TRIGGER [OPTION]... --pid PID [-- COMMAND]\n\n"
	"Measures each pass from the start to the end, until COMMAND ends or Ctrl-C.\n"
	"TRIGGER is KIND:FILE:SYMBOL[+OFFSET], or KIND:SYMBOL[+OFFSET] in the kernel. An\n"
	"address can replace the symbol. KIND is exec, return, read, write or access.\n\n"
	"  -e, --event EVENTS         what to count, as perf names it, or wall-time;\n"
	"                             may be repeated\n"
	"  --item NAME                the same, as CS+ names it; the default is AllFetchCall\n"
	"  --start-data VALUE         start only if the data then has this value\n"
	"  --end-data VALUE           the same for the end\n"
	"  -p, --pid PID              measure this process and not COMMAND\n"
	"  -x, --field-separator SEP  print lines of event,passes,new,min,max,total\n"
	"  --json                     print everything as JSON\n";

enum { START = LONG_ONLY, END, START_DATA, END_DATA, ITEM, JSON };

static const struct option names[] = {
	{ "start", required_argument, NULL, START },
	{ "end", required_argument, NULL, END },
	{ "start-data", required_argument, NULL, START_DATA },
	{ "end-data", required_argument, NULL, END_DATA },
	{ "event", required_argument, NULL, 'e' },
	{ "item", required_argument, NULL, ITEM },
	{ "pid", required_argument, NULL, 'p' },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "json", no_argument, NULL, JSON },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const int repeatable[] = { 'e', ITEM, 0 };

static struct source *add_source(struct region_options *options)
{
	options->sources = grow_array(options->sources, options->source_count,
				      sizeof(*options->sources));
	return &options->sources[options->source_count++];
}

/* A second round over the options, because what an item counts depends on the triggers. */
static void parse_sources(struct region_options *options, int argc, char **argv)
{
	struct option_reader reader = { .names = names, .repeatable = repeatable, .usage = usage };
	const struct region_request *first = options->regions;
	bool user_only = (first->start.file || first->start.is_data) &&
			 (first->end.file || first->end.is_data);
	int option;

	optind = 0;
	while ((option = next_option(&reader, argc, argv)) != -1) {
		for (char *list = optarg; list && option == 'e';)
			or_exit(source_from_events(add_source(options), &list));
		for (char *list = optarg; list && option == ITEM;)
			or_exit(source_from_item(add_source(options), strsep(&list, ","),
						 user_only));
	}
	if (!options->source_count && first->name)
		source_from_wall_time(add_source(options));
	if (!options->source_count)
		or_exit(source_from_item(add_source(options), "AllFetchCall", user_only));
}

void region_options_parse(struct region_options *options, int argc, char **argv)
{
	struct option_reader reader = { .names = names, .repeatable = repeatable, .usage = usage };
	struct region_request *request = checked(calloc(1, sizeof(*request)));
	const char *start = NULL, *end = NULL;
	int option;

	*options = (struct region_options) { .regions = request, .region_count = 1 };
	while ((option = next_option(&reader, argc, argv)) != -1) {
		switch (option) {
		case START:
			start = optarg;
			break;
		case END:
			end = optarg;
			break;
		case START_DATA:
			request->start.data = optarg;
			break;
		case END_DATA:
			request->end.data = optarg;
			break;
		case 'p':
			options->pid = number_option("--pid", optarg);
			break;
		case 'x':
			options->separator = separator_option(optarg);
			break;
		case JSON:
			options->json = true;
			break;
		}
	}

	options->command = argv + optind;
	if (!start || !end)
		errx(EXIT_USAGE, "a region needs both --start and --end\n%s", usage);
	if (options->json && options->separator)
		errx(EXIT_USAGE, "give either --json or -x");
	if (!*options->command && !options->pid)
		errx(EXIT_USAGE, "give a command to run, or a process with --pid");
	or_exit(trigger_parse(&request->start, "--start", start));
	or_exit(trigger_parse(&request->end, "--end", end));
	parse_sources(options, argc, argv);
}
