/* SPDX-License-Identifier: GPL-2.0 */
/* The threads among which the driver has shared a firmware's samples, and their names. */
#ifndef TOOLS_TASKS_THREADS_H
#define TOOLS_TASKS_THREADS_H

#include "data/sample.h"
#include "tasks/plan.h"

struct thread {
	__u32 tid;
	/* threads_name() sets these. The name is safe to print. */
	char *name;
	bool is_idle, is_unknown;
	__u64 samples;

	/* private: */
	/* The address of its block, or the value of CONTEXTIDR. */
	__u64 block;
	char *own_name;
	__u64 samples_in_idle_code;
	bool has_idle_handle;
};

struct threads {
	/* In the order of their first samples. */
	struct thread **list;
	size_t count;

	/* private: */
	void *by_tid;
};

/* The table starts zeroed, and @plan may be NULL. Return: the sample's thread. */
struct thread *threads_count(struct threads *threads, const struct plan *plan,
			     const struct sample *sample);
/* Notes what was read with that sample. Most samples may have no reading. */
void thread_observe(struct thread *thread, const struct plan *plan, const struct reading *reading,
		    const struct observation *observation);
/* Without @trusts_memory, nothing that came from memory is used. It may be called again. */
void threads_name(struct threads *threads, const struct plan *plan, bool trusts_memory);
/* For when the threads mean nothing: gives all of them one name. */
void threads_name_alike(struct threads *threads, const char *name);
/* Return: NULL if no sample has that TID. */
struct thread *threads_find(const struct threads *threads, __u32 tid);
void threads_free(struct threads *threads);

/* How the threads' samples divide, once they have their names. */
struct idle_witness {
	size_t tasks;
	__u64 samples, unknown;
	/* Samples of an idle thread, samples in the RTOS's idle code, and those that are both. */
	__u64 idle_thread, idle_code, both;
};

struct idle_witness threads_witness(const struct threads *threads);

#endif
