/* SPDX-License-Identifier: GPL-2.0 */
/* From the samples of an RTOS's threads to its load, and to each task's share of the time. */
#ifndef TOOLS_ANALYSIS_LOAD_H
#define TOOLS_ANALYSIS_LOAD_H

#include "tasks/findings.h"

/* Tasks of one name have one share. */
struct task_share {
	/* It lasts until the findings are concluded again. */
	const char *name;
	__u64 samples;
};

struct load {
	/* The time outside the idle task, in percent. NAN if there is none, for that reason. */
	double percent;
	const char *reason;

	/* The largest first. */
	struct task_share *shares;
	size_t share_count;
	__u64 samples;

	/* private: */
	/* Each thread's samples at the last call. */
	__u64 *counted;
	size_t thread_count;
};

/* Covers the samples since the last call. @load starts zeroed, and @findings are concluded. */
void load_update(struct load *load, const struct findings *findings);
/* Return: why so many samples are too few for a load, or NULL. */
const char *load_needs_samples(__u64 samples);
/* Adds up the shares that have one name, and sorts them. */
void load_merge_shares(struct load *load);
void load_free(struct load *load);

#endif
