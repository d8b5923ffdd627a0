// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "data/format.h"
#include "data/notes.h"
#include "data/reader.h"

/* In an entry of the list of build IDs: the byte after the longest ID gives its size. */
#define MISC_BUILD_ID_SIZE 0x8000

#define WORD sizeof(__u64)

/* The start of every such record. Each kind uses only so much of it. */
struct fields {
	struct perf_event_header header;
	union {
		struct {
			__u32 pid, tid;
			__u64 address, size, offset;
			__u8 build_id_size, reserved[3], build_id[MAX_BUILD_ID_SIZE];
			__u32 protection, flags;
		};
		struct {
			__u32 pid, parent_pid, tid, parent_tid;
			__u64 time;
		} fork;
	};
};

static void read_trailer(struct note *note, const struct data_file *file, const char *record,
			 size_t size)
{
	const struct sample_event *event = file->events;
	size_t back;
	__u64 id;

	if (file->event_count > 1 && !sample_find_id(&id, &event->attr, record))
		event = file_event(file, id) ?: event;
	back = WORD * (1 + __builtin_popcountll(event->attr.sample_type & FIELDS_AFTER_TIME));
	if (event->attr.sample_id_all && event->attr.sample_type & PERF_SAMPLE_TIME && back <= size)
		memcpy(&note->time, record + size - back, sizeof(note->time));
	note->event = event;
}

static void set_mapping(struct note *note, const struct fields *fields)
{
	struct build_id *id = &note->mapping.build_id;

	note->mapping = (struct mapping) {
		.pid = fields->pid, .address = fields->address, .size = fields->size,
		.offset = fields->offset, .path = note->name,
	};
	if (fields->header.type == PERF_RECORD_MMAP2 &&
	    fields->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		id->size = MIN(fields->build_id_size, sizeof(id->bytes));
		memcpy(id->bytes, fields->build_id, id->size);
	}
}

/* Return: where a record of that type has its string, or 0. */
static size_t place_of_name(__u32 type)
{
	switch (type) {
	case PERF_RECORD_COMM:
		return offsetof(struct fields, address);
	case PERF_RECORD_MMAP:
		return offsetof(struct fields, build_id_size);
	case PERF_RECORD_MMAP2:
		return sizeof(struct fields);
	default:
		return 0;
	}
}

bool note_decode(struct note *note, const struct data_file *file, const void *record)
{
	struct perf_event_header header;
	struct fields fields;
	size_t name;

	memcpy(&header, record, sizeof(header));
	if (header.type == PERF_RECORD_LOST_SAMPLES) {
		*note = (struct note) { .kind = NOTE_LOSS };
		read_trailer(note, file, record, header.size);
		return true;
	}
	name = place_of_name(header.type);
	if (name ? name >= header.size || !memchr(record + name, 0, header.size - name) :
		   (header.type != PERF_RECORD_FORK && header.type != PERF_RECORD_EXIT) ||
		   header.size < sizeof(header) + sizeof(fields.fork))
		return false;

	memcpy(&fields, record, MIN(header.size, sizeof(fields)));
	*note = (struct note) {
		.pid = fields.pid, .tid = fields.tid, .name = record + name,
		/* PERF_RECORD_MISC_FORK_EXEC is the same bit. */
		.is_exec = header.misc & PERF_RECORD_MISC_COMM_EXEC,
	};
	read_trailer(note, file, record, header.size);
	if (!name) {
		note->kind = header.type == PERF_RECORD_FORK ? NOTE_FORK : NOTE_EXIT;
		note->tid = fields.fork.tid;
		note->parent_pid = fields.fork.parent_pid;
		note->parent_tid = fields.fork.parent_tid;
	} else if (header.type != PERF_RECORD_COMM) {
		note->kind = NOTE_MAPPING;
		set_mapping(note, &fields);
	}
	return true;
}

void notes_each_build_id(const struct data_file *file, build_id_fn *take, void *context)
{
	const __u64 bit = 1ULL << FEATURE_BUILD_ID, present = file->header.features[0];
	struct {
		struct perf_event_header header;
		__u32 pid;
		__u8 bytes[MAX_BUILD_ID_SIZE], size, reserved[3];
	} entry;
	struct record_reader reader;
	struct record record;

	if (!(present & bit))
		return;
	reader_start(&reader, file, file->features[__builtin_popcountll(present & (bit - 1))]);
	while (reader_next(&reader, &record) && record.header.size > sizeof(entry) &&
	       memchr(record.bytes + sizeof(entry), 0, record.header.size - sizeof(entry))) {
		struct build_id id = { .size = MAX_BUILD_ID_SIZE };

		memcpy(&entry, record.bytes, sizeof(entry));
		if (entry.header.misc & MISC_BUILD_ID_SIZE)
			id.size = MIN(entry.size, id.size);
		memcpy(id.bytes, entry.bytes, id.size);
		take(record.bytes + sizeof(entry), &id, context);
	}
	reader_end(&reader);
}
