// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/breakdown.h"
#include "cmd/messages.h"
#include "cmd/options.h"
#include "cmd/passes.h"
#include "firmware/lookup.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

static const char usage[] =
	"usage: extpmu passes --idle FUNCTIONS [-i RECORDING]\n\n"
	"Splits what 'extpmu record' saw into the busy stretches between visits to the\n"
	"idle functions, and compares the longest with a typical one.\n\n"
	"  --idle FUNCTIONS       with commas between them; may be repeated\n"
	"  -i, --input RECORDING  the default is perf.data\n";

enum { IDLE = LONG_ONLY };

static const struct option names[] = {
	{ "idle", required_argument, NULL, IDLE },
	{ "input", required_argument, NULL, 'i' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static double us(__s64 ns)
{
	return (double)ns / NS_PER_US;
}

static struct moment *find_moments(const struct profile *profile, const char *idle_names)
{
	__autofree bool *is_idle = checked(calloc(profile->images.function_count + 1, 1));
	struct moment *moments = checked(calloc(profile->count, sizeof(*moments)));

	or_exit(lookup_functions(is_idle, &profile->images, idle_names));
	for (size_t i = 0; i < profile->count; i++) {
		const struct profile_sample *sample = &profile->samples[i];

		moments[i].ns = sample->ns;
		moments[i].idle = sample->asleep || is_idle[sample->function];
	}
	return moments;
}

static void print_times(__u64 worst_ns, __u64 typical_ns, const char *name)
{
	__autofree char *safe = printable(name);

	printf("%14.1f %14.1f %+14.1f  %s\n", us(worst_ns), us(typical_ns),
	       us(worst_ns - typical_ns), safe);
}

static void print_functions(const struct profile *profile, const struct passes *passes)
{
	struct breakdown_row *rows;
	size_t count = breakdown_by_function(&rows, profile, passes);

	printf("\n%14s %14s %14s  function\n", "worst (us)", "typical (us)", "excess (us)");
	for (size_t i = 0; i < count; i++) {
		struct location at = imageset_function(&profile->images, rows[i].function);

		print_times(rows[i].worst_ns, rows[i].typical_ns,
			    at.function ? at.function->name : "[unknown]");
	}
	if (passes->worst.gaps || passes->typical.gaps)
		print_times(passes->worst.gap_ns, passes->typical.gap_ns, "[gaps]");
	free(rows);
}

static void print_count(__u64 worst, __u64 typical, const char *name)
{
	__autofree char *safe = printable(name);

	printf("%14llu %14llu %+14lld  %s\n", worst, typical, (__s64)(worst - typical), safe);
}

static void print_counts(const struct profile *profile, const struct passes *passes)
{
	const struct stretch *worst = &passes->worst, *typical = &passes->typical;

	printf("\n%14s %14s %14s  count\n", "worst", "typical", "excess");
	print_count(worst->end - worst->first, typical->end - typical->first, "samples");
	for (size_t i = 0; i < profile->event_count; i++)
		print_count(breakdown_count(profile, worst, i),
			    breakdown_count(profile, typical, i), profile->events[i]);
}

static const char *bound_of(const struct stretch *stretch)
{
	if (stretch->open_start || stretch->open_end)
		return stretch->gaps ? " at least, unless a gap hides idle time" : " at least";
	return stretch->gaps ? " at most" : "";
}

static void print_length(const char *name, const struct stretch *stretch, char end)
{
	printf("%-10s %12.1f us%s%c", name, us(stretch->ns), bound_of(stretch), end);
}

/* A stretch of no samples starts at the idle one before it. */
static void print_start(const struct passes *passes, const struct stretch *stretch)
{
	size_t sample = stretch->first - (stretch->first && stretch->first == stretch->end);

	printf(" from time %.6f\n", (double)passes->moments[sample].ns / NS_PER_SECOND);
}

static void print_maximum(const struct passes *passes)
{
	const struct stretch *worst = &passes->worst;

	print_length("maximum", worst, ',');
	print_start(passes, worst);
	if (worst->open_start || worst->open_end)
		printf("  the recording %s in it\n", worst->open_end ? "ends" : "begins");
	if (worst->gaps)
		printf("  at least %12.1f us: idle time could hide in %zu %s, %.1f us in all\n",
		       us(passes->least_maximum_ns), worst->gaps, worst->gaps > 1 ? "gaps" : "gap",
		       us(worst->gap_ns));
	if (passes->rival.ns > worst->ns) {
		printf("  up to    %12.1f us could hide in gaps elsewhere,", us(passes->rival.ns));
		print_start(passes, &passes->rival);
	}
}

static void report(const struct profile *profile, const struct passes *passes)
{
	printf("stretches  %12zu", passes->count);
	if (passes->with_gaps)
		printf(" of which %zu with gaps", passes->with_gaps);
	putchar('\n');
	if (passes->count) {
		print_length("minimum", &passes->shortest, '\n');
		print_length("median", &passes->typical, '\n');
	}
	print_maximum(passes);
	printf("resolution %12.1f us\n", us(passes->period_ns));
	print_functions(profile, passes);
	print_counts(profile, passes);
	fflush(stdout);

	if (!passes->count)
		warnx("no stretch both begins and ends in the recording, so none is typical");
	else if (passes->typical.end - passes->typical.first < GAP_PERIODS)
		warnx("a typical stretch has hardly any samples; record with a smaller -c");
	if (2 * passes->with_gaps > passes->count)
		warnx("most stretches have gaps; write a less busy CPU to the PMU's cpumask");
}

int passes_main(int argc, char **argv)
{
	static const int repeatable[] = { IDLE, 0 };
	struct option_reader reader = { .names = names, .repeatable = repeatable, .usage = usage };
	const char *input = "perf.data", *idle = NULL;
	struct moment *moments;
	struct profile profile;
	struct passes passes;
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

	or_exit(profile_read(&profile, input));
	moments = find_moments(&profile, idle);
	if (!passes_find(&passes, moments, profile.count))
		errx(1, "%s holds no whole stretch: for at least %.1f us, the core was %s in %s",
		     input, us(moments[profile.count - 1].ns - moments->ns),
		     moments->idle ? "seen only" : "never seen", idle);
	report(&profile, &passes);
	free(moments);
	profile_free(&profile);
	return 0;
}
