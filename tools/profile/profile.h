/* SPDX-License-Identifier: GPL-2.0 */
/* What a core's firmware was doing at each tick of the PC timer in a recording. */
#ifndef TOOLS_PROFILE_PROFILE_H
#define TOOLS_PROFILE_PROFILE_H

#include "firmware/imageset.h"

/* A core's counters, with the cycle counter. */
#define MAX_PROFILE_EVENTS 7

struct profile_sample {
	__u64 ns, address;
	/* Its number in the imageset. */
	size_t function;
	/* Whether the core slept, and so gave no address. */
	bool asleep;
	/* Since the sample before. */
	__u64 counts[MAX_PROFILE_EVENTS];
};

struct profile {
	struct imageset images;
	/* In the order of time. */
	struct profile_sample *samples;
	size_t count;
	/* The names of the events that were read with each sample. */
	char *events[MAX_PROFILE_EVENTS];
	size_t event_count;
};

/* Fails unless the recording has such samples, of one core, and its images are beside it. */
int profile_read(struct profile *profile, const char *path);
void profile_free(struct profile *profile);

#endif
