/* SPDX-License-Identifier: GPL-2.0 */
/* The a53_pc samples in a recording of extpmu record, in the order of time. */
#ifndef TOOLS_PASSES_H
#define TOOLS_PASSES_H

#include "firmware/image.h"

/* The A53's counters, the cycle counter included. */
#define MAX_PROFILE_EVENTS 7

struct profile_sample {
	__u64 ns, address;
	size_t function;
	/* Since the sample before. */
	__u64 counts[MAX_PROFILE_EVENTS];
};

struct profile {
	struct firmware firmware;
	struct profile_sample *samples;
	size_t count, capacity;
	/* Those that were read with each sample. */
	const char *events[MAX_PROFILE_EVENTS];
	size_t event_count;
};

/* passes_profile.c. Ends the program, with the reason, unless there are samples. */
void profile_read(struct profile *profile, const char *path);
/* Return: an index into the firmware's functions, or their number if it is in none. */
size_t profile_function_at(const struct profile *profile, __u64 address);

#endif
