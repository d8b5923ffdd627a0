/* SPDX-License-Identifier: GPL-2.0 */
/* What the readings of a run come to: its threads, its variables, and how far to trust them. */
#ifndef TOOLS_TASKS_FINDINGS_H
#define TOOLS_TASKS_FINDINGS_H

#include "tasks/evidence.h"

/* A NaN counts only as the last value. */
struct watch_figures {
	long double least, greatest, sum, last;
	__u64 count;
};

struct watch_finding {
	/* The view that follows this variable, or VIEWS if it has no value to be trusted. */
	enum view view;
	struct watch_figures figures[VIEWS];
};

struct findings {
	/* NULL if it is unknown; the threads then have no names of their own. */
	const struct plan *plan;
	struct threads threads;
	struct evidence evidence;
	struct watch_finding watches[MAX_WATCHES];

	/* findings_conclude() sets these. */
	struct view_verdict verdicts[VIEWS];
	/* Whether the threads are tasks, and whether those have the names that memory gave. */
	bool has_tasks, has_names;
};

void findings_start(struct findings *findings, const struct plan *plan);
/* A sample_fn, whose context is the findings. It leaves out what is not of firmware. */
int findings_add(const struct sample *sample, void *context);
/* Judges the views and names the threads. More samples, and another call, may follow. */
void findings_conclude(struct findings *findings, const struct imageset *images);
void findings_free(struct findings *findings);

/* Return: the verdict that goes for the variables. */
const struct view_verdict *findings_best_verdict(const struct findings *findings);

#endif
