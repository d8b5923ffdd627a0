/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a perf.data file as they lie in it, read through a small buffer. */
#ifndef TOOLS_DATA_READER_H
#define TOOLS_DATA_READER_H

#include "data/file.h"

struct record {
	struct perf_event_header header;
	/* With the header, and not aligned. They last until the next record is read. */
	const char *bytes;
	/* Its place in the file. The size includes a trace that follows the record. */
	__u64 offset, size;
};

struct record_reader {
	/* Why it stopped early, unless a record's size was nonsense. */
	bool read_failed, cut_short;

	/* private: */
	const struct data_file *file;
	struct file_section rest, buffered;
	char *buffer;
	int error;
};

void reader_start(struct record_reader *reader, const struct data_file *file,
		  struct file_section section);
/* Return: false at the end of the section, or on an error. */
bool reader_next(struct record_reader *reader, struct record *record);
/* Return: the error that stopped reader_next(), or 0. */
int reader_end(struct record_reader *reader);

#endif
