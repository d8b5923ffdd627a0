// SPDX-License-Identifier: GPL-2.0
/*
 * A thread number for each of the firmware's tasks. A task is a block and a name
 * together, because a deleted task's block often goes to the next one.
 */

#include <linux/compiler.h>

#include <asm/barrier.h>

#include "threads.h"

#define MAX_THREADS (EXTPMU_A53_THREADS - EXTPMU_A53_THREAD_FIRST_TASK)

/* Return: false if the firmware changed the name meanwhile. */
static bool copy_name(struct a53_thread *thread, const char *name, u32 limit)
{
	u32 length;

	for (length = 0; length < limit; length++) {
		thread->name[length] = READ_ONCE(name[length]);
		if (!thread->name[length])
			break;
	}
	thread->name_length = length;

	/* The second reading must follow the first. */
	dma_rmb();
	return !memcmp(name, thread->name, min(length + 1, limit));
}

/* Return: a free slot, or else that of the oldest thread. */
static struct a53_thread *choose_slot(struct a53_threads *threads, u64 block)
{
	struct a53_thread *first = a53_first_slot(threads, block), *oldest = first, *slot;

	for (slot = first; slot < first + A53_THREAD_PROBES; slot++)
		if (slot->number < oldest->number)
			oldest = slot;
	return oldest;
}

/* Return: NULL if the name is changing, or the numbers have run out. @block is not 0. */
const struct a53_thread *a53_add_thread(struct a53_threads *threads, u64 block, const char *name,
					u32 limit)
{
	struct a53_thread thread = { .block = block }, *slot;

	if (threads->count == MAX_THREADS || !copy_name(&thread, name, limit))
		return NULL;

	thread.number = EXTPMU_A53_THREAD_FIRST_TASK + threads->count++;
	slot = choose_slot(threads, block);
	*slot = thread;
	return slot;
}
