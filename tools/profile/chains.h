/* SPDX-License-Identifier: GPL-2.0 */
/* Turning the stacks in a recording's samples into call chains that perf can show. */
#ifndef TOOLS_PROFILE_CHAINS_H
#define TOOLS_PROFILE_CHAINS_H

#include "data/file.h"
#include "firmware/unwind.h"
#include "pmu/stacks.h"

/* How the samples fared. */
struct chain_tally {
	struct stack_limits limits;
	size_t halted, asleep, loaded;
	/* Of the halted ones. */
	size_t ends[CHAIN_ENDS];
	/* Those that end beyond the copy: because the core loaded it, or there was none. */
	size_t beyond_load, uncopied;
	/* Where the first chain that had no description ended. */
	__u64 undescribed;
};

bool file_has_stacks(const struct data_file *file);
/* Gives @sample the chain of its stack, and counts it. Return: false if it has no stack. */
bool chain_unwind(struct sample *sample, struct unwinder *unwinder, struct chain_tally *tally);
/*
 * Gives every sample of @pid its chain, and keeps its stack, so that this can be done again.
 * @marks names CHAIN_CUT_IP, and has been kept. Afterwards @file is good only for file_close().
 */
int chains_add(const struct data_file *file, const struct imageset *images,
	       const struct imageset *marks, __u32 pid, struct chain_tally *tally);

#endif
