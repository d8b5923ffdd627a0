/* SPDX-License-Identifier: GPL-2.0 */
/* A perf.data file. Nothing in it is trusted. */
#ifndef TOOLS_DATA_FILE_H
#define TOOLS_DATA_FILE_H

#include <stdbool.h>

#include "data/sample.h"

#define MAX_FEATURES 256

struct file_section {
	__u64 offset, size;
};

struct file_header {
	char magic[8];
	__u64 size, attr_size;
	struct file_section attrs, data, event_types;
	__u64 features[MAX_FEATURES / 64];
};

struct data_file {
	const char *path;
	int fd;
	__u64 size;
	/* Whether the end is missing. Then only the events are known: see data/rescue.h. */
	bool unfinished;

	struct file_header header;
	struct file_section features[MAX_FEATURES];
	size_t feature_count;
	/* At least one. */
	struct sample_event *events;
	size_t event_count;

	/* private: */
	struct event_id *ids;
	size_t id_count;
};

/* Refuses a file that is unfinished. */
int file_open(struct data_file *file, const char *path);
/* Accepts one, unless some process is still writing it. */
int file_open_to_edit(struct data_file *file, const char *path);
void file_close(struct data_file *file);

int file_read(const struct data_file *file, __u64 offset, void *to, size_t size);
int file_write(const struct data_file *file, __u64 offset, const void *from, size_t size);
int file_write_header(const struct data_file *file);
/* New bytes get their room on the disk at once. */
int file_resize(struct data_file *file, __u64 size);

/* Return: the event that has this ID, or NULL. */
const struct sample_event *file_event(const struct data_file *file, __u64 id);
/* Return: one of the event's IDs, or 0. */
__u64 file_event_id(const struct data_file *file, const struct sample_event *event);

#endif
