/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Making the records from which perf learns the thread and the program of each sample of
 * Linux. Where those are unsure, the records take back what earlier ones have said.
 */
#ifndef TOOLS_SYSTEM_NARRATOR_H
#define TOOLS_SYSTEM_NARRATOR_H

#include "system/processes.h"

/* What a recording calls the addresses of a process whose program is unsure. */
#define UNKNOWN_PROGRAM "[unknown]"

/* It starts zeroed, but for these fields. */
struct narrator {
	struct processes *processes;
	/* Its time is set for each sample. */
	struct maker maker;
	/* Unless it is 0, no sample relies on a record of a process that is older than this. */
	__u64 repeat_ns;

	/* Each build of a program or library that has had a sample. */
	struct mapping *programs;
	size_t program_count;
	bool has_kernel;

	/* private: */
	struct told_task *tasks;
	__u64 *kernel_serials;
	size_t kernel_count;
};

/* Makes the first record of a recording, even one of firmware. It needs only the maker. */
int narrator_start(struct narrator *narrator);
/* A sample_fn, whose context is the narrator. The records must go before the sample's own. */
int narrator_add(const struct sample *sample, void *context);
void narrator_free(struct narrator *narrator);

#endif
