// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <math.h>
#include <stdio.h>

#include "cmd/messages.h"
#include "cmd/tasks.h"
#include "util/alloc.h"
#include "util/text.h"

void settle_plan(struct trial *trial, struct plan *plan, const struct cpu_pmu *pmu)
{
	watch_driver_messages();
	or_exit(trial_run(trial, plan, pmu));
	if (plan->source)
		warnx("taking %s's tasks from %s (--tasks=%s)", plan->rtos.type->name,
		      plan->source == TASKS_MEMORY ? plan->values[RTOS_CURRENT].name : "CONTEXTIDR",
		      task_source_names[plan->source]);
	/* The user may not want to wait for the end of a long run. */
	if (trial->verdict.trust == VIEW_STALE && plan->source != TASKS_CONTEXTIDR)
		warnx("Linux's view of the firmware's memory looks stale: %s",
		      trial->verdict.reason);
}

static void give_remedy(const struct findings *findings)
{
	const struct plan *plan = findings->plan;

	if (findings_best_verdict(findings)->trust == VIEW_CURRENT)
		warnx("start the firmware before extpmu, which can then choose the right view");
	else if (evidence_is_secure(&findings->evidence))
		warnx("Linux cannot see what Secure firmware has in its caches; %s, %s",
		      "map the firmware's data Non-secure (set bit 5 of its descriptors)",
		      "or run it at Non-secure EL1");
	else
		warnx("map the firmware's data as write-back and shareable, with SMPEN set, %s",
		      "or as non-cacheable");

	if (plan->source == TASKS_MEMORY)
		warnx("or use --tasks=contextidr, which needs no view; to set CONTEXTIDR, %s",
		      plan->rtos.type->hook_advice);
}

static void explain_verdict(const struct findings *findings, const struct view_verdict *verdict)
{
	if (verdict->trust == VIEW_STALE)
		warnx("Linux's view of the firmware's memory is stale: %s", verdict->reason);
	else if (verdict->trust != VIEW_CURRENT)
		warnx("cannot tell whether Linux's view of the firmware's memory is current: %s",
		      verdict->reason);
	if (verdict->trust < VIEW_UNTESTED)
		give_remedy(findings);
}

/* Return: as explain_findings(). */
static bool explain_tasks(const struct findings *findings)
{
	const struct plan *plan = findings->plan;
	struct idle_witness witness = threads_witness(&findings->threads);

	if (!findings->has_tasks && plan->source == TASKS_CONTEXTIDR)
		warnx("no task is named, because the firmware did not put one in CONTEXTIDR; %s",
		      plan->rtos.type->hook_advice);
	else if (!findings->has_tasks)
		warnx("no task is named; the functions are right all the same");
	else if (!findings->has_names)
		warnx("without %s, tasks go by their blocks, and %s",
		      plan->reads_rtos ? "that view" : "a memory-region in the core's PMU node",
		      "what an interrupt handler calls counts for the task that it interrupted");
	else if (witness.unknown)
		warnx("in %llu samples, %s pointed to no task; their thread is [unknown]",
		      witness.unknown, plan->values[RTOS_CURRENT].name);
	return findings->has_tasks;
}

bool explain_findings(const struct findings *findings)
{
	const struct view_verdict *best = findings_best_verdict(findings);
	const struct plan *plan = findings->plan;
	bool is_whole = true;

	if (!findings->evidence.samples)
		return true;
	if (plan->source && plan->reads_rtos)
		explain_verdict(findings, &findings->verdicts[plan->view]);
	else if (plan->value_count > FIRST_WATCH)
		explain_verdict(findings, best);
	if (plan->source)
		is_whole = explain_tasks(findings);

	for (size_t i = FIRST_WATCH; i < plan->value_count; i++) {
		if (findings->watches[i - FIRST_WATCH].view != VIEWS)
			continue;
		warnx("no value for %s%s", plan->values[i].name, best->trust < VIEW_UNTESTED ? "" :
		      ": the cached and the uncached view disagree on it");
		is_whole = false;
	}
	return is_whole;
}

static void print_value(const struct variable *variable, long double value)
{
	__autofree char *text = variable_format(variable, value);

	printf("%14s ", text);
}

static void print_mean(const struct variable *variable, long double mean)
{
	if (variable->encoding == POINTER || variable->encoding == FLOATING)
		print_value(variable, variable->encoding == POINTER ? roundl(mean) : mean);
	else
		printf("%14.*Lf ", fabsl(mean) < 1e9 ? 3 : 0, mean);
}

static void print_watches(const struct findings *findings)
{
	const struct plan *plan = findings->plan;
	bool has_heading = false;

	for (size_t i = FIRST_WATCH; i < plan->value_count; i++) {
		const struct watch_finding *watch = &findings->watches[i - FIRST_WATCH];
		const struct variable *variable = &plan->values[i].variable;
		const struct watch_figures *figures = watch->figures + watch->view;
		__autofree char *name = printable(plan->values[i].name);

		if (watch->view == VIEWS)
			continue;
		if (!has_heading)
			printf("%14s %14s %14s %14s  %s\n", "Least", "Mean", "Greatest", "Last",
			       "Variable");
		has_heading = true;
		print_value(variable, figures->count ? figures->least : NAN);
		print_mean(variable, figures->count ? figures->sum / figures->count : NAN);
		print_value(variable, figures->count ? figures->greatest : NAN);
		print_value(variable, figures->last);
		printf(" %s\n", name);
	}
	fflush(stdout);
}

bool report_recorded(const struct recorded *recorded)
{
	if (recorded->obstacle)
		warnx("no task or variable is given: %s", recorded->obstacle);
	if (!recorded->findings.plan)
		return !recorded->obstacle;
	print_watches(&recorded->findings);
	return explain_findings(&recorded->findings);
}
