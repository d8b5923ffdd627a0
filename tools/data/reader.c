// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "data/format.h"
#include "data/reader.h"
#include "util/alloc.h"
#include "util/error.h"

#define BUFFER_SIZE (4 * (UINT16_MAX + 1))

void reader_start(struct record_reader *reader, const struct data_file *file,
		  struct file_section section)
{
	*reader = (struct record_reader) {
		.file = file, .rest = section, .buffer = checked(malloc(BUFFER_SIZE)),
	};
}

static void refuse(struct record_reader *reader, const char *what)
{
	reader->error = fail("%s is damaged: %s has an impossible size", reader->file->path, what);
}

/* Return: the next @size bytes, or NULL. */
static const char *peek(struct record_reader *reader, size_t size)
{
	struct file_section *rest = &reader->rest, *buffered = &reader->buffered;

	if (size < sizeof(struct perf_event_header) || size > rest->size) {
		reader->cut_short = size > rest->size;
		refuse(reader, "a record");
		return NULL;
	}
	if (rest->offset + size > buffered->offset + buffered->size) {
		*buffered = (struct file_section) { rest->offset, MIN(rest->size, BUFFER_SIZE) };
		reader->error = file_read(reader->file, rest->offset, reader->buffer,
					  buffered->size);
		reader->read_failed = !!reader->error;
	}
	return reader->error ? NULL : reader->buffer + (rest->offset - buffered->offset);
}

bool reader_next(struct record_reader *reader, struct record *record)
{
	struct perf_event_header *header = &record->header;
	struct file_section *rest = &reader->rest;
	__u64 trace = 0;

	record->bytes = rest->size ? peek(reader, sizeof(*header)) : NULL;
	if (!record->bytes)
		return false;
	memcpy(header, record->bytes, sizeof(*header));
	record->bytes = peek(reader, header->size);
	if (!record->bytes)
		return false;

	/* Its first word is the size of the trace that follows it. */
	if (header->type == RECORD_AUXTRACE && header->size >= sizeof(*header) + sizeof(trace))
		memcpy(&trace, record->bytes + sizeof(*header), sizeof(trace));
	if (trace > rest->size - header->size) {
		reader->cut_short = true;
		refuse(reader, "a trace");
		return false;
	}
	record->offset = rest->offset;
	record->size = header->size + trace;
	rest->offset += record->size;
	rest->size -= record->size;
	return true;
}

int reader_end(struct record_reader *reader)
{
	free(reader->buffer);
	return reader->error;
}
