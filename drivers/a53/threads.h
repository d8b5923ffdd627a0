/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_THREADS_H
#define EXTPMU_A53_THREADS_H

#include <linux/hash.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include <uapi/extpmu/a53.h>

#define A53_THREAD_HASH_BITS	11
/* How many slots, from its hash on, can hold a block's threads. */
#define A53_THREAD_PROBES	16

/**
 * struct a53_thread - one task of the firmware
 * @block: the address of its block, as the firmware knows it; 0 in a free slot
 * @number: which thread of the recording it is
 * @name_length: without the NUL
 * @name: ends with a NUL unless it fills the array
 */
struct a53_thread {
	u64 block;
	u32 number, name_length;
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

/* Return: the known thread with that block and name, or NULL. Reads at most @limit bytes. */
static inline const struct a53_thread *a53_find_thread(struct a53_threads *threads, u64 block,
						       const char *name, u32 limit)
{
	const struct a53_thread *slot = a53_first_slot(threads, block);
	const struct a53_thread *end = slot + A53_THREAD_PROBES;

	for (; slot < end && slot->block; slot++)
		if (slot->block == block && slot->name_length <= limit &&
		    !memcmp(name, slot->name, min(slot->name_length + 1, limit)))
			return slot;
	return NULL;
}

const struct a53_thread *a53_add_thread(struct a53_threads *threads, u64 block, const char *name,
					u32 limit);

#endif
