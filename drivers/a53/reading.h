/* SPDX-License-Identifier: GPL-2.0 */
/* What every sample with reads does is inline: the test of its cost has little to spare. */
#ifndef EXTPMU_A53_READING_H
#define EXTPMU_A53_READING_H

#include "pc.h"
#include "reads.h"

/* The task pointer, and a mask of the states in memory that hold. */
struct a53_glance {
	u64 task;
	u32 states;
};

/* Whom a sample goes to: one of EXTPMU_A53_THREAD_*, and its thread if that is a task. */
struct a53_choice {
	u32 number;
	struct a53_thread *thread;
};

/**
 * struct a53_reading - what the firmware's memory adds to one sample
 * @thread: one of EXTPMU_A53_THREAD_*, or 0 if no task was asked for
 * @size: how many bytes of raw data there are
 * @record: their start, or NULL. It lasts until this CPU takes its next reading.
 */
struct a53_reading {
	u32 thread, size;
	const struct extpmu_a53_record *record;
};

static inline u64 a53_value_in(const struct a53_variable *variable, u64 word)
{
	return (word & variable->mask) >> variable->shift;
}

static inline u64 a53_load(const struct a53_variable *variable)
{
	return a53_value_in(variable, a53_read_word(variable->word));
}

static inline bool a53_state_holds(const struct a53_state *state, u64 word)
{
	return (word & state->mask) - state->least <= state->span;
}

/* Call it right before reading the PC, and a53_take_reading() right after. */
static __always_inline struct a53_glance a53_glance(const struct a53_reads *reads)
{
	struct a53_glance glance = { .task = a53_load(&reads->task_pointer) };
	const struct a53_state *state;

	for (state = reads->states; state < reads->pc_states; state++)
		if (a53_state_holds(state, a53_read_word(state->word)))
			glance.states |= state->bit;

	/* Nothing else orders a load from memory before one from a device. */
	dma_rmb();
	return glance;
}

static __always_inline u32 a53_states_of_pc(const struct a53_reads *reads, const struct a53_pc *pc)
{
	const struct a53_state *state;
	u32 states = 0;

	if (likely(a53_address(pc) - reads->pc_least > reads->pc_span))
		return 0;
	for (state = reads->pc_states; state < reads->states_end; state++)
		if (a53_address(pc) - state->least <= state->span)
			states |= state->bit;
	return states;
}

struct a53_choice a53_meet_task(struct a53_reads *reads, u64 block);
struct a53_reading a53_make_record(struct a53_reads *reads, struct a53_pc *pc, u64 task,
				   struct a53_choice choice);

static __always_inline struct a53_choice a53_choose_thread(struct a53_reads *reads,
							   struct a53_glance before, u64 task,
							   const struct a53_pc *pc)
{
	u32 pc_states = pc ? a53_states_of_pc(reads, pc) : 0, states = before.states | pc_states;
	struct a53_choice choice;
	struct a53_glance after;

	if (unlikely(states)) {
		/* A handler may switch tasks. Only a state that comes first could matter. */
		after = a53_glance(reads);
		states &= -states;
		if (((after.states | pc_states) & (2 * states - 1)) != states)
			return (struct a53_choice) { EXTPMU_A53_THREAD_SWITCHING };
		return (struct a53_choice) { EXTPMU_A53_THREAD_STATE(__ffs(states)) };
	}
	if (!pc && reads->task_source == EXTPMU_A53_TASK_CONTEXTIDR)
		return (struct a53_choice) { EXTPMU_A53_THREAD_ASLEEP };

	choice.thread = a53_find_thread(&reads->threads, task);
	if (likely(choice.thread))
		choice.number = choice.thread->number;
	else
		choice = a53_meet_task(reads, task);

	/* If the task still runs after this, the name was its own. */
	dma_rmb();
	after = a53_glance(reads);
	if (unlikely(after.task != before.task || after.states))
		return (struct a53_choice) { EXTPMU_A53_THREAD_SWITCHING };
	return choice;
}

/* The first half of a53_take_reading(). Sets @task to what goes into a record. */
static __always_inline struct a53_choice a53_find_task(struct a53_reads *reads,
						       struct a53_glance before,
						       struct a53_pc *pc, u64 *task)
{
	*task = before.task;
	if (pc && reads->task_source == EXTPMU_A53_TASK_CONTEXTIDR)
		*task = a53_read_contextidr(pc);
	/* The loads that follow must come after that of the PC. */
	dma_rmb();

	if (unlikely(!reads->task_source))
		return (struct a53_choice) {};
	return a53_choose_thread(reads, before, *task, pc);
}

static __always_inline bool a53_record_is_due(struct a53_reads *reads, struct a53_choice choice)
{
	return (choice.thread && choice.thread->named_in != reads->epoch) || !--reads->until_record;
}

/**
 * a53_take_reading() - read all that goes with a sample of firmware
 * @reads: what to read
 * @before: the glance from before the PC was read
 * @pc: that PC, with its frames still locked, or NULL if the core slept and gave none
 * @always_record: give a record even if none is due
 *
 * Return: the reading
 */
static __always_inline struct a53_reading a53_take_reading(struct a53_reads *reads,
							   struct a53_glance before,
							   struct a53_pc *pc, bool always_record)
{
	u64 task;
	struct a53_choice choice = a53_find_task(reads, before, pc, &task);

	if (always_record || a53_record_is_due(reads, choice))
		return a53_make_record(reads, pc, task, choice);
	return (struct a53_reading) { .thread = choice.number };
}

#endif
