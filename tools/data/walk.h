/* SPDX-License-Identifier: GPL-2.0 */
/* Going through the records of a perf.data file, even those that -z has compressed. */
#ifndef TOOLS_DATA_WALK_H
#define TOOLS_DATA_WALK_H

#include "data/file.h"

struct mapping {
	__u32 pid;
	__u64 address, size, offset;
	const char *path;
};

/* Each function returns 0 to go on, or an error. What it is given lasts only for the call. */
struct visitor {
	sample_fn *sample;
	/* May be NULL. */
	int (*mapping)(const struct mapping *mapping, void *context);
	void *context;
};

/* The order is the file's, which need not be that of time. */
int file_walk(const struct data_file *file, const struct visitor *visitor);

#endif
