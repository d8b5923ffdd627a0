// SPDX-License-Identifier: GPL-2.0
/* extpmu stat --mvp: all 15 events from two counters, and what they say. */

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mvp.h"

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
/* When events take turns, each of the others shares a group with mvp_run. */
#define GROUPS	(EVENTS - 1)

/* A group that saw less than this of its fair share of the work makes a poor estimate. */
#define MIN_FAIR_SHARE 0.5

struct mvp {
	const char *name;
	double clock_hz, seconds, cycles[EVENTS];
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

	if (separator) {
		print_fields(time, separator, utilisation, 1, "%", mvp, "utilisation");
		for (size_t i = 0; i < EVENTS; i++)
			print_fields(time, separator, mvp->cycles[i], 0, "cycles", mvp,
				     events[i].name);
		return;
	}

	if (time)
		printf("\n%s at %s s:", mvp->name, time);
	else
		printf("\n%s over %.3f s:", mvp->name, mvp->seconds);
	if (!mvp->seconds)
		puts(" not counted");
	else if (!mvp->cycles[RUN])
		puts(" idle");
	else
		print_table(mvp, utilisation);
}

/*
 * A group's two counts cover the very same programs, so their ratio holds
 * however busy the MVP was in its turns. The groups' mvp_run adds up to all of it.
 * Return: what is wrong with the estimates, or NULL.
 */
static const char *estimate(struct mvp *mvp, const struct stat_count *counts)
{
	double run = 0, least_run = INFINITY, ns = 0, most_percent = 0;

	for (size_t group = 0; group < GROUPS; group++) {
		const struct stat_count *leader = &counts[2 * group];
		double seen = leader->running_ns ? leader->value : 0;

		run += seen;
		least_run = fmin(least_run, seen);
		ns += leader->running_ns;
		most_percent += leader->running_ns ? leader->running_percent + 1 : 0;
	}

	mvp->seconds = ns / NS_PER_SECOND;
	mvp->cycles[RUN] = ns ? run : NAN;
	for (size_t group = 0; group < GROUPS; group++)
		mvp->cycles[1 + group] = !run ? mvp->cycles[RUN] :
			run * counts[2 * group + 1].value / counts[2 * group].value;

	if (run && most_percent < 100)
		return "had another user of its counters, whose turns are missing from the counts";
	if (least_run < MIN_FAIR_SHARE * run / GROUPS)
		return "ran too briefly or unevenly for estimates; --exact counts every event";
	return NULL;
}

static void report_estimates(struct stat_job *job, const char *time)
{
	struct measurement *measurement = (struct measurement *)job;

	for (size_t i = 0; i < measurement->mvp_count; i++) {
		struct mvp *mvp = &measurement->mvps[i];
		const char *doubt = estimate(mvp, job->counts + i * 2 * GROUPS);

		print_mvp(mvp, time, job->options->separator);
		fflush(stdout);
		if (doubt)
			warnx("%s %s", mvp->name, doubt);
	}
}

static void add_group(struct stat_job *job, const struct mvp *mvp, size_t first, size_t second)
{
	char *group = text_of("{%s/%s/,%s/%s/}", mvp->name, events[first].name, mvp->name,
			      events[second].name);

	job->events = job->count ? text_of("%s,%s", job->events, group) : group;
	job->count += 2;
}

static int measure_in_turns(struct measurement *measurement)
{
	struct stat_job *job = &measurement->job;

	for (size_t i = 0; i < measurement->mvp_count; i++)
		for (size_t event = 1; event < EVENTS; event++)
			add_group(job, &measurement->mvps[i], RUN, event);
	job->unscaled = true;
	job->report = report_estimates;
	return stat_run(job);
}

static int measure_in_passes(struct measurement *measurement)
{
	struct stat_job *job = &measurement->job;

	/* The odd event out is paired with mvp_run, so the last pass gives the utilisation. */
	for (size_t first = 0; first < EVENTS; first += 2) {
		size_t second = (first + 1) % EVENTS;
		int status;

		job->count = 0;
		for (size_t i = 0; i < measurement->mvp_count; i++)
			add_group(job, &measurement->mvps[i], first, second);
		status = stat_run(job);
		if (job->interrupted)
			errx(1, "interrupted before every event was counted");
		if (status || !job->counted)
			return status;

		for (size_t i = 0; i < measurement->mvp_count; i++) {
			const struct stat_count *pair = &job->counts[2 * i];
			struct mvp *mvp = &measurement->mvps[i];

			if (pair->running_percent < 100)
				errx(1, "--exact needs %s's counters to itself", mvp->name);
			mvp->seconds = pair->running_ns / NS_PER_SECOND;
			mvp->cycles[first] = pair[0].value;
			mvp->cycles[second] = pair[1].value;
		}
	}

	for (size_t i = 0; i < measurement->mvp_count; i++)
		print_mvp(&measurement->mvps[i], NULL, job->options->separator);
	return 0;
}

int mvp_stat(const struct stat_options *options)
{
	struct measurement measurement = { .job.options = options };
	int status;

	find_mvps(&measurement);
	status = options->exact ? measure_in_passes(&measurement) : measure_in_turns(&measurement);
	if (!measurement.job.counted)
		warnx("perf could not count on the MVP; 'extpmu status' may say why");
	return status ?: !measurement.job.counted;
}
