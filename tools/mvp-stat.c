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
/* Above this share, time missing from the counters is only the time that reading takes. */
#define WHOLE_TIME 0.97

struct mvp {
	const char *name;
	double clock_hz, cycles[EVENTS];
	bool doubtful;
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

static void print_mvp(const struct mvp *mvp, double seconds, const char *time,
		      const struct stat_options *options)
{
	double utilisation = 100 * mvp->cycles[RUN] / (mvp->clock_hz * seconds);

	if (options->separator) {
		print_fields(time, options->separator, utilisation, 1, "%", mvp, "utilisation");
		for (size_t i = 0; i < EVENTS; i++)
			print_fields(time, options->separator, mvp->cycles[i], 0, "cycles", mvp,
				     events[i].name);
	} else {
		printf("\n%s %s %s s:", mvp->name, time ? "at" : "over",
		       time ?: text_of("%.3f", seconds));
		if (isnan(mvp->cycles[RUN]))
			puts(" not counted");
		else if (mvp->cycles[RUN])
			print_table(mvp, utilisation);
		else
			puts(" idle");
	}

	fflush(stdout);
	if (mvp->doubtful)
		warnx("%s ran too briefly or unevenly for its events to take turns, so only mvp_run is reliable; --exact counts them all",
		      mvp->name);
}

/*
 * A group's two counts cover the very same programs, so their ratio holds
 * however busy the MVP was in its turns. The groups' mvp_run adds up to all of it.
 */
static void estimate(struct mvp *mvp, const double *values, const double *running_ns,
		     double elapsed_ns)
{
	double run = 0, time_share = 0;

	for (size_t group = 0; group < GROUPS; group++) {
		run += fmax(values[2 * group], 0);
		time_share += running_ns[2 * group] / elapsed_ns;
	}
	/* Another user of the counters may have had turns too. */
	mvp->cycles[RUN] = time_share < WHOLE_TIME ? run / time_share : run;
	mvp->doubtful = false;

	for (size_t group = 0; group < GROUPS; group++) {
		double seen = fmax(values[2 * group], 0);

		mvp->cycles[1 + group] = run ? values[2 * group + 1] / seen * mvp->cycles[RUN] : 0;
		mvp->doubtful |= seen < MIN_FAIR_SHARE * run / GROUPS;
	}
}

static void report_estimates(struct stat_job *job, const char *time)
{
	struct measurement *measurement = (struct measurement *)job;

	for (size_t i = 0; i < measurement->mvp_count; i++) {
		size_t first = 1 + i * 2 * GROUPS;

		estimate(&measurement->mvps[i], job->values + first, job->running_ns + first,
			 job->values[0]);
		print_mvp(&measurement->mvps[i], job->values[0] / NS_PER_SECOND, time, job->options);
	}
}

/* Event 0 of every job is the time. */
static void clear_events(struct stat_job *job)
{
	job->events = "duration_time";
	job->count = 1;
}

static void add_group(struct stat_job *job, const struct mvp *mvp, size_t first, size_t second)
{
	job->events = text_of("%s,{%s/%s/,%s/%s/}", job->events, mvp->name, events[first].name,
			      mvp->name, events[second].name);
	job->count += 2;
}

static int measure_in_turns(struct measurement *measurement)
{
	struct stat_job *job = &measurement->job;

	clear_events(job);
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
	double seconds = 0;

	/* The odd event out is paired with mvp_run, whose last pass gives the time. */
	for (size_t first = 0; first < EVENTS; first += 2) {
		size_t second = (first + 1) % EVENTS;
		int status;

		clear_events(job);
		for (size_t i = 0; i < measurement->mvp_count; i++)
			add_group(job, &measurement->mvps[i], first, second);
		status = stat_run(job);
		if (status || !job->counted)
			return status;
		if (job->interrupted)
			errx(1, "interrupted before every event was counted");

		seconds = job->values[0] / NS_PER_SECOND;
		for (size_t i = 0; i < measurement->mvp_count; i++) {
			if (job->running_ns[1 + 2 * i] < WHOLE_TIME * job->values[0])
				errx(1, "--exact needs both counters of %s, but they have another user",
				     measurement->mvps[i].name);
			measurement->mvps[i].cycles[first] = job->values[1 + 2 * i];
			measurement->mvps[i].cycles[second] = job->values[2 + 2 * i];
		}
	}

	for (size_t i = 0; i < measurement->mvp_count; i++)
		print_mvp(&measurement->mvps[i], seconds, NULL, job->options);
	return 0;
}

int mvp_stat(const struct stat_options *options)
{
	struct measurement measurement = { .job = { .options = options, .witness = 1 } };
	int status;

	find_mvps(&measurement);
	status = options->exact ? measure_in_passes(&measurement) : measure_in_turns(&measurement);
	if (!measurement.job.counted)
		warnx("perf could not count on the MVP; 'extpmu status' may say why");
	return status ?: !measurement.job.counted;
}
