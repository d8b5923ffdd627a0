/* SPDX-License-Identifier: GPL-2.0 */
/* A perf.data file. Nothing in it is trusted. */
#ifndef TOOLS_DATA_FILE_H
#define TOOLS_DATA_FILE_H

#include <sys/types.h>

#include "data/sample.h"

struct file_section {
	__u64 offset, size;
};

struct file_header {
	char magic[8];
	__u64 size, attr_size;
	struct file_section attrs, data, event_types;
	__u64 features[4];
};

struct data_file {
	const char *path;
	const char *bytes;
	size_t size;
	mode_t mode;

	struct file_header header;
	size_t feature_count;
	/* At least one. */
	struct sample_event *events;
	size_t event_count;

	/* private: */
	struct event_id *ids;
	size_t id_count;
};

int file_open(struct data_file *file, const char *path);
void file_close(struct data_file *file);
/* Return: the event that has this ID, or NULL. */
const struct sample_event *file_event(const struct data_file *file, __u64 id);

#endif
