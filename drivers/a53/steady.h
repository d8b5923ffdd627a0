/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Telling cheaply that a sample has the same task and watches as the one before. The words
 * are read in the order of reading.h, but are only compared with what they held last time.
 */
#ifndef EXTPMU_A53_STEADY_H
#define EXTPMU_A53_STEADY_H

#include "reading.h"

/* Words are compared three at a time, so a list is followed by as many that never change. */
#define A53_STRIDE 3

/* A word of the firmware's memory, and what it held. */
struct a53_seen {
	const __le64 *word;
	u64 value;
};

/**
 * struct a53_steady - the words from which the last sample's reading came
 * @glance: what the task pointer and the states in @words say
 * @pc_states: the states that its PC was in
 * @first: the first of @words that decided its task, or NULL if none is kept
 * @end: the end of @words
 * @watched_end: and that of @watched
 * @words: the task's name, and from %A53_THREAD_MARKS on the task pointer and the states
 * @watched: the words that hold the watches
 */
struct a53_steady {
	struct a53_glance glance;
	u32 pc_states;
	struct a53_seen *first, *end, *watched_end;
	struct a53_seen words[A53_THREAD_MARKS + 1 + EXTPMU_A53_MAX_STATES + A53_STRIDE];
	struct a53_seen watched[EXTPMU_A53_MAX_WATCHES + A53_STRIDE];
};

void a53_steady_init(struct a53_steady *steady, const struct a53_reads *reads);
void a53_steady_renew_glance(struct a53_steady *steady, const struct a53_reads *reads);
void a53_steady_keep_task(struct a53_steady *steady, const struct a53_reads *reads,
			  const struct a53_pc *pc, struct a53_choice choice);
void a53_steady_keep_watches(struct a53_steady *steady, const struct a53_reads *reads,
			     const u64 *values);

static __always_inline bool a53_stride_holds(const struct a53_seen *seen)
{
	struct a53_seen a = seen[0], b = seen[1], c = seen[2];
	u64 now_a = a53_read_word(a.word), now_b = a53_read_word(b.word);
	u64 now_c = a53_read_word(c.word);

	return now_a == a.value && now_b == b.value && now_c == c.value;
}

static __always_inline bool a53_all_hold(const struct a53_seen *seen, const struct a53_seen *end)
{
	do {
		if (unlikely(!a53_stride_holds(seen)))
			return false;
		seen += A53_STRIDE;
	} while (seen < end);
	return true;
}

static inline void a53_steady_forget_task(struct a53_steady *steady)
{
	steady->first = NULL;
}

/* As a53_glance(), but the result is in @steady. */
static __always_inline void a53_steady_glance(struct a53_steady *steady,
					      const struct a53_reads *reads)
{
	if (unlikely(!a53_all_hold(steady->words + A53_THREAD_MARKS, steady->end)))
		a53_steady_renew_glance(steady, reads);
	dma_rmb();
}

/* Return: whether a53_find_task() would now make the choice that was kept. */
static __always_inline bool a53_steady_has_task(struct a53_steady *steady,
						const struct a53_reads *reads,
						const struct a53_pc *pc)
{
	dma_rmb();
	return steady->first && a53_all_hold(steady->first, steady->end) &&
	       a53_states_of_pc(reads, pc) == steady->pc_states;
}

#endif
