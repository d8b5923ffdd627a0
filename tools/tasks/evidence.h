/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether Linux sees the firmware's memory as it is. A stale view gives old, plausible
 * values and no error, so it shows only in how the values fit the time and the PC.
 */
#ifndef TOOLS_TASKS_EVIDENCE_H
#define TOOLS_TASKS_EVIDENCE_H

#include "tasks/threads.h"

/* Fewer changes than this may be chance, as when a cache evicts a line. */
#define TELLING_CHANGES 3

struct track {
	__u64 last, changes;
};

/* What has happened since some word last changed. */
struct stillness {
	__u64 since_ns;
	/* Samples whose PC differs from the one before, and those that promise a change. */
	__u64 moves, promises;
	size_t function;
	bool left_function, was_idle;
};

/* A loop in which firmware hangs may call a few functions, such as a register's accessor. */
#define MAX_HANG_FUNCTIONS 6

/* The latest samples that keep to so few functions, none of which is idle. */
struct confinement {
	__u64 since_ns;
	size_t functions[MAX_HANG_FUNCTIONS], count;
};

struct view_evidence {
	/* Of the tick, and of all the RTOS's variables. */
	struct stillness tick, all;
	/* The tick's steps, and the moves that came before them. */
	__u64 single_steps, single_moves, late_moves;
};

struct evidence {
	const struct plan *plan;
	__u64 samples, pc_samples, secure_samples, moves;
	__u64 first_ns, last_ns, last_ip;
	struct track values[MAX_VALUES][VIEWS], contextidr;
	/* The TIDs of all samples, and of those for which the task pointer was used. */
	struct track thread, task;
	bool thread_has_changed;
	/* Samples in which CONTEXTIDR was not 0, and was or was not the running task's block. */
	__u64 contextidr_set, contextidr_is_task, contextidr_is_other;
	struct confinement confinement;
	struct view_evidence views[VIEWS];
};

struct view_verdict {
	/* From the worst to the best. Only the last two let a value be used. */
	enum {
		VIEW_STALE,
		/* Nothing could be tested, and Secure firmware is usually out of sight. */
		VIEW_DISTRUSTED,
		VIEW_UNTESTED,
		VIEW_CURRENT,
	} trust;
	char reason[160];
};

/* @evidence starts zeroed, but for its plan. Every sample has a TID, but not always a reading. */
void evidence_add_thread(struct evidence *evidence, __u32 tid);
void evidence_add(struct evidence *evidence, const struct sample *sample,
		  const struct reading *reading, const struct observation *observation);
/* @witness may be NULL. Otherwise its threads came from this view. */
struct view_verdict evidence_judge(const struct evidence *evidence, enum view view,
				   const struct idle_witness *witness);

/* Return: how often the values from @first to before @end have changed in that view. */
__u64 evidence_changes(const struct evidence *evidence, size_t first, size_t end, enum view view);
bool evidence_is_secure(const struct evidence *evidence);
/* Return: whether the firmware seems to set CONTEXTIDR when it switches tasks. */
bool evidence_shows_hook(const struct evidence *evidence);

#endif
