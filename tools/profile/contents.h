/* SPDX-License-Identifier: GPL-2.0 */
/* A first look through a recording: whose timer samples it has, and what it names. */
#ifndef TOOLS_PROFILE_CONTENTS_H
#define TOOLS_PROFILE_CONTENTS_H

#include "data/file.h"
#include "firmware/imageset.h"

/* The timer samples of one core. */
struct sampled_core {
	__u32 pmu_type;
	/* 0 if no sample is of firmware. */
	__u32 firmware_pid;
	size_t samples, firmware_samples;
	/* The latest time so far, and the most by which a sample was before that. */
	__u64 latest_ns, disorder_ns;
	/* The end of the last stretch of lost samples, or 0. */
	__u64 lost_until_ns;
};

struct contents {
	struct sampled_core core;

	/* private: */
	void *thread_names, *ended_threads;
};

/* Adds the firmware's @images too. Free both in any case. */
int contents_read(struct contents *contents, struct imageset *images, const struct data_file *file);
void contents_free(struct contents *contents);
/* Return: the name that the recording gives to a thread of firmware, or NULL. */
const char *contents_thread_name(const struct contents *contents, __u32 tid);
/* Return: whether the recording says that a thread of Linux has ended. */
bool contents_thread_has_ended(const struct contents *contents, __u32 tid);

#endif
