/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a core was doing at each tick of the PC timer in a recording. The samples are read
 * from the file afresh for each walk, so that memory does not grow with their number.
 */
#ifndef TOOLS_PROFILE_PROFILE_H
#define TOOLS_PROFILE_PROFILE_H

#include "firmware/imageset.h"
#include "profile/contents.h"

/* A core's counters, with the cycle counter. */
#define MAX_PROFILE_EVENTS 7

struct profile_task {
	__u32 tid;
	/* It is safe to print. */
	char *name;
	bool is_idle;
	/* Whether the ID was another task's before, or this one's under another name. */
	bool shares_tid;

	/* private: */
	size_t number;
};

struct profile_sample {
	__u64 ns;
	/* Its place among the profile's tasks. */
	size_t task;
	/* By number, the outermost first. Without call chains there is only one. */
	const size_t *functions;
	size_t depth;
	/* Whether the first of those has callers that are unknown. */
	bool is_cut;
	/* Whether the core slept, and so gave no address. */
	bool asleep;
	/* Totals, by their place among the profile's events. */
	__u64 counts[MAX_PROFILE_EVENTS];
	/* As it was recorded. */
	const struct sample *source;
};

struct profile {
	struct data_file file;
	struct imageset images;
	struct contents contents;
	/* The median time between samples, and the times of the first and the last. */
	__u64 period_ns, first_ns, last_ns;

	/* The numbers start with those of the imageset. */
	size_t function_count;
	/* Those that have samples. Firmware without tasks is one task. */
	struct profile_task **tasks;
	size_t task_count;
	/* Those that were read with each sample. */
	const struct sample_event *events[MAX_PROFILE_EVENTS];
	size_t event_count;

	/* private: */
	void *task_tree;
	struct profile_task *last_task;
	struct known_address *known;
};

/* It returns 0 to go on, or else what the walk is to return. */
typedef int profile_fn(const struct profile_sample *sample, void *context);

/* Fails unless the recording has such samples, of one core, and its images are beside it. */
int profile_open(struct profile *profile, const char *path);
void profile_close(struct profile *profile);
/* Goes in the order of time. */
int profile_walk(struct profile *profile, profile_fn *take, void *context);
/* Return: a name that is safe to print. */
const char *profile_name(const struct profile *profile);
const char *profile_function_name(const struct profile *profile, size_t function);

#endif
