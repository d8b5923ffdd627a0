// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "data/format.h"
#include "data/padding.h"
#include "data/reader.h"
#include "util/alloc.h"
#include "util/error.h"

#define HEADER_SIZE sizeof(struct perf_event_header)

/* Longer padding travels faster, but a small file may be on a small disk. */
#define FILE_PER_PADDING 256
/* The longest table of features. Padding must cover the old table, to be clear of the new. */
#define SHORT_PADDING (MAX_FEATURES * sizeof(struct file_section))

int padding_write(const struct data_file *file, struct file_section place)
{
	const struct perf_event_header header = { .type = RECORD_PADDING, .size = place.size };

	return file_write(file, place.offset, &header, sizeof(header));
}

static int copy(const struct data_file *file, __u64 from, __u64 to, __u64 size)
{
	char buffer[MAX_PADDING];
	int ret = 0;

	for (__u64 done = 0; !ret && done < size; done += sizeof(buffer)) {
		size_t part = MIN(size - done, sizeof(buffer));

		ret = file_read(file, from + done, buffer, part) ?:
		      file_write(file, to + done, buffer, part);
	}
	return ret;
}

static int write_feature_table(const struct data_file *file, __u64 offset)
{
	return file_write(file, offset, file->features,
			  file->feature_count * sizeof(*file->features));
}

/* Return: the start of all that the file still uses after its table of features. */
static __u64 start_of_tail(const struct data_file *file, __u64 table_end)
{
	__u64 start = file->size;

	/* perf inject may put the attributes there, and their IDs somewhere before them. */
	if (file->header.attrs.offset >= table_end)
		return table_end;
	for (size_t i = 0; i < file->feature_count; i++)
		if (file->features[i].offset >= table_end)
			start = MIN(start, file->features[i].offset);
	return start;
}

static int follow_attrs(struct data_file *file, __u64 tail, __u64 distance)
{
	struct file_header *header = &file->header;
	struct file_section ids;
	int ret = 0;

	if (header->attrs.offset < tail)
		return 0;
	header->attrs.offset += distance;
	for (size_t i = 1; !ret && i <= file->event_count; i++) {
		__u64 entry = header->attrs.offset + i * header->attr_size - sizeof(ids);

		ret = file_read(file, entry, &ids, sizeof(ids));
		if (!ret && ids.offset >= tail) {
			ids.offset += distance;
			ret = file_write(file, entry, &ids, sizeof(ids));
		}
	}
	return ret ?: file_write_header(file);
}

/* Frees @room bytes after the table of features. What was there stays until its copy is in use. */
static int move_features(struct data_file *file, __u64 table, size_t room)
{
	__u64 table_end = table + file->feature_count * sizeof(*file->features);
	__u64 tail = start_of_tail(file, table_end), size = file->size - tail, distance;
	int ret;

	if (tail >= table_end + room)
		return 0;
	distance = MAX(size, table_end + room - tail);
	ret = file_resize(file, file->size + distance) ?: copy(file, tail, tail + distance, size) ?:
	      follow_attrs(file, tail, distance);
	if (ret)
		return ret;
	for (size_t i = 0; i < file->feature_count; i++)
		if (file->features[i].offset >= tail)
			file->features[i].offset += distance;
	return write_feature_table(file, table);
}

/*
 * Between the last two writes, the padding hides the first entry of the table of
 * features. file_open() knows what has happened, and the next edit completes it.
 */
static int padding_append(struct data_file *file, size_t least, struct file_section *padding)
{
	size_t size = MIN(file->size / FILE_PER_PADDING, MAX_PADDING) & ~(sizeof(__u64) - 1);
	__u64 end = file->header.data.offset + file->header.data.size, old_size = file->size;
	int ret;

	least = MAX(least, SHORT_PADDING);
	size = MAX(size, least);
	ret = move_features(file, end, size);
	if (ret && file->size == old_size) {
		size = least;
		ret = move_features(file, end, size);
	}
	*padding = (struct file_section) { end, size };
	ret = ret ?: write_feature_table(file, end + size) ?: padding_write(file, *padding);
	if (ret)
		return ret;
	file->header.data.size += size;
	return file_write_header(file);
}

/* An earlier run may have left some. */
static int find_or_append(struct data_file *file, size_t size, struct file_section *padding)
{
	struct record_reader reader;
	struct record record;
	bool found = false;
	int ret;

	reader_start(&reader, file, file->header.data);
	while (!found && reader_next(&reader, &record)) {
		found = record.header.type == RECORD_PADDING && record.size >= size &&
			record.size <= MAX_PADDING;
		*padding = (struct file_section) { record.offset, record.size };
	}
	ret = reader_end(&reader);
	return ret || found ? ret : padding_append(file, size, padding);
}

static struct file_section data_before(const struct data_file *file, __u64 end)
{
	return (struct file_section) { file->header.data.offset, end - file->header.data.offset };
}

/*
 * Goes as far as it can. Records can be told apart only from the front, so the places
 * to stop at are listed first.
 */
static int move_to_front(const struct data_file *file, struct file_section *padding)
{
	__autofree __u64 *stops = NULL;
	const size_t step = padding->size - HEADER_SIZE;
	struct record_reader reader;
	struct record record;
	size_t count = 0;
	int ret;

	reader_start(&reader, file, data_before(file, padding->offset));
	while (reader_next(&reader, &record)) {
		__u64 end = record.offset + record.size;

		/* The file's index of traces holds their offsets, so they must stay. */
		if (record.header.type == RECORD_AUXTRACE || record.size > step) {
			count = 0;
		} else if (!count || end - stops[count - 1] > step) {
			stops = grow_array(stops, count, sizeof(*stops));
			stops[count++] = record.offset;
		}
	}
	ret = reader_end(&reader);

	while (!ret && count--) {
		__u64 stop = stops[count], size = padding->offset - stop;

		padding->offset = stop;
		ret = copy(file, stop, stop + padding->size, size) ?: padding_write(file, *padding);
	}
	return ret;
}

static bool has_samples(const struct record *record)
{
	__u32 type = record->header.type;

	return type == PERF_RECORD_SAMPLE || type == RECORD_COMPRESSED ||
	       type == RECORD_COMPRESSED2;
}

static bool sorts_by_time(const struct data_file *file)
{
	for (size_t i = 0; i < file->event_count; i++)
		if (!file->events[i].attr.sample_id_all ||
		    !(file->events[i].attr.sample_type & PERF_SAMPLE_TIME))
			return false;
	return true;
}

/*
 * For padding that has not reached the front. perf queues samples to sort them, and acts
 * on them at the end of a round. With no such end before @offset, it gets there first.
 * FINISHED_INIT is as short as the end of a round, and does nothing.
 */
static int join_rounds_before(const struct data_file *file, __u64 offset)
{
	const __u8 harmless = RECORD_FINISHED_INIT;
	struct record_reader reader;
	struct record record;
	int ret = 0;

	reader_start(&reader, file, data_before(file, offset));
	while (!ret && reader_next(&reader, &record)) {
		if (has_samples(&record) && !sorts_by_time(file))
			ret = fail("%s has both very long records and samples with no times",
				   file->path);
		if (record.header.type == RECORD_FINISHED_ROUND)
			ret = file_write(file, record.offset, &harmless, sizeof(harmless));
	}
	return reader_end(&reader) ?: ret;
}

int padding_provide(struct data_file *file, size_t size, struct file_section *padding)
{
	return find_or_append(file, size, padding) ?: move_to_front(file, padding) ?:
	       join_rounds_before(file, padding->offset);
}
