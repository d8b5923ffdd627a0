/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_READS_H
#define EXTPMU_A53_READS_H

#include <linux/uidgid.h>

#include "memory.h"
#include "threads.h"

/* A variable, as bits of an aligned word, which one load reads whole. */
struct a53_variable {
	const u64 *word;
	u64 mask;
	unsigned int shift;
};

/* It holds if the bits under the mask exceed @least by at most @span. Both are shifted to fit. */
struct a53_state {
	struct a53_variable variable;
	u64 least, span;
	u32 bit;
};

/**
 * struct a53_reads - a struct extpmu_a53_reads that has been checked and mapped
 * @task_source: as given
 * @flags: as given, but a task that comes from CONTEXTIDR implies reading that
 * @pointer_size: as given
 * @name_offset: as given
 * @name_size: as given
 * @pointer_bias: as given
 * @memory_states: how many of @states test memory
 * @pc_states: how many of those that follow test the PC
 * @watch_count: how many @watches there are
 * @task_pointer: with %EXTPMU_A53_TASK_POINTER
 * @states: each has the bit of its place in the user's list
 * @watches: the variables to record
 * @memory: our own mapping of the firmware's memory
 * @other_memory: the opposite mapping, if a watch needs it
 * @owner: the user who may open events with it
 * @users: those events, and the file that defined it; guarded by the PMU's users_lock
 * @withdrawn: that file has been closed; likewise
 * @threads: guarded by the lock of the frames
 */
struct a53_reads {
	u32 task_source, flags, pointer_size, name_offset, name_size;
	u64 pointer_bias;
	unsigned int memory_states, pc_states, watch_count;
	struct a53_variable task_pointer;
	struct a53_state states[EXTPMU_A53_MAX_STATES];
	struct a53_variable watches[EXTPMU_A53_MAX_WATCHES];
	struct a53_memory memory, other_memory;
	kuid_t owner;
	unsigned int users;
	bool withdrawn;
	struct a53_threads threads;
};

struct a53_reads *a53_create_reads(const char *pmu, const struct a53_memory *memory,
				   const struct extpmu_a53_reads *wanted);
void a53_free_reads(struct a53_reads *reads);

#endif
