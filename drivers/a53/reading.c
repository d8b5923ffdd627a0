// SPDX-License-Identifier: GPL-2.0
/*
 * Finding a new task's name, and writing a sample's raw data. The firmware runs on
 * meanwhile, and may have written anything: load each pointer once, then check it.
 */

#include <linux/percpu.h>
#include <linux/string.h>

#include "reading.h"

/* The watched values and then the name follow the record. */
struct raw_data {
	struct extpmu_a53_record record;
	u64 rest[EXTPMU_A53_MAX_WATCHES + EXTPMU_A53_MAX_NAME / sizeof(u64)];
};

static DEFINE_PER_CPU(struct raw_data, raw_data);

struct span {
	const void *start;
	u64 size;
};

/* Return: the firmware's memory from one of its pointers on, which may be none. */
static struct span follow(const struct a53_reads *reads, u64 pointer)
{
	u64 address = pointer + reads->pointer_bias;
	const struct a53_range *range = a53_find_range(&reads->memory, address);

	if (!range)
		return (struct span) {};
	address -= range->start;
	return (struct span) { range->mapped + address, range->size - address };
}

/* Return: a block from its name field on, or nothing if no block can be there. */
static struct span follow_block(const struct a53_reads *reads, u64 block)
{
	struct span span = follow(reads, block);

	if (span.size <= reads->name_offset || block & (reads->pointer_size - 1))
		return (struct span) {};
	return (struct span) { span.start + reads->name_offset, span.size - reads->name_offset };
}

static struct span follow_name_pointer(const struct a53_reads *reads, struct a53_thread *thread,
				       struct span field)
{
	u64 pointer;

	/* Memory ends on a page boundary, so an aligned pointer lies wholly inside. */
	if (!field.size || (unsigned long)field.start & (reads->pointer_size - 1))
		return (struct span) {};

	pointer = a53_mark_bytes(thread, field.start, reads->pointer_size);
	/* Firmware can have memory at address 0. */
	return pointer ? follow(reads, pointer) : (struct span) {};
}

/* For a block that holds no known task. */
struct a53_choice a53_meet_task(struct a53_reads *reads, u64 block)
{
	struct span name = follow_block(reads, block);
	struct a53_thread thread = { .block = block }, *added;

	if (!block)
		return (struct a53_choice) { EXTPMU_A53_THREAD_NULL };
	/* CONTEXTIDR may be a plain number. */
	if (!name.size && reads->task_source == EXTPMU_A53_TASK_POINTER)
		return (struct a53_choice) { EXTPMU_A53_THREAD_UNKNOWN };

	if (reads->name_size && reads->flags & EXTPMU_A53_NAME_IS_POINTER)
		name = follow_name_pointer(reads, &thread, name);
	a53_mark_name(&thread, name.start, min_t(u64, name.size, reads->name_size));
	added = a53_add_thread(&reads->threads, &thread);
	return (struct a53_choice) { added ? added->number : EXTPMU_A53_THREAD_SWITCHING, added };
}

struct a53_reading a53_make_record(struct a53_reads *reads, struct a53_pc *pc, u64 task,
				   struct a53_choice choice)
{
	struct raw_data *raw = this_cpu_ptr(&raw_data);
	struct extpmu_a53_record *record = &raw->record;
	struct a53_thread *thread = choice.thread;
	unsigned int i;

	*record = (struct extpmu_a53_record) { .task = task, .watch_count = reads->watch_count };
	if (pc) {
		record->flags = EXTPMU_A53_RECORD_HAS_PC |
				(pc->edvidsr & EDVIDSR_NS ? 0 : EXTPMU_A53_RECORD_SECURE) |
				(pc->edvidsr & EDVIDSR_E2 ? EXTPMU_A53_RECORD_EL2 : 0) |
				(pc->edvidsr & EDVIDSR_E3 ? EXTPMU_A53_RECORD_EL3 : 0);
		if (reads->task_source == EXTPMU_A53_TASK_CONTEXTIDR)
			record->contextidr = task;
		else if (reads->flags & EXTPMU_A53_WITH_CONTEXTIDR)
			record->contextidr = a53_read_contextidr(pc);
	}
	for (i = 0; i < reads->watch_count; i++)
		raw->rest[i] = a53_load(&reads->watches[i]);
	if (thread) {
		memcpy(raw->rest + i, thread->name, sizeof(thread->name));
		record->name_length = thread->name_length;
		thread->named_in = reads->epoch;
	}

	reads->until_record = reads->record_every;
	return (struct a53_reading) {
		.thread = choice.number,
		.size = sizeof(*record) + i * sizeof(u64) + record->name_length,
		.record = record,
	};
}
