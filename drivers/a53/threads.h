/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_THREADS_H
#define EXTPMU_A53_THREADS_H

#include <linux/hash.h>

#include <uapi/extpmu/a53.h>

#include "memory.h"

#define A53_THREAD_HASH_BITS	10
/* How many slots, from its hash on, can hold a block's threads. */
#define A53_THREAD_PROBES	16
/* A pointer to the name, and the words that a misaligned name touches. */
#define A53_THREAD_MARKS	(1 + EXTPMU_A53_MAX_NAME / sizeof(u64) + 1)

/* Some bits of an aligned word in the firmware's memory, and the value that they had. */
struct a53_mark {
	const __le64 *word;
	u64 mask, value;
};

/**
 * struct a53_thread - one task of the firmware
 * @block: the address of its block, as the firmware knows it; 0 in a free slot
 * @number: which thread of the recording it is
 * @named_in: the epoch in which a sample last gave its name
 * @mark_count: how many of @marks are used
 * @name_length: how much of @name is used
 * @marks: all that was read to find the name. While they hold, it is the same task.
 * @name: with no NUL
 */
struct a53_thread {
	u64 block;
	u32 number, named_in, mark_count, name_length;
	struct a53_mark marks[A53_THREAD_MARKS];
	char name[EXTPMU_A53_MAX_NAME];
};

/* The tasks seen so far. One that has been pushed out gets a new number when it is seen again. */
struct a53_threads {
	u32 count;
	struct a53_thread slots[(1 << A53_THREAD_HASH_BITS) + A53_THREAD_PROBES];
};

static inline struct a53_thread *a53_first_slot(struct a53_threads *threads, u64 block)
{
	return &threads->slots[hash_64(block, A53_THREAD_HASH_BITS)];
}

static __always_inline bool a53_marks_hold(const struct a53_thread *thread)
{
	const struct a53_mark *mark = thread->marks, *end = mark + thread->mark_count;

	for (; mark < end; mark++)
		if ((a53_read_word(mark->word) & mark->mask) != mark->value)
			return false;
	return true;
}

/* Return: the known thread that is in that block now, or NULL. */
static __always_inline struct a53_thread *a53_find_thread(struct a53_threads *threads, u64 block)
{
	struct a53_thread *slot = a53_first_slot(threads, block);
	const struct a53_thread *end = slot + A53_THREAD_PROBES;

	do {
		if (!slot->block)
			break;
		if (slot->block == block && a53_marks_hold(slot))
			return slot;
	} while (++slot < end);
	return NULL;
}

u64 a53_mark_bytes(struct a53_thread *thread, const void *bytes, unsigned int size);
void a53_mark_name(struct a53_thread *thread, const char *name, unsigned int limit);
struct a53_thread *a53_add_thread(struct a53_threads *threads, const struct a53_thread *thread);

#endif
