/* SPDX-License-Identifier: GPL-2.0 */
/* Going through the records of a perf.data file, even those that -z has compressed. */
#ifndef TOOLS_DATA_WALK_H
#define TOOLS_DATA_WALK_H

#include "data/file.h"
#include "data/make.h"

/* Each function returns 0 to go on, or an error. What it is given lasts only for the call. */
struct visitor {
	/* Any of the functions may be NULL. */
	sample_fn *sample;
	int (*mapping)(const struct mapping *mapping, void *context);
	void *context;
	/* This sees every record, header and all, before the others do. */
	int (*record)(const void *record, void *context);
	/* May be NULL too. The name is not safe to print. */
	int (*thread_name)(__u32 pid, __u32 tid, const char *name, void *context);
};

/* The order is the file's, which need not be that of time. */
int file_walk(const struct data_file *file, const struct visitor *visitor);

struct sound_part {
	/* From the start of the data to the end of the last whole record. */
	__u64 size;
	/* Whether all that follows is the start of one more record. */
	bool cut_short;
	/* The most bytes that one compressed record gives, or 0 if there is none. */
	size_t most_unpacked;
};

/* For an unfinished file. Damage ends the search, and is no error. */
int file_find_sound_part(const struct data_file *file, struct sound_part *sound);

#endif
