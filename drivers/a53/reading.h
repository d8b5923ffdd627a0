/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_READING_H
#define EXTPMU_A53_READING_H

#include "pc.h"
#include "reads.h"

/* The task pointer, and a mask of the states in memory that hold. */
struct a53_glance {
	u64 task;
	u32 states;
};

/**
 * struct a53_reading - what the firmware's memory adds to one sample
 * @thread: one of EXTPMU_A53_THREAD_*, or 0 if no task was asked for
 * @size: how many bytes, from @record on, are the sample's raw data
 * @record: their start
 * @rest: the watched values, and then the name
 */
struct a53_reading {
	u32 thread, size;
	struct extpmu_a53_record record;
	u64 rest[EXTPMU_A53_MAX_WATCHES + EXTPMU_A53_MAX_NAME / sizeof(u64)];
};

static inline u64 a53_load(const struct a53_variable *variable)
{
	return (READ_ONCE(*variable->word) & variable->mask) >> variable->shift;
}

/* Call it right before reading the PC, and a53_take_reading() right after. */
static __always_inline struct a53_glance a53_glance(const struct a53_reads *reads)
{
	const struct a53_state *state, *end = reads->states + reads->memory_states;
	struct a53_glance glance = {};

	if (reads->task_pointer.word)
		glance.task = a53_load(&reads->task_pointer);
	for (state = reads->states; state < end; state++)
		if ((READ_ONCE(*state->variable.word) & state->variable.mask) - state->least <=
		    state->span)
			glance.states |= state->bit;

	/* Nothing else orders a load from memory before one from a device. */
	dma_rmb();
	return glance;
}

const struct a53_reading *a53_take_reading(struct a53_reads *reads, struct a53_glance before,
					   struct a53_pc *pc);

#endif
