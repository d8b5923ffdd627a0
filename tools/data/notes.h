/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the records of a file that tell of threads, their mappings, and lost samples. */
#ifndef TOOLS_DATA_NOTES_H
#define TOOLS_DATA_NOTES_H

#include "data/file.h"
#include "data/make.h"

/* Its strings point into the record. */
struct note {
	enum { NOTE_NAME, NOTE_FORK, NOTE_EXIT, NOTE_MAPPING, NOTE_LOSS } kind;
	const struct sample_event *event;
	__u32 pid, tid;
	/* 0 if it holds from the start. */
	__u64 time;
	/* For a name or a fork: whether the process starts with no mapping. */
	bool is_exec;

	const char *name;
	__u32 parent_pid, parent_tid;
	struct mapping mapping;
};

/* The record need not be aligned. Return: false if it is of another kind, or is cut short. */
bool note_decode(struct note *note, const struct data_file *file, const void *record);

typedef void build_id_fn(const char *path, const struct build_id *id, void *context);

/* Goes through the file's list of build IDs, if it has one, as far as that is sound. */
void notes_each_build_id(const struct data_file *file, build_id_fn *take, void *context);

#endif
