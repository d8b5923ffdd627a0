// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/mvp-estimate.h"
#include "cmd/messages.h"
#include "cmd/mvp-report.h"
#include "cmd/stat-mvp.h"
#include "pmu/mvp.h"
#include "util/alloc.h"

struct mvp {
	struct mvp_pmu pmu;
	struct mvp_report report;
	bool ever_counted;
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
	for (size_t i = 0; i < measurement->mvp_count; i++) {
		struct mvp *mvp = &measurement->mvps[i];

		mvp->pmu = pmus[i];
		mvp->report.name = mvp->pmu.name;
		mvp->report.clock_hz = mvp->pmu.clock_hz;
	}
	free(pmus);
}

static void report_estimates(struct stat_job *job, const char *time)
{
	struct measurement *measurement = (struct measurement *)job;
	const struct fields fields = { job->options->separator, time };

	for (size_t i = 0; i < measurement->mvp_count; i++) {
		struct mvp *mvp = &measurement->mvps[i];
		struct mvp_figures *figures = &mvp->report.figures;

		mvp_take_estimates(figures, job->counts + i * MVP_EVENTS);
		mvp->ever_counted |= !isnan(figures->cycles[MVP_RUN]);
		mvp_report_print(&mvp->report, &fields);
		mvp_report_explain(&mvp->report, mvp_reason_for_gaps(figures));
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
	const struct fields fields = { measurement->job.options->separator, NULL };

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

			or_exit(mvp_take_pair(&mvp->report.figures, mvp->pmu.name,
					      &job.counts[2 * i], first, second));
		}
	}

	for (size_t i = 0; i < measurement->mvp_count; i++)
		mvp_report_print(&measurement->mvps[i].report, &fields);
	return 0;
}

int mvp_stat(const struct stat_options *options)
{
	struct measurement measurement = { .job.options = options };

	find_mvps(&measurement);
	return options->exact ? measure_in_passes(&measurement) : measure_in_turns(&measurement);
}
