// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>

#include "firmware/blocks.h"
#include "tasks/threads.h"
#include "util/alloc.h"
#include "util/text.h"

/* A hook may write the task's number in place of its address. */
#define MAX_TASK_NUMBER 0xffff

static const char * const state_names[STATE_KINDS] = { "[startup]", "[interrupts]", "[idle]" };

static int by_tid(const void *a, const void *b)
{
	const struct thread *first = a, *second = b;

	return (first->tid > second->tid) - (first->tid < second->tid);
}

struct thread *threads_find(const struct threads *threads, __u32 tid)
{
	struct thread **found = tfind(&(struct thread) { .tid = tid }, &threads->by_tid, by_tid);

	return found ? *found : NULL;
}

struct thread *threads_count(struct threads *threads, const struct plan *plan,
			     const struct sample *sample)
{
	struct thread *thread = threads_find(threads, sample->tid);

	if (!thread) {
		thread = checked(calloc(1, sizeof(*thread)));
		thread->tid = sample->tid;
		checked(tsearch(thread, &threads->by_tid, by_tid));
		threads->list = grow_array(threads->list, threads->count, sizeof(thread));
		threads->list[threads->count++] = thread;
	}
	thread->samples++;
	thread->samples_in_idle_code += plan && code_spans_hold(&plan->rtos.idle_code, sample->ip);
	return thread;
}

static unsigned int kind_of(const struct thread *thread)
{
	return EXTPMU_A53_THREAD_OF(thread->tid);
}

static bool is_task(const struct thread *thread)
{
	return kind_of(thread) >= EXTPMU_A53_THREAD_FIRST_TASK;
}

void thread_observe(struct thread *thread, const struct plan *plan, const struct reading *reading,
		    const struct observation *observation)
{
	__u64 idle = observation->words[RTOS_IDLE][plan->view];

	if (!is_task(thread))
		return;
	thread->block = reading->record.task;
	if (!thread->own_name && *reading->name)
		thread->own_name = printable(reading->name);
	thread->has_idle_handle |= thread->block ==
				   (plan->source == TASKS_CONTEXTIDR ? (__u32)idle : idle);
}

/* Whether the firmware has a variable that points to the one idle task. */
static bool knows_idle_task(const struct plan *plan, bool trusts_memory)
{
	return trusts_memory && plan_observes(plan, RTOS_IDLE, plan->view) && plan->rtos.cpus == 1;
}

static void name_task(struct thread *thread, const struct plan *plan, const struct blocks *blocks,
		      bool trusts_memory)
{
	__autofree char *variable = blocks_name(blocks, thread->block);
	const char *name = trusts_memory ? thread->own_name : NULL;
	const char *idle_name = plan->rtos.type->idle_name;

	if (name)
		thread->name = text_of("%s", name);
	else if (variable)
		thread->name = printable(variable);
	else
		thread->name = text_of(thread->block > MAX_TASK_NUMBER ? "task@%#llx" : "task#%llu",
				       thread->block);

	thread->is_idle = trusts_memory && thread->has_idle_handle;
	if (name && idle_name && !knows_idle_task(plan, trusts_memory))
		thread->is_idle |= !fnmatch(idle_name, name, FNM_EXTMATCH);
}

static bool has_idle_state(const struct plan *plan)
{
	for (size_t i = 0; i < plan->state_count; i++)
		if (plan->states[i].kind == STATE_IDLE)
			return true;
	return false;
}

/* Return: NULL if nothing is known of the samples. */
static const char *name_of_kind(unsigned int kind, const struct plan *plan, bool trusts_memory)
{
	size_t state = kind - EXTPMU_A53_THREAD_STATE(0);

	if (kind == EXTPMU_A53_THREAD_SWITCHING)
		return "[switching]";
	if (kind == EXTPMU_A53_THREAD_ASLEEP)
		return "[asleep]";
	if (kind == EXTPMU_A53_THREAD_NULL)
		return state_names[plan->rtos.type->idle_name || has_idle_state(plan) ?
				   STATE_STARTUP : STATE_IDLE];
	if (state < plan->state_count &&
	    (trusts_memory || plan->states[state].variable >= RTOS_VARIABLES))
		return state_names[plan->states[state].kind];
	return NULL;
}

static void name_other(struct thread *thread, const struct plan *plan, bool trusts_memory)
{
	const char *name = name_of_kind(kind_of(thread), plan, trusts_memory);

	thread->name = text_of("%s", name ?: "[unknown]");
	thread->is_unknown = !name;
	thread->is_idle = name == state_names[STATE_IDLE] ||
			  kind_of(thread) == EXTPMU_A53_THREAD_ASLEEP;
}

/*
 * An idle task that no name or variable gives away is the one that runs the idle code. A
 * frozen pointer would pass for that too, so there must be others, or nothing else to run.
 */
static void find_idle_by_code(struct threads *threads, const struct plan *plan)
{
	struct idle_witness witness = threads_witness(threads);

	if (witness.both || (plan->source == TASKS_MEMORY && witness.tasks < 2 &&
			     witness.idle_code < witness.samples * 0.95))
		return;
	for (size_t i = 0; i < threads->count; i++) {
		struct thread *thread = threads->list[i];

		thread->is_idle |= is_task(thread) && witness.idle_code <
				   thread->samples_in_idle_code * (plan->rtos.cpus + 1);
	}
}

static void forget_name(struct thread *thread)
{
	free(thread->name);
	thread->is_idle = false;
	thread->is_unknown = false;
}

void threads_name(struct threads *threads, const struct plan *plan, bool trusts_memory)
{
	bool has_handle;
	struct blocks blocks;

	blocks_find(&blocks, &plan->rtos, plan->catalogue.images);
	for (size_t i = 0; i < threads->count; i++) {
		struct thread *thread = threads->list[i];

		forget_name(thread);
		if (is_task(thread) && thread->block)
			name_task(thread, plan, &blocks, trusts_memory);
		else
			name_other(thread, plan, trusts_memory);
	}
	blocks_free(&blocks);

	/* CONTEXTIDR may hold a number, which no handle matches. */
	has_handle = plan->source == TASKS_MEMORY && knows_idle_task(plan, trusts_memory);
	if (plan->rtos.type->idle_name && !has_handle)
		find_idle_by_code(threads, plan);
}

void threads_name_alike(struct threads *threads, const char *name)
{
	for (size_t i = 0; i < threads->count; i++) {
		forget_name(threads->list[i]);
		threads->list[i]->name = printable(name);
	}
}

struct idle_witness threads_witness(const struct threads *threads)
{
	struct idle_witness witness = {};

	for (size_t i = 0; i < threads->count; i++) {
		const struct thread *thread = threads->list[i];

		if (kind_of(thread) == EXTPMU_A53_THREAD_SWITCHING)
			continue;
		witness.tasks += is_task(thread);
		witness.samples += thread->samples;
		witness.unknown += thread->is_unknown ? thread->samples : 0;
		witness.idle_thread += thread->is_idle ? thread->samples : 0;
		witness.idle_code += thread->samples_in_idle_code;
		witness.both += thread->is_idle ? thread->samples_in_idle_code : 0;
	}
	return witness;
}

static void free_thread(void *node)
{
	struct thread *thread = node;

	free(thread->name);
	free(thread->own_name);
	free(thread);
}

void threads_free(struct threads *threads)
{
	tdestroy(threads->by_tid, free_thread);
	free(threads->list);
	*threads = (struct threads) {};
}
