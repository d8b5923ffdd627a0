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

/* It starts zeroed, but for the first two fields. */
struct narrator {
	/* Its time is set for each sample. */
	struct maker maker;
	/* Unless it is 0, no sample relies on a record of a process that is older than this. */
	__u64 repeat_ns;

	/* NULL until narrator_follow(). */
	struct processes *processes;
	/* Each build of a program or library that has had a sample. */
	struct mapping *programs;
	size_t program_count;
	bool has_kernel;
	/*
	 * Modules that were loaded meanwhile, and had samples. perf gives symbols only to those
	 * that it knows by its first sample of the kernel, so the caller must put them before that.
	 */
	struct mapping *late_modules;
	size_t late_count;

	/* private: */
	struct told_task *tasks;
	struct told_module *modules;
	size_t module_count;
	bool has_poked;
};

/* Makes the first record of a recording, even one of firmware. It needs only the maker. */
int narrator_start(struct narrator *narrator);
/* Call it before the first sample of Linux. */
int narrator_follow(struct narrator *narrator, struct processes *processes);
/* A sample_fn, whose context is the narrator. The records must go before the sample's own. */
int narrator_add(const struct sample *sample, void *context);
/* Tells which threads that had samples have ended. @time is later than any sample's. */
int narrator_finish(struct narrator *narrator, __u64 time);
void narrator_free(struct narrator *narrator);

#endif
