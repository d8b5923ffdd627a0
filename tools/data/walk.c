// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zstd.h>

#include "data/batch.h"
#include "data/format.h"
#include "data/reader.h"
#include "data/walk.h"
#include "util/alloc.h"
#include "util/error.h"

/* Room for the start of a record that is left over, and as much again. */
#define UNPACKED_ROOM (2 * (UINT16_MAX + 1))

struct walk {
	const struct data_file *file;
	const struct visitor *visitor;
	/* The compressed records make one stream, in which a record can span two of them. */
	ZSTD_DStream *stream;
	ZSTD_outBuffer unpacked;

	struct sound_part sound;
	bool read_failed;
};

static int refuse(const struct walk *walk, const char *how)
{
	return fail("%s is damaged: %s", walk->file->path, how);
}

static int visit_sample(const struct walk *walk, const char *record)
{
	const struct sample_event *event = walk->file->events;
	const struct visitor *visitor = walk->visitor;
	struct sample sample;
	__u64 id;

	if (walk->file->event_count > 1) {
		if (sample_find_id(&id, &event->attr, record))
			return refuse(walk, error_message());
		event = file_event(walk->file, id);
	}
	if (!event)
		return refuse(walk, "a sample belongs to none of its events");
	if (sample_decode(&sample, event, record) || batch_check(&sample))
		return refuse(walk, error_message());
	return visitor->sample ? batch_unpack(&sample, visitor->sample, visitor->context) : 0;
}

static int visit_mapping(const struct walk *walk, const char *record, size_t size)
{
	struct {
		struct perf_event_header header;
		__u32 pid, tid;
		__u64 address, size, offset, build_id[3];
		__u32 protection, flags;
	} fields;
	struct mapping mapping;

	if (size < sizeof(fields) || !memchr(record + sizeof(fields), 0, size - sizeof(fields)))
		return refuse(walk, "a mapping is cut short");
	memcpy(&fields, record, sizeof(fields));
	mapping = (struct mapping) {
		.pid = fields.pid, .address = fields.address, .size = fields.size,
		.offset = fields.offset, .path = record + sizeof(fields),
	};
	return walk->visitor->mapping(&mapping, walk->visitor->context);
}

static int visit_thread_name(const struct walk *walk, const char *record, size_t size)
{
	struct {
		struct perf_event_header header;
		__u32 pid, tid;
	} fields;

	if (size < sizeof(fields) || !memchr(record + sizeof(fields), 0, size - sizeof(fields)))
		return refuse(walk, "a thread's name is cut short");
	memcpy(&fields, record, sizeof(fields));
	return walk->visitor->thread_name(fields.pid, fields.tid, record + sizeof(fields),
					  walk->visitor->context);
}

static int visit(const struct walk *walk, struct perf_event_header header, const char *record)
{
	int ret = walk->visitor->record ? walk->visitor->record(record, walk->visitor->context) : 0;

	if (ret)
		return ret;
	if (header.type == PERF_RECORD_SAMPLE)
		return visit_sample(walk, record);
	if (header.type == PERF_RECORD_MMAP2 && walk->visitor->mapping)
		return visit_mapping(walk, record, header.size);
	if (header.type == PERF_RECORD_COMM && walk->visitor->thread_name)
		return visit_thread_name(walk, record, header.size);
	return 0;
}

/* Return: whether the @size bytes start with a whole record, whose header is then in @header. */
static bool starts_with_record(struct perf_event_header *header, const char *bytes, size_t size)
{
	if (size < sizeof(*header))
		return false;
	memcpy(header, bytes, sizeof(*header));
	return header->size >= sizeof(*header) && header->size <= size;
}

/* Visits the whole records that have been unpacked, and keeps the rest. */
static int visit_unpacked(struct walk *walk)
{
	char *next = walk->unpacked.dst, *end = next + walk->unpacked.pos;
	struct perf_event_header header;
	int ret = 0;

	for (; !ret && starts_with_record(&header, next, end - next); next += header.size)
		ret = visit(walk, header, next);
	walk->unpacked.pos = end - next;
	memmove(walk->unpacked.dst, next, walk->unpacked.pos);
	if (!ret && walk->unpacked.pos > UINT16_MAX)
		return refuse(walk, "a record has an impossible size");
	return ret;
}

static int unpack(struct walk *walk, const char *bytes, size_t size)
{
	ZSTD_inBuffer packed = { bytes, size, 0 };
	size_t total = 0;
	bool was_full;
	int ret;

	if (!walk->stream) {
		walk->stream = checked(ZSTD_createDStream());
		walk->unpacked.dst = checked(malloc(UNPACKED_ROOM));
		walk->unpacked.size = UNPACKED_ROOM;
	}
	do {
		size_t left_over = walk->unpacked.pos;
		size_t result = ZSTD_decompressStream(walk->stream, &walk->unpacked, &packed);

		if (ZSTD_isError(result))
			return refuse(walk, ZSTD_getErrorName(result));
		total += walk->unpacked.pos - left_over;
		was_full = walk->unpacked.pos == walk->unpacked.size;
		ret = visit_unpacked(walk);
	} while (!ret && (was_full || packed.pos < packed.size));
	walk->sound.most_unpacked = MAX(walk->sound.most_unpacked, total);
	return ret;
}

static int step(struct walk *walk, const struct record *record)
{
	const char *body = record->bytes + sizeof(record->header);
	size_t body_size = record->header.size - sizeof(record->header);
	__u64 length = UINT64_MAX;

	switch (record->header.type) {
	case RECORD_COMPRESSED:
		return unpack(walk, body, body_size);
	case RECORD_COMPRESSED2:
		/* Its first word says how many of the bytes are data. */
		if (body_size >= sizeof(length))
			memcpy(&length, body, sizeof(length));
		if (length >= body_size || length > body_size - sizeof(length))
			return refuse(walk, "a compressed record has an impossible size");
		return unpack(walk, body + sizeof(length), length);
	default:
		return visit(walk, record->header, record->bytes);
	}
}

static int walk_section(struct walk *walk, struct file_section section)
{
	struct record_reader reader;
	struct record record;
	int ret = 0;

	reader_start(&reader, walk->file, section);
	while (!ret && reader_next(&reader, &record)) {
		ret = step(walk, &record);
		if (!ret)
			walk->sound.size += record.size;
	}
	walk->read_failed = reader.read_failed;
	walk->sound.cut_short = reader.cut_short;
	/* Like perf, this ignores half a record at the end of the compressed stream. */
	ret = reader_end(&reader) ?: ret;
	ZSTD_freeDStream(walk->stream);
	free(walk->unpacked.dst);
	return ret;
}

int file_walk(const struct data_file *file, const struct visitor *visitor)
{
	struct walk walk = { .file = file, .visitor = visitor };

	return walk_section(&walk, file->header.data);
}

int file_find_sound_part(const struct data_file *file, struct sound_part *sound)
{
	struct file_section rest = file->header.data;
	const struct visitor nobody = {};
	struct walk walk = { .file = file, .visitor = &nobody };
	int ret;

	rest.size = MIN(rest.size ?: UINT64_MAX, file->size - rest.offset);
	ret = walk_section(&walk, rest);
	*sound = walk.sound;
	return walk.read_failed ? ret : 0;
}
