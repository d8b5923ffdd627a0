// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/load.h"
#include "live/rtos-view.h"
#include "util/text.h"

int rtos_view_settle(struct rtos_view *view)
{
	for (size_t i = 0; i < MAX_WATCHES; i++)
		view->views[i] = VIEWS;
	view->plan.source = view->source;
	return trial_run_for(&view->trial, &view->plan, view->pmu, view->trial_rounds);
}

static int try_request(struct rtos_view *view, const struct imageset *images,
		       const struct plan_request *request)
{
	int ret;

	view->source = request->source;
	if (!request->source && !request->watch_count)
		return 0;
	ret = plan_open(&view->plan, images, request) ?: rtos_view_settle(view);
	view->is_active = !ret;
	if (ret) {
		plan_close(&view->plan);
		view->trial = (struct trial) {};
	}
	return ret;
}

int rtos_view_open(struct rtos_view *view, const struct cpu_pmu *pmu, const struct imageset *images,
		   const struct plan_request *request, unsigned int trial_rounds)
{
	struct plan_request with_tasks = *request;

	*view = (struct rtos_view) {
		.has_rtos = rtos_is_present(images), .pmu = pmu, .trial_rounds = trial_rounds,
	};
	findings_start(&view->findings, &view->plan);
	if (!request->source && view->has_rtos) {
		with_tasks.source = TASKS_AUTO;
		if (!try_request(view, images, &with_tasks))
			return 0;
		view->obstacle = text_of("%s", error_message());
	}
	return try_request(view, images, request);
}

void rtos_view_add(struct rtos_view *view, const struct sample *sample)
{
	if (view->is_active)
		findings_add(sample, &view->findings);
}

/* In firmware that hangs, nothing changes that could expose a stale view. But it may lag. */
static bool lags_other_view(const struct findings *findings)
{
	const struct track *tick = findings->evidence.values[RTOS_TICK];
	const struct track *task = findings->evidence.values[RTOS_CURRENT];
	enum view own = findings->plan->view;

	return findings->plan->source == TASKS_MEMORY &&
	       findings->verdicts[own].trust != VIEW_CURRENT &&
	       (tick[!own].last > tick[own].last || (task[!own].last && !task[own].last));
}

/* Another core may be the one that runs the RTOS. */
static bool runs_other_image(const struct plan *plan, const struct report *report)
{
	const struct image *with_rtos = plan->values[RTOS_CURRENT].variable.image;

	for (size_t i = 0; i < report->functions.count; i++)
		if (report->functions.at[i].place.image == with_rtos)
			return false;
	return report->functions.at->place.image;
}

static void explain_no_tasks(const struct findings *findings, struct report *report)
{
	const struct plan *plan = findings->plan;

	if (plan->source == TASKS_CONTEXTIDR)
		report_note(report, text_of("No tasks: the firmware puts none in CONTEXTIDR"));
	else
		report_note(report, text_of("No tasks: Linux's view of memory may be stale: %s",
					    lags_other_view(findings) ? "its two views disagree" :
					    findings->verdicts[plan->view].reason));
}

static bool is_idle_task(const struct threads *threads, const char *name)
{
	for (size_t i = 0; i < threads->count; i++)
		if (threads->list[i]->name == name)
			return threads->list[i]->is_idle;
	return false;
}

static void report_tasks(const struct findings *findings, struct report *report)
{
	struct load load = {};

	if (runs_other_image(findings->plan, report))
		return;
	if (!findings->has_tasks || lags_other_view(findings)) {
		explain_no_tasks(findings, report);
		return;
	}
	load_update(&load, findings);
	for (const struct task_share *at = load.shares; at < load.shares + load.share_count; at++)
		shares_add(&report->tasks, text_of("%s", at->name), at->samples)->is_idle =
			is_idle_task(&findings->threads, at->name);
	report->load_percent = load.percent;
	if (load.reason && load.share_count)
		report_note(report, text_of("No load: %s", load.reason));
	load_free(&load);
}

/* A variable that has stopped changing is still best seen through the view that followed it. */
static enum view choose_view(struct rtos_view *view, size_t watch)
{
	const struct findings *findings = &view->findings;
	enum view found = findings->watches[watch].view;

	if (found != VIEWS && findings->evidence.values[FIRST_WATCH + watch][found].changes)
		view->views[watch] = found;
	if (found == VIEWS && findings_best_verdict(findings)->trust >= VIEW_UNTESTED)
		return view->views[watch];
	return found;
}

static void report_watch(struct rtos_view *view, size_t watch, struct report *report)
{
	const struct plan_value *value = &view->plan.values[FIRST_WATCH + watch];
	struct watched *watched = &report->watched[report->watched_count++];
	enum view chosen = choose_view(view, watch);
	const struct watch_figures *figures = view->findings.watches[watch].figures + chosen;

	watched->name = printable(value->name);
	if (chosen == VIEWS)
		return;
	watched->last = variable_format(&value->variable, figures->last);
	watched->least = variable_format(&value->variable, figures->count ? figures->least : NAN);
	watched->greatest = variable_format(&value->variable,
					    figures->count ? figures->greatest : NAN);
}

void rtos_view_report(struct rtos_view *view, struct report *report)
{
	bool lacks_value = false;

	if (view->obstacle)
		report_note(report, text_of("No tasks: %s", view->obstacle));
	if (!view->findings.evidence.samples)
		return;
	findings_conclude(&view->findings, view->plan.catalogue.images);
	if (view->plan.source)
		report_tasks(&view->findings, report);
	for (size_t i = 0; FIRST_WATCH + i < view->plan.value_count; i++) {
		report_watch(view, i, report);
		lacks_value |= !report->watched[i].last;
	}
	if (lacks_value)
		report_note(report, text_of("No value: Linux's view of memory may be stale"));
}

void rtos_view_clear(struct rtos_view *view)
{
	findings_free(&view->findings);
	findings_start(&view->findings, &view->plan);
}

void rtos_view_close(struct rtos_view *view)
{
	findings_free(&view->findings);
	if (view->is_active)
		plan_close(&view->plan);
	free(view->obstacle);
	*view = (struct rtos_view) {};
}
