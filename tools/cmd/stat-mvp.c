// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/mvp-estimate.h"
#include "cmd/messages.h"
#include "cmd/stat-mvp.h"
#include "pmu/mvp.h"
#include "util/alloc.h"
#include "util/output.h"
#include "util/text.h"

struct mvp {
	struct mvp_pmu pmu;
	struct mvp_figures figures;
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
	struct mvp_pmu *pmus;

	measurement->mvp_count = or_exit(mvp_pmus_find(&pmus));
	measurement->mvps = checked(calloc(measurement->mvp_count, sizeof(struct mvp)));
	for (size_t i = 0; i < measurement->mvp_count; i++)
		measurement->mvps[i].pmu = pmus[i];
	free(pmus);
}

/* A line cannot say that it covers more than its own interval, so it then has no value. */
static void print_line(const struct fields *fields, const struct mvp *mvp, double value,
		       int decimals, const char *unit, const char *key)
{
	__autofree char *name = text_of("%s/%s", mvp->pmu.name, key);

	output_fields(stdout, fields, mvp->figures.held_back ? NAN : value, decimals, unit, name);
}

static void print_table(const struct mvp *mvp, double utilisation)
{
	printf(" %.1f%% utilisation of %g MHz\n", utilisation, mvp->pmu.clock_hz / 1e6);
	for (size_t i = 0; i < MVP_EVENTS; i++) {
		if (isfinite(mvp->figures.cycles[i]))
			printf("%14.0f %6.1f%%", mvp->figures.cycles[i],
			       100 * mvp->figures.cycles[i] / mvp->figures.cycles[MVP_RUN]);
		else
			printf("%14s %7s", "n/a", "");
		printf("  %-20s %s\n", mvp_events[i].name, mvp_events[i].label);
	}
}

static void print_mvp(const struct mvp *mvp, const char *time, const char *separator)
{
	double utilisation = mvp_utilisation(&mvp->figures, mvp->pmu.clock_hz);
	const struct fields fields = { separator, time };

	/* An interval includes the whole of a short program that began just before it. */
	if (time && utilisation > 100)
		utilisation = 100;

	if (separator) {
		print_line(&fields, mvp, utilisation, 1, "%", "utilisation");
		for (size_t i = 0; i < MVP_EVENTS; i++)
			print_line(&fields, mvp, mvp->figures.cycles[i], 0, "cycles",
				   mvp_events[i].name);
		return;
	}

	if (!time)
		printf("\n%s over %.3f s:", mvp->pmu.name, mvp->figures.seconds);
	else if (mvp->figures.held_back)
		printf("\n%s at %s s, over the last %.3f s:", mvp->pmu.name, time,
		       mvp->figures.seconds);
	else
		printf("\n%s at %s s:", mvp->pmu.name, time);

	if (isnan(mvp->figures.cycles[MVP_RUN]))
		puts(" not counted");
	else if (!mvp->figures.cycles[MVP_RUN])
		puts(" idle");
	else
		print_table(mvp, utilisation);
}

static void report_estimates(struct stat_job *job, const char *time)
{
	struct measurement *measurement = (struct measurement *)job;

	for (size_t i = 0; i < measurement->mvp_count; i++) {
		struct mvp *mvp = &measurement->mvps[i];
		const char *reason;

		mvp_take_estimates(&mvp->figures, job->counts + i * MVP_EVENTS);
		mvp->ever_counted |= !isnan(mvp->figures.cycles[MVP_RUN]);
		print_mvp(mvp, time, job->options->separator);
		fflush(stdout);

		reason = mvp_reason_for_gaps(&mvp->figures);
		if (reason && reason != mvp->reason)
			warnx("%s: figures are missing: %s", mvp->pmu.name, reason);
		mvp->reason = reason;
	}
}

/* The driver estimates the events that take turns, and withholds what it cannot. */
static int measure_in_turns(struct measurement *measurement)
{
	struct stat_job *job = &measurement->job;
	int status;

	for (size_t i = 0; i < measurement->mvp_count; i++)
		for (size_t event = 0; event < MVP_EVENTS; event++)
			stat_add_group(job, measurement->mvps[i].pmu.path, &mvp_events[event].name,
				       1, event == MVP_RUN);
	job->report = report_estimates;
	status = stat_run(job);

	for (size_t i = 0; i < measurement->mvp_count; i++)
		status = status ?: !measurement->mvps[i].ever_counted;
	return status;
}

static int measure_in_passes(struct measurement *measurement)
{
	/* The odd event out is paired with mvp_run, which the first and last runs thus share. */
	for (size_t first = 0; first < MVP_EVENTS; first += 2) {
		struct stat_job job = { .options = measurement->job.options };
		size_t second = (first + 1) % MVP_EVENTS;
		const char * const pair[] = { mvp_events[first].name, mvp_events[second].name };
		int status;

		for (size_t i = 0; i < measurement->mvp_count; i++)
			stat_add_group(&job, measurement->mvps[i].pmu.path, pair, ARRAY_SIZE(pair),
				       true);
		status = stat_run(&job);
		if (job.interrupted)
			errx(1, "interrupted before every event was counted");
		if (status)
			return status;
		for (size_t i = 0; i < measurement->mvp_count; i++) {
			struct mvp *mvp = &measurement->mvps[i];

			or_exit(mvp_take_pair(&mvp->figures, mvp->pmu.name, &job.counts[2 * i],
					      first, second));
		}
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
