// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "tasks/findings.h"

void findings_start(struct findings *findings, const struct plan *plan)
{
	*findings = (struct findings) { .plan = plan, .evidence.plan = plan };
}

static void add_value(struct watch_figures *figures, long double value)
{
	figures->last = value;
	if (isnan(value))
		return;
	if (!figures->count || value < figures->least)
		figures->least = value;
	if (!figures->count || value > figures->greatest)
		figures->greatest = value;
	figures->sum += value;
	figures->count++;
}

static void add_watches(struct findings *findings, const struct observation *observation)
{
	for (size_t i = FIRST_WATCH; i < findings->plan->value_count; i++) {
		const struct plan_value *value = &findings->plan->values[i];

		for (enum view view = 0; view < VIEWS; view++)
			if (value->through[view])
				add_value(&findings->watches[i - FIRST_WATCH].figures[view],
					  variable_value(&value->variable,
							 observation->words[i][view]));
	}
}

int findings_add(const struct sample *sample, void *context)
{
	struct findings *findings = context;
	const struct plan *plan = findings->plan;
	struct observation observation;
	struct thread *thread = NULL;
	struct reading reading;

	if (!cpu_is_firmware_pid(sample->pid))
		return 0;
	if (sample->tid != sample->pid) {
		thread = threads_count(&findings->threads, plan, sample);
		evidence_add_thread(&findings->evidence, sample->tid);
	}
	if (!plan || !reading_decode(&reading, sample->raw, sample->raw_size) ||
	    !plan_observe(&observation, plan, &reading))
		return 0;

	if (thread)
		thread_observe(thread, plan, &reading, &observation);
	evidence_add(&findings->evidence, sample, &reading, &observation);
	add_watches(findings, &observation);
	return 0;
}

const struct view_verdict *findings_best_verdict(const struct findings *findings)
{
	const struct plan *plan = findings->plan;
	const struct view_verdict *own = &findings->verdicts[plan->view];
	const struct view_verdict *other = &findings->verdicts[!plan->view];

	/* The other view must have met the tests that this one has failed. */
	if (own->trust == VIEW_STALE &&
	    (other->trust != VIEW_CURRENT || !plan_observes(plan, RTOS_CURRENT, !plan->view)))
		return own;
	return other->trust > own->trust && evidence_changes(&findings->evidence, 0, MAX_VALUES,
							     !plan->view) ? other : own;
}

/* A variable can be in a buffer that the firmware maps unlike the rest of its memory. */
static enum view choose_view(const struct findings *findings, size_t value)
{
	const struct view_verdict *best = findings_best_verdict(findings);
	const struct track *tracks = findings->evidence.values[value];
	const bool *through = findings->plan->values[value].through;

	if (best->trust < VIEW_UNTESTED || !findings->evidence.samples)
		return VIEWS;
	if (through[UNCACHED] != through[CACHED])
		return through[CACHED];
	if (tracks[UNCACHED].changes != tracks[CACHED].changes)
		return tracks[CACHED].changes > tracks[UNCACHED].changes;
	if (best->trust == VIEW_CURRENT || tracks[UNCACHED].last == tracks[CACHED].last)
		return best - findings->verdicts;
	return VIEWS;
}

void findings_conclude(struct findings *findings, const struct imageset *images)
{
	const struct plan *plan = findings->plan;
	struct idle_witness witness;

	if (plan) {
		bool is_witness = plan->source == TASKS_MEMORY;

		if (is_witness)
			threads_name(&findings->threads, plan, true);
		witness = threads_witness(&findings->threads);
		for (enum view view = 0; view < VIEWS; view++)
			findings->verdicts[view] =
				evidence_judge(&findings->evidence, view,
					       is_witness && view == plan->view ? &witness : NULL);
		for (size_t i = FIRST_WATCH; i < plan->value_count; i++)
			findings->watches[i - FIRST_WATCH].view = choose_view(findings, i);

		findings->has_names = plan->reads_rtos &&
				      findings->verdicts[plan->view].trust >= VIEW_UNTESTED;
		findings->has_tasks = is_witness ? findings->has_names :
				      plan->source && evidence_shows_hook(&findings->evidence);
	}
	if (findings->has_tasks)
		threads_name(&findings->threads, plan, findings->has_names);
	else
		threads_name_alike(&findings->threads, basename(images->images->path));
}

void findings_free(struct findings *findings)
{
	threads_free(&findings->threads);
}
