// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <string.h>

#include "cmd/messages.h"
#include "cmd/options.h"
#include "cmd/region-options.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

static const char usage[] =
	"usage: extpmu region --func [FILE:]NAME... [OPTION]... -- COMMAND\n"
	"       extpmu region --start TRIGGER --end TRIGGER [OPTION]... -- COMMAND\n"
	"       extpmu region ... --pid PID [-- COMMAND]\n\n"
	"Measures each call of a function, or each pass from the start to the end, until\n"
	"COMMAND ends or Ctrl-C. FILE is a program or library; by default, the one measured.\n"
	"TRIGGER is KIND:FILE:SYMBOL[+OFFSET], or KIND:SYMBOL[+OFFSET] in the kernel. An\n"
	"address can replace the symbol. KIND is exec, return, read, write or access.\n\n"
	"  --func [FILE:]NAME         from its entry to its return; may be repeated\n"
	"  -e, --event EVENTS         what to count, as perf names it, or wall-time;\n"
	"                             may be repeated\n"
	"  --item NAME                the same, as CS+ names it; the default is wall-time\n"
	"                             with --func, and otherwise AllFetchCall\n"
	"  --start-data VALUE         start only if the data then has this value\n"
	"  --end-data VALUE           the same for the end\n"
	"  -p, --pid PID              measure this process and not COMMAND\n"
	"  -x, --field-separator SEP  print lines of event,passes,new,min,max,total\n"
	"  --json                     print everything as JSON\n";

enum { FUNC = LONG_ONLY, START, END, START_DATA, END_DATA, ITEM, JSON };

static const struct option names[] = {
	{ "func", required_argument, NULL, FUNC },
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

static const int repeatable[] = { FUNC, 'e', ITEM, 0 };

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

static struct region_request *add_region(struct region_options *options)
{
	options->regions = grow_array(options->regions, options->region_count,
				      sizeof(*options->regions));
	return &options->regions[options->region_count++];
}

static void find_functions(struct region_options *options)
{
	const char *program = options->pid ? text_of("/proc/%d/exe", options->pid) :
					     find_program(*options->command);

	for (struct region_request *request = options->regions;
	     request < options->regions + options->region_count; request++)
		or_exit(triggers_around_function(&request->start, &request->end, request->name,
						 program));
}

void region_options_parse(struct region_options *options, int argc, char **argv)
{
	struct option_reader reader = { .names = names, .repeatable = repeatable, .usage = usage };
	struct region_request given = {};
	const char *start = NULL, *end = NULL;
	int option;

	*options = (struct region_options) {};
	while ((option = next_option(&reader, argc, argv)) != -1) {
		switch (option) {
		case FUNC:
			add_region(options)->name = optarg;
			break;
		case START:
			start = optarg;
			break;
		case END:
			end = optarg;
			break;
		case START_DATA:
			given.start.data = optarg;
			break;
		case END_DATA:
			given.end.data = optarg;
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
	if (options->region_count && (start || end || given.start.data || given.end.data))
		errx(EXIT_USAGE, "--func is a start and an end already; give no other");
	if (!options->region_count && (!start || !end))
		errx(EXIT_USAGE, "a region needs both --start and --end, or --func\n%s", usage);
	if (options->json && options->separator)
		errx(EXIT_USAGE, "give either --json or -x");
	if (!*options->command && !options->pid)
		errx(EXIT_USAGE, "give a command to run, or a process with --pid");
	if (options->region_count) {
		find_functions(options);
	} else {
		or_exit(triggers_parse(&given.start, &given.end, start, end));
		*add_region(options) = given;
	}
	parse_sources(options, argc, argv);
}
