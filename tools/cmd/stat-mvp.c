// SPDX-License-Identifier: GPL-2.0
/* extpmu stat --mvp: all 15 events from two counters, and what they say. */

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pmu/mvp.h"

#define NS_PER_SECOND 1e9

/* In the order of the breakdown. */
static const struct {
	const char *name, *label;
} events[] = {
	{ "mvp_run", "running" },
	{ "mvp_cmd", "  issuing an instruction" },
	{ "mvp_aluactive", "    with an ALU operation" },
	{ "mvp_noop", "    without one" },
	{ "mvp_stall", "  stalled, by causes that can overlap:" },
	{ "mvp_pipestall", "    the ALU's pipeline" },
	{ "mvp_busstall", "    the bus" },
	{ "mvp_load0stall", "      load stream 0" },
	{ "mvp_load1stall", "      load stream 1" },
	{ "mvp_storestall", "      the store stream" },
	{ "mvp_iofencestall", "    a memory hazard" },
	{ "mvp_load0fencestall", "      load stream 0" },
	{ "mvp_load1fencestall", "      load stream 1" },
	{ "mvp_load0ahbstall", "  wait states on load port 0, hidden or not" },
	{ "mvp_load1ahbstall", "  wait states on load port 1, hidden or not" },
};

#define EVENTS	ARRAY_SIZE(events)
#define RUN	0

/* How far --exact lets the runs of its command differ. */
#define RUN_TOLERANCE 0.1

struct mvp {
	const char *folder, *name;
	/* The cycles are NAN if they were withheld. */
	double clock_hz, seconds, cycles[EVENTS];
	/* Whether a long program has made the cycles those of several intervals. */
	bool held_back;
	bool ever_counted;
	/* The last reason given for a missing figure. */
	const char *reason;
};

struct measurement {
	struct stat_job job;
	struct mvp *mvps;
	size_t mvp_count;
};

static void find_mvps(struct measurement *measurement)
{
	glob_t pmus;

	if (glob(MVP_PMUS, 0, NULL, &pmus))
		errx(1, "there is no MVP PMU; 'extpmu status' may say why");
	measurement->mvp_count = pmus.gl_pathc;
	measurement->mvps = checked(calloc(pmus.gl_pathc, sizeof(struct mvp)));
	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		char *path = text_of("%s/caps/clock_hz", pmus.gl_pathv[i]), *hz = read_line(path);

		if (!hz)
			err(1, "%s", path);
		measurement->mvps[i].folder = pmus.gl_pathv[i];
		measurement->mvps[i].name = basename(pmus.gl_pathv[i]);
		measurement->mvps[i].clock_hz = atof(hz);
	}
}

static void print_fields(const char *time, const char *separator, double value, int decimals,
			 const char *unit, const struct mvp *mvp, const char *key)
{
	if (time)
		printf("%s%s", time, separator);
	if (isfinite(value))
		printf("%.*f", decimals, value);
	printf("%s%s%s%s/%s\n", separator, unit, separator, mvp->name, key);
}

static void print_table(const struct mvp *mvp, double utilisation)
{
	printf(" %.1f%% utilisation of %g MHz\n", utilisation, mvp->clock_hz / 1e6);
	for (size_t i = 0; i < EVENTS; i++) {
		if (isfinite(mvp->cycles[i]))
			printf("%14.0f %6.1f%%", mvp->cycles[i],
			       100 * mvp->cycles[i] / mvp->cycles[RUN]);
		else
			printf("%14s %7s", "n/a", "");
		printf("  %-20s %s\n", events[i].name, events[i].label);
	}
}

static void print_mvp(const struct mvp *mvp, const char *time, const char *separator)
{
	double utilisation = 100 * mvp->cycles[RUN] / (mvp->clock_hz * mvp->seconds);

	/* An interval includes the whole of a short program that began just before it. */
	if (time && utilisation > 100)
		utilisation = 100;

	/* Such a line cannot say that it covers more than its own interval. */
	if (separator) {
		print_fields(time, separator, mvp->held_back ? NAN : utilisation, 1, "%", mvp,
			     "utilisation");
		for (size_t i = 0; i < EVENTS; i++)
			print_fields(time, separator, mvp->held_back ? NAN : mvp->cycles[i], 0,
				     "cycles", mvp, events[i].name);
		return;
	}

	if (!time)
		printf("\n%s over %.3f s:", mvp->name, mvp->seconds);
	else if (mvp->held_back)
		printf("\n%s at %s s, over the last %.3f s:", mvp->name, time, mvp->seconds);
	else
		printf("\n%s at %s s:", mvp->name, time);

	if (isnan(mvp->cycles[RUN]))
		puts(" not counted");
	else if (!mvp->cycles[RUN])
		puts(" idle");
	else
		print_table(mvp, utilisation);
}

/* Return: why a figure is missing, or NULL. Not every user may read the driver's reason. */
static const char *reason_for_gaps(const struct mvp *mvp)
{
	if (isnan(mvp->cycles[RUN]) || mvp->held_back)
		return "a long program was running at the start or end, or no counter was free";
	for (size_t i = 0; i < EVENTS; i++)
		if (isnan(mvp->cycles[i]))
			return "too few turns for some events; repeat the work, or use --exact";
	return NULL;
}

static void take_estimates(struct mvp *mvp, const struct stat_count *counts)
{
	const struct stat_count *run = &counts[RUN];

	mvp->held_back = run->running_ns > run->enabled_ns;
	mvp->seconds = fmax(run->running_ns, run->enabled_ns) / NS_PER_SECOND;
	mvp->ever_counted |= !isnan(run->value);
	for (size_t i = 0; i < EVENTS; i++) {
		/* Every event is a part of mvp_run. */
		if (!run->value)
			mvp->cycles[i] = 0;
		else if (mvp->held_back && i != RUN)
			mvp->cycles[i] = NAN;
		else
			mvp->cycles[i] = counts[i].value;
	}
}

static void report_estimates(struct stat_job *job, const char *time)
{
	struct measurement *measurement = (struct measurement *)job;

	for (size_t i = 0; i < measurement->mvp_count; i++) {
		struct mvp *mvp = &measurement->mvps[i];
		const char *reason;

		take_estimates(mvp, job->counts + i * EVENTS);
		print_mvp(mvp, time, job->options->separator);
		fflush(stdout);

		reason = reason_for_gaps(mvp);
		if (reason && reason != mvp->reason)
			warnx("%s: figures are missing: %s", mvp->name, reason);
		mvp->reason = reason;
	}
}

/* The driver estimates the events that take turns, and withholds what it cannot. */
static int measure_in_turns(struct measurement *measurement)
{
	struct stat_job *job = &measurement->job;
	int status;

	for (size_t i = 0; i < measurement->mvp_count; i++)
		for (size_t event = 0; event < EVENTS; event++)
			stat_add_group(job, measurement->mvps[i].folder, &events[event].name, 1,
				       event == RUN);
	job->report = report_estimates;
	status = stat_run(job);

	for (size_t i = 0; i < measurement->mvp_count; i++)
		status = status ?: !measurement->mvps[i].ever_counted;
	return status;
}

static void take_pair(struct mvp *mvp, const struct stat_count *pair, size_t first, size_t second)
{
	double run = first == RUN ? pair[0].value : mvp->cycles[RUN];

	if (isnan(pair[0].value))
		errx(1, "--exact needs %s's counters to itself, and no program across a run's ends",
		     mvp->name);
	if (fmax(pair[0].value, pair[1].value) > (1 + RUN_TOLERANCE) * run ||
	    (second == RUN && pair[1].value < (1 - RUN_TOLERANCE) * run))
		errx(1, "--exact needs the same work in every run, but %s's differed", mvp->name);

	mvp->seconds = pair->enabled_ns / NS_PER_SECOND;
	mvp->cycles[first] = pair[0].value;
	mvp->cycles[second] = pair[1].value;
}

static int measure_in_passes(struct measurement *measurement)
{
	/* The odd event out is paired with mvp_run, which the first and last runs thus share. */
	for (size_t first = 0; first < EVENTS; first += 2) {
		struct stat_job job = { .options = measurement->job.options };
		size_t second = (first + 1) % EVENTS;
		const char * const pair[] = { events[first].name, events[second].name };
		int status;

		for (size_t i = 0; i < measurement->mvp_count; i++)
			stat_add_group(&job, measurement->mvps[i].folder, pair, ARRAY_SIZE(pair),
				       true);
		status = stat_run(&job);
		if (job.interrupted)
			errx(1, "interrupted before every event was counted");
		if (status)
			return status;
		for (size_t i = 0; i < measurement->mvp_count; i++)
			take_pair(&measurement->mvps[i], &job.counts[2 * i], first, second);
	}

	for (size_t i = 0; i < measurement->mvp_count; i++)
		print_mvp(&measurement->mvps[i], NULL, measurement->job.options->separator);
	return 0;
}

int mvp_stat(const struct stat_options *options)
{
	struct measurement measurement = { .job.options = options };

	find_mvps(&measurement);
	return options->exact ? measure_in_passes(&measurement) : measure_in_turns(&measurement);
}
