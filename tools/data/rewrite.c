// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "data/format.h"
#include "data/padding.h"
#include "data/reader.h"
#include "data/rewrite.h"
#include "util/error.h"

#define MAX_HEADERS_SIZE 65536

/*
 * perf refuses attributes longer than its own, so perf 6.1 on a workstation could not
 * read what 6.12 wrote on a board. Cut them to the size of 6.1's if that drops only zeros.
 */
static int shorten_attrs(struct data_file *file)
{
	const __u32 short_size = PERF_ATTR_SIZE_VER7, size = file->events->attr.size;
	struct file_header header = file->header;
	size_t end = header.attrs.offset + header.attrs.size;
	char headers[MAX_HEADERS_SIZE], *from, *to;
	int ret;

	if (size <= short_size || header.attr_size != size + sizeof(struct file_section) ||
	    header.attrs.offset < sizeof(header) || end > MIN(sizeof(headers), header.data.offset))
		return 0;
	ret = file_read(file, 0, headers, end);
	if (ret)
		return ret;

	to = headers + header.attrs.offset;
	for (from = to; from < headers + end; from += header.attr_size) {
		for (size_t i = short_size; i < size; i++)
			if (from[i])
				return 0;
		memmove(to, from, short_size);
		memcpy(to + offsetof(struct perf_event_attr, size), &short_size, sizeof(__u32));
		memmove(to + short_size, from + size, sizeof(struct file_section));
		to += short_size + sizeof(struct file_section);
	}
	header.attr_size = short_size + sizeof(struct file_section);
	header.attrs.size = file->event_count * header.attr_size;
	memcpy(headers, &header, sizeof(header));
	file->header = header;
	for (size_t i = 0; i < file->event_count; i++)
		file->events[i].attr.size = short_size;
	return file_write(file, 0, headers, end);
}

static bool describes(const struct record *record, __u32 pid)
{
	__u32 type = record->header.type;

	if (type != PERF_RECORD_COMM && type != PERF_RECORD_MMAP && type != PERF_RECORD_MMAP2)
		return false;
	return record->size >= sizeof(record->header) + sizeof(pid) &&
	       !memcmp(record->bytes + sizeof(record->header), &pid, sizeof(pid));
}

/* Neighbours go in one write, and join any padding beside them, for the next run to use. */
static int erase_process(const struct data_file *file, __u32 pid, struct file_section except)
{
	struct file_section run = {};
	struct record_reader reader;
	struct record record;
	int ret = 0;

	reader_start(&reader, file, file->header.data);
	while (!ret && reader_next(&reader, &record)) {
		if (record.offset - except.offset < except.size ||
		    (record.header.type != RECORD_PADDING && !describes(&record, pid)))
			continue;
		if (run.offset + run.size != record.offset ||
		    run.size + record.size > MAX_PADDING) {
			ret = run.size ? padding_write(file, run) : 0;
			run = (struct file_section) { record.offset, 0 };
		}
		run.size += record.size;
	}
	return reader_end(&reader) ?: ret ?: run.size ? padding_write(file, run) : 0;
}

/* The records are written into the end of some padding, which is then cut back. */
static int insert(struct data_file *file, const char *records, size_t size,
		  struct file_section *place)
{
	struct file_section padding;
	int ret = padding_provide(file, MIN_PADDING + size, &padding);

	if (ret)
		return ret;
	padding.size -= size;
	*place = (struct file_section) { padding.offset + padding.size, size };
	return file_write(file, place->offset, records, size) ?: padding_write(file, padding);
}

/* Return: where the longest run of whole records starts that ends at @end and fits in padding. */
static size_t last_portion(const char *records, size_t end)
{
	struct perf_event_header header;
	size_t start;

	for (start = 0; end - start > MAX_PADDING - MIN_PADDING; start += header.size)
		memcpy(&header, records + start, sizeof(header));
	return start;
}

int file_replace_process(struct data_file *file, __u32 pid, const void *records, size_t size)
{
	/* file_open_to_edit() may have corrected the header. */
	int ret = file_write_header(file) ?: shorten_attrs(file);
	struct file_section place;

	for (size_t end = size, start; !ret && end; end = start) {
		start = last_portion(records, end);
		ret = insert(file, (const char *)records + start, end - start, &place);
		if (!ret && end == size)
			ret = erase_process(file, pid, place);
	}
	if (!ret && fdatasync(file->fd))
		ret = fail("cannot write to %s: %m", file->path);
	return ret;
}
