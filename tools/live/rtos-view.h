/* SPDX-License-Identifier: GPL-2.0 */
/* A firmware's tasks and watched variables, one interval at a time. */
#ifndef TOOLS_LIVE_RTOS_VIEW_H
#define TOOLS_LIVE_RTOS_VIEW_H

#include "live/report.h"
#include "tasks/trial.h"

struct rtos_view {
	/* Whether the images have an RTOS. */
	bool has_rtos;
	/* Whether there are tasks or variables to read. If not, @trial asks for no reads. */
	bool is_active;
	struct plan plan;
	struct trial trial;

	/* private: */
	const struct cpu_pmu *pmu;
	enum task_source source;
	unsigned int trial_rounds;
	struct findings findings;
	/* Why an RTOS's tasks, which no one insisted on, are not to be had. */
	char *obstacle;
	/* The view through which each variable last changed, or VIEWS. */
	enum view views[MAX_WATCHES];
};

/*
 * With TASKS_NONE in the request, tasks are taken if they can be had. Only what was asked
 * for can fail. Close it in any case.
 */
int rtos_view_open(struct rtos_view *view, const struct cpu_pmu *pmu, const struct imageset *images,
		   const struct plan_request *request, unsigned int trial_rounds);
/* For firmware that has started since: chooses the reads anew. */
int rtos_view_settle(struct rtos_view *view);
void rtos_view_add(struct rtos_view *view, const struct sample *sample);
/* Gives the report its tasks, its variables and, with tasks, its load. */
void rtos_view_report(struct rtos_view *view, struct report *report);
/* Begins the next interval. */
void rtos_view_clear(struct rtos_view *view);
void rtos_view_close(struct rtos_view *view);

#endif
