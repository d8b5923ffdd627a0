// SPDX-License-Identifier: GPL-2.0
/* extpmu stat: runs perf stat on one core, and hands each set of counts to metrics.c. */

#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "metrics.h"

static const char usage[] =
	"usage: extpmu stat [--core N] [-I MS] [-r RUNS] [-x SEPARATOR] [-- COMMAND]\n\n"
	"Measures the core until COMMAND ends or Ctrl-C.\n\n"
	"  -I MS         print every MS milliseconds\n"
	"  -r RUNS       run COMMAND that often, and use the mean counts\n"
	"  -x SEPARATOR  print lines of [time,]value,unit,name\n";

struct options {
	int core;
	unsigned int interval_ms, runs;
	const char *separator;
	char **command;
};

static unsigned int positive_number(const char *option, const char *text)
{
	unsigned int value = parse_number(option, text);

	if (!value)
		errx(EXIT_USAGE, "%s must be at least 1", option);
	return value;
}

static struct options parse_options(int argc, char **argv)
{
	static const struct option names[] = {
		{ "core", required_argument, NULL, 'c' },
		{ "interval-print", required_argument, NULL, 'I' },
		{ "repeat", required_argument, NULL, 'r' },
		{ "field-separator", required_argument, NULL, 'x' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct options options = { .core = ANY_CORE };
	int option;

	while ((option = getopt_long(argc, argv, "+I:r:x:h", names, NULL)) != -1) {
		switch (option) {
		case 'c':
			options.core = parse_number("--core", optarg);
			break;
		case 'I':
			options.interval_ms = positive_number("-I", optarg);
			break;
		case 'r':
			options.runs = positive_number("-r", optarg);
			break;
		case 'x':
			/* As in perf. */
			options.separator = strcmp(optarg, "\\t") ? optarg : "\t";
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			exit(option == 'h' ? 0 : EXIT_USAGE);
		}
	}

	options.command = argv + optind;
	if (options.runs && !*options.command)
		errx(EXIT_USAGE, "-r needs a command to repeat, such as '-- sleep 1'");
	if (options.runs > 1 && options.interval_ms)
		errx(EXIT_USAGE, "perf cannot combine -I with -r");
	return options;
}

/* Group 0 is pinned to its counters, and the others take turns on the rest. */
static char *event_list(int core)
{
	char *list;
	size_t size;
	FILE *to = checked(open_memstream(&list, &size));

	for (int i = 0; i < COUNTS; i++) {
		int group = stat_events[i].group;
		bool first = !i || stat_events[i - 1].group != group;
		bool last = i == COUNTS - 1 || stat_events[i + 1].group != group;

		fprintf(to, "%s%sa53_pmu_%d/%s/%s%s", i ? "," : "", group && first ? "{" : "", core,
			stat_events[i].name, group ? "" : "D", group && last ? "}" : "");
	}
	fclose(to);
	return checked(list);
}

/* Return: which count a line of perf's holds, or -1. */
static int parse_line(char *line, bool has_time, char **time, double *count)
{
	char *value, *event, *end;

	*time = has_time ? strsep(&line, ";") : NULL;
	value = strsep(&line, ";");
	strsep(&line, ";");
	event = strsep(&line, ";");
	if (!event)
		return -1;
	strsep(&event, "/");
	event = strsep(&event, "/");

	/* What was not counted has words in place of a number. */
	*count = strtod(value, &end);
	if (end == value)
		*count = NAN;
	if (*time)
		*time += strspn(*time, " ");

	for (int i = 0; event && i < COUNTS; i++)
		if (!strcmp(event, stat_events[i].name))
			return i;
	return -1;
}

/* Return: whether perf could count at all. */
static bool report_counts(FILE *from, const struct options *options)
{
	char *line = NULL, *time;
	double counts[COUNTS], count;
	bool counted = false;
	size_t capacity;
	int seen = 0;

	while (getline(&line, &capacity, from) > 0) {
		int index = parse_line(line, options->interval_ms, &time, &count);

		if (index < 0)
			continue;
		counts[index] = count;
		if (++seen % COUNTS)
			continue;
		counted |= !isnan(counts[INSTRUCTIONS]);
		print_metrics(counts, options->core, time, options->separator);
		fflush(stdout);
		/* What COMMAND left running may hold the pipe open for ever. */
		if (!options->interval_ms)
			break;
	}
	free(line);
	return counted;
}

int stat_main(int argc, char **argv)
{
	struct options options = parse_options(argc, argv);
	struct perf_run perf = {};
	int log[2], status;
	bool counted;

	options.core = choose_core(options.core);
	if (pipe2(log, O_CLOEXEC))
		err(1, "pipe");

	perf_add_all(&perf, (char *[]) { "stat", "-a", "-x", ";", "-e", event_list(options.core),
					 "--log-fd", text_of("%d", log[1]), NULL });
	if (options.interval_ms)
		perf_add_all(&perf, (char *[]) { "-I", text_of("%u", options.interval_ms), NULL });
	if (options.runs)
		perf_add_all(&perf, (char *[]) { "-r", text_of("%u", options.runs), NULL });
	perf_add(&perf, "--");
	perf_add_all(&perf, options.command);

	fcntl(log[1], F_SETFD, 0);
	perf_start(&perf);
	close(log[1]);
	counted = report_counts(checked(fdopen(log[0], "r")), &options);
	status = perf_wait(&perf);

	if (!counted)
		warnx("perf could not count on core %d; 'extpmu status' may say why", options.core);
	return status ?: !counted;
}
