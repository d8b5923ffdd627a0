// SPDX-License-Identifier: GPL-2.0
/* extpmu stat: runs perf stat, and hands each set of counts to metrics.c or mvp-stat.c. */

#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "metrics.h"
#include "mvp.h"

static const char usage[] =
	"usage: extpmu stat [--core N] [-I MS] [-r RUNS] [-x SEPARATOR] [-- COMMAND]\n"
	"       extpmu stat --mvp [--exact] [-I MS] [-r RUNS] [-x SEPARATOR] [-- COMMAND]\n\n"
	"Measures an A53 core, or every MVP, until COMMAND ends or Ctrl-C.\n\n"
	"  --mvp         print utilisation and stalls, estimated as the events take turns\n"
	"  --exact       count them instead, by running COMMAND 8 times\n"
	"  -I MS         print every MS milliseconds\n"
	"  -r RUNS       run COMMAND that often, and use the mean counts\n"
	"  -x SEPARATOR  print lines of [time,]value,unit,name\n";

static unsigned int positive_number(const char *option, const char *text)
{
	unsigned int value = parse_number(option, text);

	if (!value)
		errx(EXIT_USAGE, "%s must be at least 1", option);
	return value;
}

static struct stat_options parse_options(int argc, char **argv)
{
	static const struct option names[] = {
		{ "core", required_argument, NULL, 'c' },
		{ "mvp", no_argument, NULL, 'm' },
		{ "exact", no_argument, NULL, 'e' },
		{ "interval-print", required_argument, NULL, 'I' },
		{ "repeat", required_argument, NULL, 'r' },
		{ "field-separator", required_argument, NULL, 'x' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct stat_options options = { .core = ANY_CORE };
	int option;

	while ((option = getopt_long(argc, argv, "+I:r:x:h", names, NULL)) != -1) {
		switch (option) {
		case 'c':
			options.core = parse_number("--core", optarg);
			break;
		case 'm':
			options.mvp = true;
			break;
		case 'e':
			options.exact = true;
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
		errx(EXIT_USAGE, "choose -I or -r, not both");
	if (options.mvp && options.core != ANY_CORE)
		errx(EXIT_USAGE, "choose --core or --mvp, not both");
	if (options.exact && (!options.mvp || !*options.command || options.interval_ms))
		errx(EXIT_USAGE, "--exact needs --mvp and a command to repeat, and cannot have -I");
	return options;
}

/* Return: whether a line of perf's holds a count. */
static bool parse_line(char *line, bool has_time, char **time, struct stat_count *count)
{
	char *value, *event, *running_ns, *end;

	*time = has_time ? strsep(&line, ";") : NULL;
	value = strsep(&line, ";");
	strsep(&line, ";");
	event = strsep(&line, ";");
	running_ns = strsep(&line, ";");
	if (!line || !*event)
		return false;

	/* What was not counted has words in place of a number. */
	*count = (struct stat_count) { strtod(value, &end), atof(running_ns), atof(line) };
	if (end == value)
		*count = (struct stat_count) { .value = NAN };
	if (*time)
		*time += strspn(*time, " ");
	return true;
}

static void report(struct stat_job *job, const char *time)
{
	if (job->report)
		job->report(job, time);
	fflush(stdout);
}

/* Reports each interval. Return: whether there was a set of totals instead. */
static bool read_counts(FILE *from, struct stat_job *job)
{
	bool has_time = job->options->interval_ms;
	size_t capacity, seen = 0;
	char *line = NULL, *time;

	/* What COMMAND left running may hold the pipe open for ever. */
	while (seen < job->count && getline(&line, &capacity, from) > 0) {
		if (!parse_line(line, has_time, &time, &job->counts[seen]) || ++seen < job->count)
			continue;
		job->counted |= !isnan(job->counts[job->witness].value);
		if (has_time) {
			report(job, time);
			seen = 0;
		}
	}
	free(line);
	return seen == job->count;
}

/* Return: as read_counts(). */
static bool run_perf(struct stat_job *job, int *status)
{
	const struct stat_options *options = job->options;
	struct perf_run perf = {};
	bool has_totals;
	FILE *counts;
	int log[2];

	if (pipe2(log, O_CLOEXEC))
		err(1, "pipe");

	perf_add_all(&perf, (char *[]) { "stat", "-a", "-x", ";", "-e", job->events, NULL });
	perf_add_all(&perf, (char *[]) { "--log-fd", text_of("%d", log[1]), NULL });
	if (job->unscaled)
		perf_add(&perf, "--no-scale");
	if (options->interval_ms)
		perf_add_all(&perf, (char *[]) { "-I", text_of("%u", options->interval_ms), NULL });
	perf_add(&perf, "--");
	perf_add_all(&perf, options->command);

	fcntl(log[1], F_SETFD, 0);
	perf_start(&perf);
	close(log[1]);
	counts = checked(fdopen(log[0], "r"));
	has_totals = read_counts(counts, job);
	*status = perf_wait(&perf);
	job->interrupted = perf.interrupted;
	fclose(counts);
	return has_totals;
}

/* One event, over the runs in which it had a turn. */
struct sum {
	struct stat_count of;
	unsigned int runs;
};

static void add_run(struct sum *sum, const struct stat_count *count)
{
	if (isnan(count->value))
		return;
	sum->of.value += count->value;
	sum->of.running_ns += count->running_ns;
	sum->of.running_percent += count->running_percent;
	sum->runs++;
}

/* A run without a turn adds 0 to an unscaled count, and says nothing of a scaled one. */
static struct stat_count mean(const struct sum *sum, unsigned int runs, bool unscaled)
{
	return (struct stat_count) {
		.value = sum->runs ? sum->of.value / (unscaled ? runs : sum->runs) : NAN,
		.running_ns = sum->of.running_ns / runs,
		.running_percent = sum->of.running_percent / runs,
	};
}

/* perf's own -r would drop every event that had no turn in the last run. */
int stat_run(struct stat_job *job)
{
	struct sum *sums = checked(calloc(job->count, sizeof(*sums)));
	unsigned int runs = 0;
	int status;

	job->counts = checked(reallocarray(job->counts, job->count, sizeof(*job->counts)));
	job->counted = false;
	while (run_perf(job, &status)) {
		for (size_t i = 0; i < job->count; i++)
			add_run(&sums[i], &job->counts[i]);
		if (++runs >= job->options->runs || job->interrupted)
			break;
	}

	if (runs) {
		for (size_t i = 0; i < job->count; i++)
			job->counts[i] = mean(&sums[i], runs, job->unscaled);
		report(job, NULL);
	}
	free(sums);
	return status;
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

static void report_core(struct stat_job *job, const char *time)
{
	double values[COUNTS];

	for (int i = 0; i < COUNTS; i++)
		values[i] = job->counts[i].value;
	print_metrics(values, job->options->core, time, job->options->separator);
}

int stat_main(int argc, char **argv)
{
	struct stat_options options = parse_options(argc, argv);
	struct stat_job job = {
		.count = COUNTS,
		.witness = INSTRUCTIONS,
		.report = report_core,
		.options = &options,
	};
	int status;

	if (options.mvp)
		return mvp_stat(&options);

	options.core = choose_core(options.core);
	job.events = event_list(options.core);
	status = stat_run(&job);
	if (!job.counted)
		warnx("perf could not count on core %d; 'extpmu status' may say why", options.core);
	return status ?: !job.counted;
}
