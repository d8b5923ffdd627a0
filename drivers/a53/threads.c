// SPDX-License-Identifier: GPL-2.0
/*
 * A thread number for each of the firmware's tasks. A task is a block and a name
 * together, because a deleted task's block often goes to the next one.
 */

#include <linux/align.h>
#include <linux/bits.h>

#include <asm/barrier.h>

#include "threads.h"

#define MAX_THREADS (EXTPMU_A53_THREADS - EXTPMU_A53_THREAD_FIRST_TASK)

/* Return: the value of @size aligned bytes, which become one of the thread's marks. */
u64 a53_mark_bytes(struct a53_thread *thread, const void *bytes, unsigned int size)
{
	unsigned int shift = (unsigned long)bytes % sizeof(u64) * BITS_PER_BYTE;
	struct a53_mark *mark = &thread->marks[thread->mark_count++];

	mark->word = PTR_ALIGN_DOWN(bytes, sizeof(u64));
	mark->mask = GENMASK_ULL(size * BITS_PER_BYTE - 1, 0) << shift;
	mark->value = a53_read_word(mark->word) & mark->mask;
	return mark->value >> shift;
}

/* Reads the thread's name, up to its NUL or @limit bytes, and marks what it read. */
void a53_mark_name(struct a53_thread *thread, const char *name, unsigned int limit)
{
	struct a53_mark *mark = NULL;
	unsigned int shift;
	u64 word = 0;
	u8 letter;

	for (; thread->name_length < limit; name++) {
		shift = (unsigned long)name % sizeof(u64) * BITS_PER_BYTE;
		if (!mark || !shift) {
			mark = &thread->marks[thread->mark_count++];
			mark->word = (const __le64 *)PTR_ALIGN_DOWN(name, sizeof(u64));
			word = a53_read_word(mark->word);
		}
		mark->mask |= (u64)U8_MAX << shift;
		mark->value = word & mark->mask;

		letter = word >> shift;
		if (!letter)
			break;
		thread->name[thread->name_length++] = letter;
	}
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

/* Return: a numbered copy, or NULL if the name is changing or the numbers have run out. */
struct a53_thread *a53_add_thread(struct a53_threads *threads, const struct a53_thread *thread)
{
	struct a53_thread *slot = choose_slot(threads, thread->block);

	/* The second reading of the marks must follow the first. */
	dma_rmb();
	if (!a53_marks_hold(thread) || threads->count == MAX_THREADS)
		return NULL;

	*slot = *thread;
	slot->number = EXTPMU_A53_THREAD_FIRST_TASK + threads->count++;
	return slot;
}
