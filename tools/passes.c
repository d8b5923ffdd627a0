// SPDX-License-Identifier: GPL-2.0
/* extpmu passes: splits a recording of firmware into busy stretches, and explains the worst. */

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "passes.h"

#define NS_PER_US 1000.0

/* The driver's samples are at most 1.5 periods apart, unless Linux delays one. */
#define GAP_PERIODS 3

static const char usage[] =
	"usage: extpmu passes --idle SYMBOL[,SYMBOL]... [-i RECORDING]\n\n"
	"Splits what 'extpmu record' saw into the stretches between visits to the idle\n"
	"functions, and compares the longest with a typical one. The default RECORDING\n"
	"is perf.data.\n";

struct stretch {
	/* Its samples. There is one before the first and one at the end. */
	size_t first, end;
	__u64 ns;
};

struct analysis {
	struct profile profile;
	/* By function, with a last entry for addresses that are in none. */
	bool *is_idle;
	__u64 period_ns;
	/* Some cores give no sample while they wait for an interrupt. */
	bool gaps_are_idle;
	struct stretch *stretches;
	size_t count, broken;
};

struct row {
	const char *name;
	__u64 worst, typical;
};

static void mark_idle(struct analysis *analysis, char *names)
{
	const struct firmware *firmware = &analysis->profile.firmware;
	const char *name;

	analysis->is_idle = checked(calloc(firmware->function_count + 1, sizeof(bool)));
	while ((name = strsep(&names, ","))) {
		bool found = false;

		for (size_t i = 0; i < firmware->function_count; i++) {
			if (strcmp(firmware->functions[i].name, name))
				continue;
			/* Samples go by one of the names that an address has. */
			analysis->is_idle[profile_function_at(&analysis->profile,
							      firmware->functions[i].start)] = true;
			found = true;
		}
		if (!found)
			errx(1, "%s has no function '%s'; if it was inlined, name its caller",
			     basename(firmware->path), name);
	}
}

static bool is_idle(const struct analysis *analysis, size_t sample)
{
	return analysis->is_idle[analysis->profile.samples[sample].function];
}

static __u64 time_before(const struct analysis *analysis, size_t sample)
{
	return analysis->profile.samples[sample].ns - analysis->profile.samples[sample - 1].ns;
}

static bool follows_gap(const struct analysis *analysis, size_t sample)
{
	return time_before(analysis, sample) > GAP_PERIODS * analysis->period_ns;
}

static int by_value(const void *a, const void *b)
{
	const __u64 *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

static void study_sampling(struct analysis *analysis)
{
	size_t count = analysis->profile.count, gaps = 0, idle_visits = 0;
	__u64 *intervals = checked(calloc(count, sizeof(*intervals)));

	for (size_t i = 1; i < count; i++)
		intervals[i] = time_before(analysis, i);
	qsort(intervals, count, sizeof(*intervals), by_value);
	analysis->period_ns = intervals[count / 2];
	free(intervals);

	for (size_t i = 1; i < count; i++) {
		gaps += follows_gap(analysis, i);
		idle_visits += is_idle(analysis, i) && !is_idle(analysis, i - 1);
	}
	analysis->gaps_are_idle = gaps > idle_visits;
}

/* A sample stands for the time from halfway after the one before to halfway to the next. */
static __u64 weight(const struct analysis *analysis, size_t sample)
{
	__u64 ns = 0;

	for (size_t i = sample; i <= sample + 1; i++)
		ns += follows_gap(analysis, i) ? analysis->period_ns : time_before(analysis, i);
	return ns / 2;
}

static void add_stretch(struct analysis *analysis, size_t first, size_t end)
{
	struct stretch stretch = { .first = first, .end = end };

	/* The recording began or ended inside it. */
	if (!first || end == analysis->profile.count)
		return;
	/* A gap could hide idle time, and two passes would then look like one long one. */
	for (size_t i = first; i <= end && !analysis->gaps_are_idle; i++) {
		if (follows_gap(analysis, i)) {
			analysis->broken++;
			return;
		}
	}

	for (size_t i = first; i < end; i++)
		stretch.ns += weight(analysis, i);
	analysis->stretches[analysis->count++] = stretch;
}

static int by_length(const void *a, const void *b)
{
	const struct stretch *first = a, *second = b;

	return by_value(&first->ns, &second->ns);
}

static void find_stretches(struct analysis *analysis)
{
	size_t samples = analysis->profile.count, end;

	analysis->stretches = checked(calloc(samples, sizeof(struct stretch)));
	for (size_t first = 0; first < samples; first = end) {
		end = first + 1;
		if (is_idle(analysis, first))
			continue;
		while (end < samples && !is_idle(analysis, end) &&
		       !(analysis->gaps_are_idle && follows_gap(analysis, end)))
			end++;
		add_stretch(analysis, first, end);
	}
	qsort(analysis->stretches, analysis->count, sizeof(struct stretch), by_length);
}

static int by_excess(const void *a, const void *b)
{
	const struct row *first = a, *second = b;
	__s64 difference = (second->worst - second->typical) - (first->worst - first->typical);

	return (difference > 0) - (difference < 0);
}

static void print_functions(const struct analysis *analysis, const struct stretch *worst,
			    const struct stretch *typical)
{
	const struct profile *profile = &analysis->profile;
	size_t named = profile->firmware.function_count;
	struct row *rows = checked(calloc(named + 1, sizeof(*rows)));

	for (size_t i = 0; i <= named; i++)
		rows[i].name = i < named ? profile->firmware.functions[i].name : "[unknown]";
	for (size_t i = worst->first; i < worst->end; i++)
		rows[profile->samples[i].function].worst += weight(analysis, i);
	for (size_t i = typical->first; i < typical->end; i++)
		rows[profile->samples[i].function].typical += weight(analysis, i);
	qsort(rows, named + 1, sizeof(*rows), by_excess);

	printf("\n%14s %14s %14s  function\n", "worst (us)", "typical (us)", "excess (us)");
	for (const struct row *row = rows; row <= rows + named; row++)
		if (row->worst || row->typical)
			printf("%14.1f %14.1f %+14.1f  %s\n", row->worst / NS_PER_US,
			       row->typical / NS_PER_US,
			       (__s64)(row->worst - row->typical) / NS_PER_US, row->name);
	free(rows);
}

/* A sample has the counts since the one before, so a stretch's tail is in the next. */
static __u64 count_in(const struct profile *profile, const struct stretch *stretch, size_t event)
{
	__u64 count = 0;

	for (size_t i = stretch->first; i <= stretch->end; i++)
		count += profile->samples[i].counts[event];
	return count;
}

static void print_counts(const struct profile *profile, const struct stretch *worst,
			 const struct stretch *typical)
{
	__s64 in_worst = worst->end - worst->first, in_typical = typical->end - typical->first;

	printf("\n%14s %14s %14s  count\n", "worst", "typical", "excess");
	printf("%14lld %14lld %+14lld  samples\n", in_worst, in_typical, in_worst - in_typical);
	for (size_t i = 0; i < profile->event_count; i++) {
		in_worst = count_in(profile, worst, i);
		in_typical = count_in(profile, typical, i);
		printf("%14lld %14lld %+14lld  %s\n", in_worst, in_typical, in_worst - in_typical,
		       profile->events[i]);
	}
}

static void report(const struct analysis *analysis)
{
	const struct stretch *typical = &analysis->stretches[(analysis->count - 1) / 2];
	const struct stretch *worst = &analysis->stretches[analysis->count - 1];

	printf("stretches  %12zu\n", analysis->count);
	printf("minimum    %12.1f us\n", analysis->stretches[0].ns / NS_PER_US);
	printf("median     %12.1f us\n", typical->ns / NS_PER_US);
	printf("maximum    %12.1f us, from time %.6f\n", worst->ns / NS_PER_US,
	       analysis->profile.samples[worst->first].ns / 1e9);
	printf("resolution %12.1f us\n", analysis->period_ns / NS_PER_US);
	print_functions(analysis, worst, typical);
	print_counts(&analysis->profile, worst, typical);
	fflush(stdout);

	if (analysis->broken)
		warnx("%zu stretches are left out, because samples are missing in them",
		      analysis->broken);
	if (analysis->gaps_are_idle)
		warnx("idle time gave few samples, so gaps between samples count as idle");
	if (typical->end - typical->first < GAP_PERIODS)
		warnx("a typical stretch has hardly any samples; record with a smaller -c");
}

int passes_main(int argc, char **argv)
{
	static const struct option names[] = {
		{ "idle", required_argument, NULL, 'd' },
		{ "input", required_argument, NULL, 'i' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	const char *input = "perf.data";
	struct analysis analysis = {};
	char *idle = NULL;
	int option;

	while ((option = getopt_long(argc, argv, "i:h", names, NULL)) != -1) {
		if (option == 'd') {
			idle = idle ? text_of("%s,%s", idle, optarg) : optarg;
		} else if (option == 'i') {
			input = optarg;
		} else {
			fputs(usage, option == 'h' ? stdout : stderr);
			return option == 'h' ? 0 : EXIT_USAGE;
		}
	}
	if (argv[optind])
		errx(EXIT_USAGE, "to read the recording %s, put -i before it", argv[optind]);
	if (!idle)
		errx(EXIT_USAGE, "name the firmware's idle function with --idle\n%s", usage);

	profile_read(&analysis.profile, input);
	mark_idle(&analysis, text_of("%s", idle));
	study_sampling(&analysis);
	find_stretches(&analysis);
	if (!analysis.count)
		errx(1, "%s holds no whole stretch: the core must leave %s and come back", input,
		     idle);
	report(&analysis);
	return 0;
}
