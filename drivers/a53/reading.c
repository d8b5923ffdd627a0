// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the task and the watched variables for one sample. The firmware runs on
 * meanwhile, and may have written anything: load each pointer once, then check it.
 */

#include <linux/bitops.h>
#include <linux/percpu.h>

#include "reading.h"

/* Not on the stack, where zeroing it takes long. */
static DEFINE_PER_CPU(struct a53_reading, readings);

struct span {
	const void *start;
	u64 size;
};

/* Return: the firmware's memory from one of its pointers on, which may be none. */
static __always_inline struct span follow(const struct a53_reads *reads, u64 pointer)
{
	u64 address = pointer + reads->pointer_bias;
	const struct a53_range *range = a53_find_range(&reads->memory, address);

	if (!range)
		return (struct span) {};
	address -= range->start;
	return (struct span) { range->mapped + address, range->size - address };
}

/* Return: a block from its name field on, or nothing if no block can be there. */
static __always_inline struct span follow_block(const struct a53_reads *reads, u64 block)
{
	struct span span = follow(reads, block);

	if (span.size <= reads->name_offset || block & (reads->pointer_size - 1))
		return (struct span) {};
	return (struct span) { span.start + reads->name_offset, span.size - reads->name_offset };
}

static __always_inline struct span follow_name_pointer(const struct a53_reads *reads,
						       struct span field)
{
	u64 pointer;

	/* Memory ends on a page boundary, so an aligned pointer lies wholly inside. */
	if (!field.size || (unsigned long)field.start & (reads->pointer_size - 1))
		return (struct span) {};
	if (reads->pointer_size == sizeof(u64))
		pointer = READ_ONCE(*(const u64 *)field.start);
	else
		pointer = READ_ONCE(*(const u32 *)field.start);
	/* Firmware can have memory at address 0. */
	return pointer ? follow(reads, pointer) : (struct span) {};
}

/* Return: the thread's number. A task's name goes into the reading. */
static __always_inline u32 identify(struct a53_reads *reads, u64 block, struct a53_reading *reading)
{
	const struct a53_thread *thread;
	struct span name;
	u32 limit;

	if (!block)
		return EXTPMU_A53_THREAD_NULL;

	name = follow_block(reads, block);
	/* CONTEXTIDR may be a plain number. */
	if (!name.size && reads->task_source == EXTPMU_A53_TASK_POINTER)
		return EXTPMU_A53_THREAD_UNKNOWN;
	if (reads->flags & EXTPMU_A53_NAME_IS_POINTER)
		name = follow_name_pointer(reads, name);

	limit = min_t(u64, name.size, reads->name_size);
	thread = a53_find_thread(&reads->threads, block, name.start, limit) ?:
		 a53_add_thread(&reads->threads, block, name.start, limit);
	if (!thread)
		return EXTPMU_A53_THREAD_SWITCHING;

	memcpy(reading->rest + reads->watch_count, thread->name, sizeof(thread->name));
	reading->record.name_length = thread->name_length;
	return thread->number;
}

static __always_inline u32 states_of_pc(const struct a53_reads *reads, const struct a53_pc *pc)
{
	const struct a53_state *state = reads->states + reads->memory_states;
	const struct a53_state *end = state + reads->pc_states;
	u32 states = 0;

	for (; state < end; state++)
		if (a53_address(pc) - state->least <= state->span)
			states |= state->bit;
	return states;
}

static __always_inline u32 choose_thread(struct a53_reads *reads, struct a53_glance before,
					 const struct a53_pc *pc, struct a53_reading *reading)
{
	u32 pc_states = pc ? states_of_pc(reads, pc) : 0;
	u32 states = before.states | pc_states, thread;
	struct a53_glance after;

	if (states) {
		/* A handler may switch tasks. Only a state that comes first could matter. */
		after = a53_glance(reads);
		states &= -states;
		if (((after.states | pc_states) & (2 * states - 1)) != states)
			return EXTPMU_A53_THREAD_SWITCHING;
		return EXTPMU_A53_THREAD_STATE(__ffs(states));
	}
	if (!pc && reads->task_source == EXTPMU_A53_TASK_CONTEXTIDR)
		return EXTPMU_A53_THREAD_ASLEEP;

	thread = identify(reads, reading->record.task, reading);
	/* If the task still runs after this, the name was its own. */
	dma_rmb();
	after = a53_glance(reads);
	if (after.task == before.task && !after.states)
		return thread;

	reading->record.name_length = 0;
	return EXTPMU_A53_THREAD_SWITCHING;
}

/**
 * a53_take_reading() - read all that goes with a sample of firmware
 * @reads: what to read
 * @before: the glance from before the PC was read
 * @pc: that PC, with its frames still locked, or NULL if the core slept and gave none
 *
 * Return: a reading that lasts until this CPU takes the next
 */
const struct a53_reading *a53_take_reading(struct a53_reads *reads, struct a53_glance before,
					   struct a53_pc *pc)
{
	struct a53_reading *reading = this_cpu_ptr(&readings);
	struct extpmu_a53_record *record = &reading->record;
	unsigned int i;

	*record = (struct extpmu_a53_record) {
		.task = before.task,
		.watch_count = reads->watch_count,
	};
	if (pc) {
		record->flags = EXTPMU_A53_RECORD_HAS_PC |
				(pc->edvidsr & EDVIDSR_NS ? 0 : EXTPMU_A53_RECORD_SECURE);
		if (reads->flags & EXTPMU_A53_WITH_CONTEXTIDR) {
			record->contextidr = a53_read_contextidr(pc);
			if (reads->task_source == EXTPMU_A53_TASK_CONTEXTIDR)
				record->task = record->contextidr;
		}
	}

	/* The loads below must follow that of the PC. */
	dma_rmb();
	reading->thread = reads->task_source ? choose_thread(reads, before, pc, reading) : 0;
	for (i = 0; i < reads->watch_count; i++)
		reading->rest[i] = a53_load(&reads->watches[i]);

	reading->size = sizeof(*record) + i * sizeof(u64) + record->name_length;
	return reading;
}
