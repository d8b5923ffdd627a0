/* SPDX-License-Identifier: GPL-2.0 */
/* A perf.data file, as perf record has just written it on this machine. */
#ifndef TOOLS_RECORDING_H
#define TOOLS_RECORDING_H

#include <linux/perf_event.h>

#include "firmware/image.h"

struct file_section {
	__u64 offset, size;
};

struct file_header {
	char magic[8];
	__u64 size, attr_size;
	struct file_section attrs, data, event_types;
	__u64 features[4];
};

struct recording {
	const char *path;
	const char *bytes;
	size_t size;
	mode_t mode;
	const struct file_header *header;
	/* The first event's. perf reads records that name no event by it. */
	const struct perf_event_attr *attr;
};

struct sample_census {
	size_t total, in_functions;
	/* Compressed samples are not in the counts. */
	bool complete;
};

/* Return: false unless the file is a whole recording. */
bool recording_open(struct recording *recording, const char *path);
struct sample_census recording_census(const struct recording *recording,
				      const struct firmware *firmware, __u32 pid);
/* Makes @pid a process that has the firmware mapped from the start. */
void recording_add_firmware(const struct recording *recording, const struct firmware *firmware,
			    __u32 pid);

#endif
