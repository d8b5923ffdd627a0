/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a core was doing at each tick of the PC timer in a recording. The samples are read
 * from the file afresh for each walk, so that memory does not grow with their number.
 */
#ifndef TOOLS_PROFILE_PROFILE_H
#define TOOLS_PROFILE_PROFILE_H

#include "profile/naming.h"

/* A core's counters, with the cycle counter. */
#define MAX_PROFILE_EVENTS 7

struct profile_sample {
	__u64 ns;
	struct activity activity;
	/* Totals, by their place among the profile's events. */
	__u64 counts[MAX_PROFILE_EVENTS];
	/* As it was recorded. */
	const struct sample *source;
};

struct profile {
	struct data_file file;
	/* It has met all the tasks and functions. */
	struct naming naming;
	/* The median time between samples, and the times of the first and the last. */
	__u64 period_ns, first_ns, last_ns;
	/* This is after the last sample if the ones after that were lost. */
	__u64 end_ns;
	/* Those that were read with each sample. */
	const struct sample_event *events[MAX_PROFILE_EVENTS];
	size_t event_count;
};

/* It returns 0 to go on, or else what the walk is to return. */
typedef int profile_fn(const struct profile_sample *sample, void *context);

/* Fails unless the recording has such samples, of one core, and names for them. */
int profile_open(struct profile *profile, const char *path);
void profile_close(struct profile *profile);
/* Goes in the order of time. */
int profile_walk(struct profile *profile, profile_fn *take, void *context);

#endif
