/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_READS_H
#define EXTPMU_A53_READS_H

#include <linux/uidgid.h>

#include "memory.h"
#include "threads.h"

/* A variable, as bits of an aligned word. */
struct a53_variable {
	const __le64 *word;
	u64 mask;
	unsigned int shift;
};

/* It holds if the bits under the mask exceed @least by at most @span. Both are shifted to fit. */
struct a53_state {
	const __le64 *word;
	u64 mask, least, span;
	u32 bit;
};

/**
 * struct a53_reads - a struct extpmu_a53_reads that has been checked and mapped
 * @task_source: as given
 * @flags: as given
 * @pointer_size: as given
 * @name_offset: as given
 * @name_size: as given
 * @pointer_bias: as given
 * @record_every: as given, but at least 1
 * @watch_count: how many @watches there are
 * @task_pointer: always 0 without %EXTPMU_A53_TASK_POINTER
 * @pc_least: no state holds for a lower PC
 * @pc_span: nor for one that is higher by more than this
 * @pc_states: the first of @states that tests the PC; those before it test memory
 * @states_end: the first that is not used
 * @states: each has the bit of its place in the user's list
 * @watches: the variables to record
 * @memory: our own mapping of the firmware's memory
 * @other_memory: the opposite mapping, if a watch needs it
 * @owner: the user who may open events with it
 * @users: those events, and the file that defined it; guarded by the PMU's users_lock
 * @withdrawn: that file has been closed; likewise
 * @until_record: how many samples until one has a record again
 * @epoch: moves on whenever the names given so far may be missing from a recording
 * @threads: like the two before, guarded by the lock of the frames
 */
struct a53_reads {
	u32 task_source, flags, pointer_size, name_offset, name_size;
	u64 pointer_bias;
	u32 record_every, watch_count;
	struct a53_variable task_pointer;
	u64 pc_least, pc_span;
	struct a53_state *pc_states, *states_end, states[EXTPMU_A53_MAX_STATES];
	struct a53_variable watches[EXTPMU_A53_MAX_WATCHES];
	struct a53_memory memory, other_memory;
	kuid_t owner;
	unsigned int users;
	bool withdrawn;
	u32 until_record, epoch;
	struct a53_threads threads;
};

struct a53_reads *a53_create_reads(const char *pmu, const struct a53_memory *memory,
				   const struct extpmu_a53_reads *wanted);
void a53_free_reads(struct a53_reads *reads);

#endif
