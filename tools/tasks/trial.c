// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <unistd.h>

#include "tasks/layout.h"
#include "tasks/sampler.h"
#include "tasks/trial.h"
#include "util/alloc.h"
#include "util/error.h"

#define ROUND_US	20000
/* No chip with these cores has more. */
#define MAX_CPUS	8

struct bench {
	struct plan *plan;
	const struct cpu_pmu *pmu;
	struct memory_ranges memory;
	/* What the user asked for. The trial itself takes tasks from memory where it can. */
	enum task_source source;
	unsigned int rounds;
	struct findings findings;
};

static bool can_read(const struct bench *bench, size_t value)
{
	return bench->plan->reads_rtos && !layout_check(bench->plan, value, &bench->memory);
}

static void add_state(struct plan *plan, struct plan_state state)
{
	if (plan->state_count < ARRAY_SIZE(plan->states))
		plan->states[plan->state_count++] = state;
}

static void add_code_states(struct plan *plan, enum state_kind kind, const struct code_spans *code,
			    size_t most)
{
	for (size_t i = 0; i < MIN(code->count, most); i++)
		add_state(plan, (struct plan_state) {
			kind, RTOS_VARIABLES, code->spans[i].start, code->spans[i].end - 1
		});
}

/*
 * A state that a stale view holds for ever would swallow the tasks that CONTEXTIDR gives.
 * The count of interrupts is 0 when the firmware is loaded, so that is worth the risk.
 */
static void choose_states(struct bench *bench, bool trusts_memory, bool trusts_nesting)
{
	struct plan *plan = bench->plan;
	const struct rtos *rtos = &plan->rtos;
	bool has_nesting = trusts_nesting && can_read(bench, RTOS_NESTING);

	plan->state_count = 0;
	if (!plan->source)
		return;
	if (trusts_memory && can_read(bench, RTOS_STARTED))
		add_state(plan, (struct plan_state) {
			STATE_STARTUP, RTOS_STARTED, rtos->type->least_at_start,
			rtos->type->most_at_start
		});
	if (has_nesting)
		add_state(plan, (struct plan_state) {
			STATE_INTERRUPT, RTOS_NESTING, 1, rtos->type->least_at_start - 1
		});
	add_code_states(plan, STATE_INTERRUPT, &rtos->interrupt_code,
			has_nesting && trusts_memory ? 1 : MAX_RTOS_FUNCTIONS);

	/* With no idle task, CONTEXTIDR goes on naming the last task. */
	if (plan->source != TASKS_CONTEXTIDR || rtos->type->idle_name)
		return;
	if (trusts_memory && plan->reads_rtos)
		add_state(plan, (struct plan_state) { STATE_IDLE, RTOS_CURRENT, 0, 0 });
	else
		add_code_states(plan, STATE_IDLE, &rtos->idle_code, MAX_RTOS_FUNCTIONS);
}

/* Has the variables that test a view recorded through the plan's view, or through @both. */
static void choose_witnesses(struct bench *bench, bool both)
{
	static const enum rtos_variable witnesses[] = { RTOS_CURRENT, RTOS_IDLE, RTOS_TICK };
	struct plan *plan = bench->plan;

	for (size_t i = 0; i < ARRAY_SIZE(witnesses); i++)
		for (enum view view = 0; view < VIEWS; view++)
			plan->values[witnesses[i]].through[view] = can_read(bench, witnesses[i]) &&
								   (both || view == plan->view);
	/* It comes with the task. */
	if (plan->source == TASKS_MEMORY)
		plan->values[RTOS_CURRENT].through[plan->view] = false;
}

/* Return: the view in which the values have changed much more, or VIEWS if they hardly did. */
static enum view livelier_view(const struct evidence *evidence, size_t first, size_t end)
{
	__u64 uncached = evidence_changes(evidence, first, end, UNCACHED);
	__u64 cached = evidence_changes(evidence, first, end, CACHED);

	if (MAX(uncached, cached) < TELLING_CHANGES)
		return VIEWS;
	/* If both follow the firmware, take the one that leaves its caches alone. */
	return uncached >= cached * 0.9 ? UNCACHED : CACHED;
}

static bool has_seen_enough(const struct bench *bench)
{
	const struct findings *findings = &bench->findings;
	const struct plan *plan = bench->plan;

	if (!findings->evidence.samples)
		return true;
	/* Only time tells one CPU from another. */
	if (plan->source && plan->rtos.cpus > 1)
		return false;
	if (bench->source && bench->source != TASKS_MEMORY && !plan->reads_rtos)
		return evidence_shows_hook(&findings->evidence);
	return findings_best_verdict(findings)->trust == VIEW_CURRENT &&
	       livelier_view(&findings->evidence, 0, plan->reads_rtos ? FIRST_WATCH :
									MAX_VALUES) != VIEWS;
}

/* Samples with everything read through both views. */
static int look(struct bench *bench)
{
	struct plan *plan = bench->plan;
	struct extpmu_a53_reads reads;
	struct sampler sampler;
	int ret;

	choose_states(bench, true, true);
	choose_witnesses(bench, true);
	layout_reads(&reads, plan, &bench->memory);
	if (plan->source == TASKS_MEMORY)
		reads.flags |= EXTPMU_A53_WITH_CONTEXTIDR;

	findings_free(&bench->findings);
	findings_start(&bench->findings, plan);
	ret = sampler_open(&sampler, bench->pmu, &reads);
	if (ret)
		return ret;
	sampler_enable(&sampler, true);
	for (unsigned int round = 0; !ret && round < bench->rounds; round++) {
		usleep(ROUND_US);
		ret = sampler_drain(&sampler, findings_add, &bench->findings);
		findings_conclude(&bench->findings, plan->catalogue.images);
		if (has_seen_enough(bench))
			break;
	}
	sampler_close(&sampler);
	return ret;
}

/* Return: the CPU that the core is likely to be, from its number alone. */
static size_t likely_cpu(const struct bench *bench)
{
	const struct rtos *rtos = &bench->plan->rtos;
	const struct cpu_pmu *pmus;
	size_t count = cpu_pmus_find(&pmus), rank = 0;

	if (!rtos->type->renumbers_cpus && (size_t)bench->pmu->core < rtos->cpus)
		return bench->pmu->core;
	for (size_t i = 0; i < count; i++)
		rank += !pmus[i].runs_linux && pmus[i].core < bench->pmu->core;
	return MIN(rank, rtos->cpus - 1);
}

/* How well one CPU's tasks fit the core's samples. */
enum fit { FIT_NONE, FIT_DOUBTFUL, FIT_PLAUSIBLE, FIT_PROVED };

static enum fit fit_of_cpu(struct findings *findings)
{
	const struct evidence *evidence = &findings->evidence;
	struct idle_witness witness;

	if (evidence->contextidr_is_task > evidence->contextidr_is_other)
		return FIT_PROVED;
	threads_name(&findings->threads, findings->plan, true);
	witness = threads_witness(&findings->threads);
	if (witness.idle_code - witness.both > witness.samples * 0.02 ||
	    !(witness.tasks || witness.idle_thread))
		return FIT_NONE;
	/* A CPU that was never started stays idle, whatever this core does. */
	if (witness.idle_thread == witness.samples && witness.both < witness.samples * 0.98)
		return FIT_DOUBTFUL;
	return FIT_PLAUSIBLE;
}

static int choose_cpu(struct bench *bench)
{
	struct plan *plan = bench->plan;
	size_t cpus = MIN(plan->rtos.cpus, MAX_CPUS), first = plan->rtos.cpu, best = first;
	enum fit best_fit = FIT_NONE;

	for (size_t i = 0; i < cpus && best_fit != FIT_PROVED; i++) {
		int ret = plan_set_cpu(plan, (first + i) % cpus) ?: look(bench);
		enum fit fit;

		if (ret)
			return ret;
		fit = fit_of_cpu(&bench->findings);
		if (fit > best_fit) {
			best_fit = fit;
			best = plan->rtos.cpu;
		}
		if (fit == FIT_PLAUSIBLE && !evidence_shows_hook(&bench->findings.evidence))
			break;
	}
	return best == plan->rtos.cpu ? 0 : plan_set_cpu(plan, best) ?: look(bench);
}

static int check_reach(struct bench *bench)
{
	struct plan *plan = bench->plan;
	int ret = 0;

	plan->reads_rtos = !layout_check(plan, RTOS_CURRENT, &bench->memory);
	if (!plan->reads_rtos && (bench->source == TASKS_MEMORY ||
				  (bench->source == TASKS_AUTO && !plan->rtos.has_hook)))
		return -1;
	for (size_t i = FIRST_WATCH; !ret && i < plan->value_count; i++) {
		ret = layout_check(plan, i, &bench->memory);
		for (enum view view = 0; view < VIEWS; view++)
			plan->values[i].through[view] = true;
	}
	return ret;
}

static int choose_source(struct bench *bench, const struct view_verdict *verdict)
{
	const struct evidence *evidence = &bench->findings.evidence;
	struct plan *plan = bench->plan;
	bool schedules = evidence_changes(evidence, 0, FIRST_WATCH, plan->view) >= TELLING_CHANGES;
	bool has_hook = evidence_shows_hook(evidence) || (plan->rtos.has_hook && !schedules);

	if (bench->source == TASKS_CONTEXTIDR && schedules && !has_hook && !plan->rtos.has_hook)
		return fail("the firmware does not put its task in CONTEXTIDR; %s, or %s",
			    plan->rtos.type->hook_advice, "use --tasks=memory");
	plan->source = bench->source;
	if (bench->source != TASKS_AUTO)
		return 0;

	/* CONTEXTIDR has no race, but gives names only if it holds the task's address. */
	if (verdict->trust == VIEW_CURRENT)
		has_hook = evidence->contextidr_is_task > evidence->contextidr_is_other;
	plan->source = has_hook || !plan->reads_rtos ? TASKS_CONTEXTIDR : TASKS_MEMORY;
	return 0;
}

static int settle(struct trial *trial, struct bench *bench)
{
	const struct evidence *evidence = &bench->findings.evidence;
	struct plan *plan = bench->plan;
	enum view view;
	int ret = look(bench);

	if (ret)
		return ret;
	view = livelier_view(evidence, 0, plan->reads_rtos ? FIRST_WATCH : MAX_VALUES);
	if (plan->source == TASKS_MEMORY && plan->rtos.cpus > 1 && view != VIEWS) {
		plan->view = view;
		ret = choose_cpu(bench);
	}
	/* If the firmware gives no sign, it most likely will use its caches. */
	plan->view = view == VIEWS ? CACHED : view;
	*trial = (struct trial) {
		.verdict = bench->findings.verdicts[plan->view],
		.saw_firmware = evidence->samples,
		.is_secure = evidence_is_secure(evidence),
	};
	ret = ret ?: choose_source(bench, &trial->verdict);

	choose_states(bench, plan->source == TASKS_MEMORY || trial->verdict.trust == VIEW_CURRENT,
		      plan->source == TASKS_MEMORY || trial->verdict.trust >= VIEW_UNTESTED);
	choose_witnesses(bench, view == VIEWS);
	for (size_t i = FIRST_WATCH; i < plan->value_count; i++) {
		view = livelier_view(evidence, i, i + 1);
		if (view != VIEWS)
			plan->values[i].through[!view] = false;
	}
	layout_reads(&trial->reads, plan, &bench->memory);
	return ret;
}

int trial_run_for(struct trial *trial, struct plan *plan, const struct cpu_pmu *pmu,
		  unsigned int rounds)
{
	struct bench bench = { .plan = plan, .pmu = pmu, .source = plan->source, .rounds = rounds };
	int ret = memory_ranges_read(&bench.memory, pmu);

	if (!ret && plan->rtos.cpus > 1)
		ret = plan_set_cpu(plan, likely_cpu(&bench));
	ret = ret ?: check_reach(&bench);
	if (plan->source)
		plan->source = plan->reads_rtos ? TASKS_MEMORY : TASKS_CONTEXTIDR;
	ret = ret ?: settle(trial, &bench);
	findings_free(&bench.findings);
	return ret;
}

int trial_run(struct trial *trial, struct plan *plan, const struct cpu_pmu *pmu)
{
	return trial_run_for(trial, plan, pmu, TRIAL_ROUNDS);
}
