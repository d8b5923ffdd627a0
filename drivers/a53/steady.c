// SPDX-License-Identifier: GPL-2.0
/* Noting the words that a reading came from. Each is loaded once, for both uses of its value. */

#include "steady.h"

static u64 see(struct a53_seen *seen, const __le64 *word)
{
	*seen = (struct a53_seen) { word, a53_read_word(word) };
	return seen->value;
}

void a53_steady_renew_glance(struct a53_steady *steady, const struct a53_reads *reads)
{
	struct a53_seen *seen = steady->words + A53_THREAD_MARKS;
	const struct a53_variable *pointer = &reads->task_pointer;
	struct a53_glance glance = { .task = a53_value_in(pointer, see(seen++, pointer->word)) };
	const struct a53_state *state;

	for (state = reads->states; state < reads->pc_states; state++)
		if (a53_state_holds(state, see(seen++, state->word)))
			glance.states |= state->bit;

	/* Often only a variable that shares a word has changed. */
	if (glance.task != steady->glance.task || glance.states != steady->glance.states)
		a53_steady_forget_task(steady);
	steady->glance = glance;
}

/* @choice is what a53_find_task() made of the glance in @steady. */
void a53_steady_keep_task(struct a53_steady *steady, const struct a53_reads *reads,
			  const struct a53_pc *pc, struct a53_choice choice)
{
	unsigned int marks = choice.thread ? choice.thread->mark_count : 0;
	struct a53_seen *seen = steady->words + A53_THREAD_MARKS;

	a53_steady_forget_task(steady);
	if (choice.number == EXTPMU_A53_THREAD_SWITCHING ||
	    reads->task_source == EXTPMU_A53_TASK_CONTEXTIDR)
		return;
	while (marks--) {
		const struct a53_mark *mark = &choice.thread->marks[marks];

		if ((see(--seen, mark->word) & mark->mask) != mark->value)
			return;
	}
	steady->first = seen;
	steady->pc_states = a53_states_of_pc(reads, pc);
}

/* The other bits of each word are a guess. A wrong one only has the watch read once more. */
void a53_steady_keep_watches(struct a53_steady *steady, const struct a53_reads *reads,
			     const u64 *values)
{
	unsigned int i;

	for (i = 0; i < reads->watch_count; i++)
		steady->watched[i].value = values[i] << reads->watches[i].shift;
}

static void end_list(struct a53_seen *end)
{
	static const __le64 zero;
	unsigned int i;

	for (i = 0; i < A53_STRIDE; i++)
		see(end + i, &zero);
}

void a53_steady_init(struct a53_steady *steady, const struct a53_reads *reads)
{
	unsigned int i;

	for (i = 0; i < reads->watch_count; i++)
		steady->watched[i].word = reads->watches[i].word;
	steady->watched_end = steady->watched + i;
	end_list(steady->watched_end);
	steady->end = steady->words + A53_THREAD_MARKS + 1 + (reads->pc_states - reads->states);
	end_list(steady->end);
	a53_steady_renew_glance(steady, reads);
}
