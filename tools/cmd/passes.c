// SPDX-License-Identifier: GPL-2.0
/* extpmu passes: splits a recording of firmware into busy stretches, and explains the worst. */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <extpmu/a53.h>

#include "cmd/options.h"
#include "profile/profile.h"
#include "analysis/passes.h"

#define NS_PER_US 1000.0

static const char usage[] =
	"usage: extpmu passes --idle SYMBOL[,SYMBOL]... [-i RECORDING]\n\n"
	"Splits what 'extpmu record' saw into the stretches between visits to the idle\n"
	"functions, and compares the longest with a typical one. The default RECORDING\n"
	"is perf.data.\n";

struct analysis {
	struct profile profile;
	/* By function, with a last entry for addresses that are in none. */
	bool *is_idle;
	struct passes passes;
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

static bool find_passes(struct analysis *analysis)
{
	const struct profile *profile = &analysis->profile;
	struct moment *moments = checked(calloc(profile->count, sizeof(*moments)));

	for (size_t i = 0; i < profile->count; i++) {
		const struct profile_sample *sample = &profile->samples[i];

		moments[i].ns = sample->ns;
		moments[i].idle = sample->address == ASLEEP_IP ||
				  analysis->is_idle[sample->function];
	}
	return passes_find(&analysis->passes, moments, profile->count);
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
		rows[profile->samples[i].function].worst += passes_weight(&analysis->passes, i);
	for (size_t i = typical->first; i < typical->end; i++)
		rows[profile->samples[i].function].typical += passes_weight(&analysis->passes, i);
	qsort(rows, named + 1, sizeof(*rows), by_excess);

	printf("\n%14s %14s %14s  function\n", "worst (us)", "typical (us)", "excess (us)");
	for (const struct row *row = rows; row <= rows + named; row++)
		if (row->worst || row->typical)
			printf("%14.1f %14.1f %+14.1f  %s\n", row->worst / NS_PER_US,
			       row->typical / NS_PER_US,
			       (__s64)(row->worst - row->typical) / NS_PER_US, row->name);
	if (worst->gaps || typical->gaps)
		printf("%14.1f %14.1f %+14.1f  [gaps]\n", worst->gap_ns / NS_PER_US,
		       typical->gap_ns / NS_PER_US,
		       (__s64)(worst->gap_ns - typical->gap_ns) / NS_PER_US);
	free(rows);
}

/* A sample has the counts since the one before, so a stretch's tail is in the next. */
static __u64 count_in(const struct profile *profile, const struct stretch *stretch, size_t event)
{
	__u64 count = 0;

	if (stretch->first == stretch->end)
		return 0;
	for (size_t i = stretch->first; i <= stretch->end && i < profile->count; i++)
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

static const char *bound_of(const struct stretch *stretch)
{
	if (stretch->open_start || stretch->open_end)
		return stretch->gaps ? " at least, unless a gap hides idle time" : " at least";
	return stretch->gaps ? " at most" : "";
}

static void print_length(const char *name, const struct stretch *stretch, const char *rest)
{
	printf("%-10s %12.1f us%s%s\n", name, stretch->ns / NS_PER_US, bound_of(stretch), rest);
}

static char *start_of(const struct passes *passes, const struct stretch *stretch)
{
	size_t sample = stretch->first - (stretch->first == stretch->end);

	return text_of(", from time %.6f", passes->moments[sample].ns / 1e9);
}

static void print_maximum(const struct passes *passes)
{
	const struct stretch *worst = &passes->worst;

	print_length("maximum", worst, start_of(passes, worst));
	if (worst->open_start || worst->open_end)
		printf("  the recording %s in it\n", worst->open_end ? "ends" : "begins");
	if (worst->gaps)
		printf("  at least %12.1f us: idle time could hide in %zu %s, %.1f us in all\n",
		       passes->least_maximum_ns / NS_PER_US, worst->gaps,
		       worst->gaps > 1 ? "gaps" : "gap", worst->gap_ns / NS_PER_US);
	if (passes->rival.ns > worst->ns)
		printf("  up to    %12.1f us could hide in gaps elsewhere%s\n",
		       passes->rival.ns / NS_PER_US, start_of(passes, &passes->rival));
}

static void report(const struct analysis *analysis)
{
	const struct passes *passes = &analysis->passes;

	printf("stretches  %12zu", passes->count);
	if (passes->with_gaps)
		printf(" of which %zu with gaps", passes->with_gaps);
	putchar('\n');
	if (passes->count) {
		print_length("minimum", &passes->shortest, "");
		print_length("median", &passes->typical, "");
	}
	print_maximum(passes);
	printf("resolution %12.1f us\n", passes->period_ns / NS_PER_US);
	print_functions(analysis, &passes->worst, &passes->typical);
	print_counts(&analysis->profile, &passes->worst, &passes->typical);
	fflush(stdout);

	if (!passes->count)
		warnx("no stretch both begins and ends in the recording, so none is typical");
	else if (passes->typical.end - passes->typical.first < GAP_PERIODS)
		warnx("a typical stretch has hardly any samples; record with a smaller -c");
	if (2 * passes->with_gaps > passes->count)
		warnx("most stretches have gaps; write a less busy CPU to the PMU's cpumask");
}

enum { IDLE = LONG_ONLY };

int passes_main(int argc, char **argv)
{
	static const struct option names[] = {
		{ "idle", required_argument, NULL, IDLE },
		{ "input", required_argument, NULL, 'i' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	static const int repeatable[] = { IDLE, 0 };
	struct option_reader reader = { .names = names, .repeatable = repeatable, .usage = usage };
	const char *input = "perf.data";
	struct analysis analysis = {};
	char *idle = NULL;
	int option;

	while ((option = next_option(&reader, argc, argv)) != -1) {
		if (option == IDLE)
			idle = idle ? text_of("%s,%s", idle, optarg) : optarg;
		else
			input = optarg;
	}
	if (argv[optind])
		errx(EXIT_USAGE, "to read the recording %s, put -i before it", argv[optind]);
	if (!idle)
		errx(EXIT_USAGE, "name the firmware's idle function with --idle\n%s", usage);

	profile_read(&analysis.profile, input);
	mark_idle(&analysis, text_of("%s", idle));
	if (!find_passes(&analysis))
		errx(1, "%s holds no whole stretch: for at least %.1f us, the core was %s in %s",
		     input, (analysis.profile.samples[analysis.profile.count - 1].ns -
			     analysis.profile.samples[0].ns) / NS_PER_US,
		     analysis.passes.moments[0].idle ? "seen only" : "never seen", idle);
	report(&analysis);
	return 0;
}
