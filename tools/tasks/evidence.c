// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/param.h>

#include "tasks/evidence.h"
#include "util/clock.h"

/* Longer than the period of any tick in use. */
#define MAX_TICK_NS	(120 * NS_PER_MS)
/* Fewer samples than this prove nothing. */
#define MIN_SAMPLES	8
/* A fault that touches under one part in so many is put down to a long critical section. */
#define TOLERATED_PART	10
/* How much more often one thing must change than another, to show that the other lags. */
#define LAG_FACTOR	4

#define verdict_of(level, ...) ({						\
	struct view_verdict made = { .trust = (level) };				\
	snprintf(made.reason, sizeof(made.reason), __VA_ARGS__); made; })

/* Return: whether the word has changed. */
static bool follow(struct track *track, __u64 word, bool is_first)
{
	bool changed = !is_first && word != track->last;

	track->changes += changed;
	track->last = word;
	return changed;
}

static bool has_steady_tick(const struct plan *plan, enum view view)
{
	return plan_observes(plan, RTOS_TICK, view) && !plan->rtos.is_tickless;
}

/*
 * A tick that was seen to stand still for some time has at least that period. So it is late
 * if it then jumps further than that period allows between two samples.
 */
static void judge_step(struct evidence *evidence, enum view view, __s64 step, __u64 now_ns)
{
	struct view_evidence *seen = &evidence->views[view];
	double still_ns = evidence->last_ns - seen->tick.since_ns;
	double usual_moves = seen->single_steps ? seen->single_moves / seen->single_steps + 1 : 0;

	if (step == 1 || (step > 1 && !still_ns)) {
		seen->single_steps++;
		seen->single_moves += seen->tick.moves;
	} else if ((step - 1.0) * still_ns > 2.0 * (now_ns - evidence->last_ns) &&
		   seen->tick.moves > LAG_FACTOR * usual_moves) {
		seen->late_moves += seen->tick.moves;
	}
}

/* Return: whether one of the RTOS's variables has to change soon, if the view is current. */
static bool promises_change(const struct plan *plan, enum view view, const struct sample *sample,
			    const struct observation *observation, bool in_idle_code)
{
	__u64 current = observation->words[RTOS_CURRENT][view];
	bool is_idle;

	if (has_steady_tick(plan, view))
		return observation->words[RTOS_TICK][view] || in_idle_code;
	if (!plan_observes(plan, RTOS_TICK, view) || !plan->rtos.idle_code.count)
		return false;
	/* Only an interrupt takes an idle system out of its idle code. */
	is_idle = plan->rtos.type->idle_name ?
		  current && current == observation->words[RTOS_IDLE][view] : !current;
	return is_idle && !in_idle_code && sample->ip != cpu_asleep_ip();
}

static void follow_view(struct evidence *evidence, enum view view, const struct sample *sample,
			const struct observation *observation)
{
	const struct plan *plan = evidence->plan;
	struct view_evidence *seen = &evidence->views[view];
	bool in_idle_code = code_spans_hold(&plan->rtos.idle_code, sample->ip);
	bool is_first = !evidence->samples, changed = is_first;
	bool moved = !is_first && sample->ip != evidence->last_ip;
	size_t function = imageset_at(plan->catalogue.images, sample->ip).number;
	__s64 step = observation->words[RTOS_TICK][view] - evidence->values[RTOS_TICK][view].last;

	if (step && !is_first)
		judge_step(evidence, view, step, sample->time);
	if (step || is_first)
		seen->tick = (struct stillness) { .since_ns = sample->time };
	else
		seen->tick.moves += moved;

	for (size_t i = 0; i < plan->value_count; i++)
		changed |= follow(&evidence->values[i][view], observation->words[i][view],
				  is_first) && i < FIRST_WATCH;
	if (changed || (view == plan->view && evidence->thread_has_changed))
		seen->all = (struct stillness) { .since_ns = sample->time, .function = function };
	seen->all.left_function |= function != seen->all.function;
	seen->all.was_idle |= in_idle_code;
	seen->all.promises += promises_change(plan, view, sample, observation, in_idle_code);
}

static void follow_confinement(struct evidence *evidence, const struct sample *sample)
{
	const struct plan *plan = evidence->plan;
	size_t function = imageset_at(plan->catalogue.images, sample->ip).number;
	struct confinement *confinement = &evidence->confinement;
	bool is_idle = code_spans_hold(&plan->rtos.idle_code, sample->ip);

	for (size_t i = 0; !is_idle && i < confinement->count; i++)
		if (confinement->functions[i] == function)
			return;
	if (is_idle || !confinement->count || confinement->count == MAX_HANG_FUNCTIONS)
		*confinement = (struct confinement) { .since_ns = sample->time };
	if (!is_idle)
		confinement->functions[confinement->count++] = function;
}

void evidence_add_thread(struct evidence *evidence, __u32 tid)
{
	unsigned int kind = EXTPMU_A53_THREAD_OF(tid);

	if (!evidence->plan || evidence->plan->source != TASKS_MEMORY)
		return;
	if (kind == EXTPMU_A53_THREAD_NULL || kind >= EXTPMU_A53_THREAD_FIRST_TASK)
		follow(&evidence->task, tid, !evidence->task.last);
	/* A state that tests the PC says nothing of the view. */
	kind -= EXTPMU_A53_THREAD_STATE(0);
	if (kind >= evidence->plan->state_count ||
	    evidence->plan->states[kind].variable < RTOS_VARIABLES)
		evidence->thread_has_changed |= follow(&evidence->thread, tid,
						       !evidence->thread.last);
}

void evidence_add(struct evidence *evidence, const struct sample *sample,
		  const struct reading *reading, const struct observation *observation)
{
	__u32 contextidr = observation->contextidr;

	/* When the reader moves to another CPU, a file has some samples out of order. */
	if (sample->time < evidence->last_ns)
		return;
	if (!evidence->samples)
		evidence->first_ns = sample->time;
	for (enum view view = 0; view < VIEWS; view++)
		follow_view(evidence, view, sample, observation);
	follow_confinement(evidence, sample);
	evidence->thread_has_changed = false;

	if (reading->record.flags & EXTPMU_A53_RECORD_HAS_PC) {
		evidence->pc_samples++;
		evidence->secure_samples += !!(reading->record.flags & EXTPMU_A53_RECORD_SECURE);
	}
	if (contextidr) {
		__u32 uncached = observation->words[RTOS_CURRENT][UNCACHED];
		__u32 cached = observation->words[RTOS_CURRENT][CACHED];

		follow(&evidence->contextidr, contextidr, !evidence->contextidr_set++);
		if (contextidr == uncached || contextidr == cached)
			evidence->contextidr_is_task++;
		else if (observation->words[RTOS_CURRENT][evidence->plan->view])
			evidence->contextidr_is_other++;
	}
	evidence->moves += evidence->samples++ && sample->ip != evidence->last_ip;
	evidence->last_ip = sample->ip;
	evidence->last_ns = sample->time;
}

__u64 evidence_changes(const struct evidence *evidence, size_t first, size_t end, enum view view)
{
	__u64 changes = 0;

	for (size_t i = first; i < end; i++)
		changes += evidence->values[i][view].changes;
	return changes;
}

/* Non-secure firmware may call into Secure state now and then. */
bool evidence_is_secure(const struct evidence *evidence)
{
	return 2 * evidence->secure_samples > evidence->pc_samples;
}

/* CONTEXTIDR can hold any value after a reset, so it is not enough that it is set. */
bool evidence_shows_hook(const struct evidence *evidence)
{
	return evidence->contextidr_is_task || evidence->contextidr.changes ||
	       (evidence->contextidr_set && evidence->plan->rtos.has_hook);
}

/* Return: whether the view was seen to tick, and most of @still_ns then went to one loop. */
static bool ticked_until_a_hang(const struct evidence *evidence, enum view view, __u64 still_ns)
{
	return evidence->values[RTOS_TICK][view].changes >= TELLING_CHANGES &&
	       2 * (evidence->last_ns - evidence->confinement.since_ns) > still_ns;
}

/* Firmware that hangs with interrupts off stands still too, but in one function or loop. */
static bool stands_still(const struct evidence *evidence, enum view view)
{
	const struct stillness *all = &evidence->views[view].all;
	__u64 still_ns = evidence->last_ns - all->since_ns;

	return still_ns > MAX_TICK_NS && all->promises >= MIN_SAMPLES &&
	       still_ns * TOLERATED_PART > evidence->last_ns - evidence->first_ns &&
	       (all->left_function || all->was_idle) &&
	       !ticked_until_a_hang(evidence, view, still_ns);
}

/* Return: how often the view has shown a change that the other view could have shown too. */
static __u64 shared_changes(const struct evidence *evidence, enum view view)
{
	__u64 changes = 0;

	for (size_t i = 0; i < FIRST_WATCH; i++)
		if (plan_observes(evidence->plan, i, !view))
			changes += evidence->values[i][view].changes;
	return changes;
}

static struct view_verdict find_fault(const struct evidence *evidence, enum view view,
				      const struct idle_witness *witness)
{
	const struct view_evidence *seen = &evidence->views[view];
	__u64 switches = evidence->values[RTOS_CURRENT][view].changes;
	__u64 misfits = witness ? witness->idle_code - witness->both : 0;
	const struct plan *plan = evidence->plan;
	const char *current = plan->values[RTOS_CURRENT].name;
	const char *tick = plan->values[RTOS_TICK].name;

	if (stands_still(evidence, view))
		return verdict_of(VIEW_STALE, "%s stood still for %.2f s while the core ran", tick,
				  (double)(evidence->last_ns - seen->all.since_ns) / NS_PER_SECOND);
	if (has_steady_tick(plan, view) && seen->late_moves >= MIN_SAMPLES &&
	    seen->late_moves * TOLERATED_PART > evidence->moves)
		return verdict_of(VIEW_STALE, "%s stood still and then jumped", tick);
	/* ThreadX's idle code also starts a thread, so each switch excuses one misfit. */
	if (misfits >= MIN_SAMPLES && misfits > evidence->task.changes &&
	    misfits * TOLERATED_PART > witness->idle_code)
		return verdict_of(VIEW_STALE, "%s did not say idle in %llu of %llu idle samples",
				  current, misfits, witness->idle_code);
	if (plan_observes(plan, RTOS_CURRENT, view) &&
	    evidence->contextidr.changes >= MIN_SAMPLES &&
	    evidence->contextidr.changes > LAG_FACTOR * switches)
		return verdict_of(VIEW_STALE, "%s showed %llu of %llu task switches", current,
				  switches, evidence->contextidr.changes);
	if (shared_changes(evidence, !view) >= TELLING_CHANGES &&
	    shared_changes(evidence, !view) > LAG_FACTOR * shared_changes(evidence, view))
		return verdict_of(VIEW_STALE, "only the %s view followed the firmware",
				  view == CACHED ? "uncached" : "cached");
	return (struct view_verdict) { .trust = VIEW_CURRENT };
}

static __u64 all_changes(const struct evidence *evidence, enum view view)
{
	return MAX(evidence_changes(evidence, 0, MAX_VALUES, view),
		   view == evidence->plan->view ? evidence->task.changes : 0);
}

/* The tick vouches only for its own cache line. But an idle hook can look like this too. */
static bool stays_idle_at_work(const struct evidence *evidence, const struct idle_witness *witness)
{
	return witness && evidence->task.changes < TELLING_CHANGES &&
	       witness->both * TOLERATED_PART > witness->samples &&
	       (witness->idle_thread - witness->both) * TOLERATED_PART > witness->samples;
}

static bool is_proved(const struct evidence *evidence, enum view view,
		      const struct idle_witness *witness)
{
	__u64 switches = evidence->values[RTOS_CURRENT][view].changes;

	if (has_steady_tick(evidence->plan, view) &&
	    evidence->views[view].single_steps >= TELLING_CHANGES)
		return true;
	if (witness && witness->both >= MIN_SAMPLES && evidence->task.changes >= TELLING_CHANGES)
		return true;
	if (switches >= TELLING_CHANGES &&
	    evidence->contextidr_is_task > TOLERATED_PART * evidence->contextidr_is_other)
		return true;
	/* Of Non-secure firmware, one view is current, and the other changes much less. */
	return !evidence_is_secure(evidence) &&
	       all_changes(evidence, view) >= TELLING_CHANGES;
}

struct view_verdict evidence_judge(const struct evidence *evidence, enum view view,
				   const struct idle_witness *witness)
{
	struct view_verdict verdict = find_fault(evidence, view, witness);

	if (verdict.trust == VIEW_STALE)
		return verdict;
	if (all_changes(evidence, view) && stays_idle_at_work(evidence, witness))
		return verdict_of(VIEW_UNTESTED, "%s always said idle, even outside the idle code",
				  evidence->plan->values[RTOS_CURRENT].name);
	if (is_proved(evidence, view, witness))
		return verdict;
	if (!evidence_is_secure(evidence))
		return verdict_of(VIEW_UNTESTED, "too little in it changed");
	if (all_changes(evidence, view))
		return verdict_of(VIEW_UNTESTED, "the firmware is Secure, and showed no tick");
	return verdict_of(VIEW_DISTRUSTED, "the firmware is Secure, and nothing in it changed");
}
