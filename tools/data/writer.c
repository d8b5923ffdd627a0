// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "data/features.h"
#include "data/format.h"
#include "data/writer.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

#define BUFFER_SIZE		(UINT16_MAX + 1)
/* Names can be moved past the record that this much makes; see data/padding.h. */
#define COMPRESSED_PIECE	3900

size_t written_event_of(const struct written_event *events, size_t count, const void *record)
{
	size_t number = count - 1;
	__u64 id;

	if (number && !sample_find_id(&id, &events->event.attr, record))
		while (number && events[number].id != id)
			number--;
	return number;
}

static int append(struct writer *writer, const void *bytes, size_t size)
{
	int ret = file_write(&writer->file, writer->size, bytes, size);

	if (!ret)
		writer->size += size;
	writer->has_failed |= ret;
	return ret;
}

/* The header, each event's ID, and then each event's attributes with the place of its ID. */
static int write_front(struct writer *writer)
{
	struct file_header *header = &writer->file.header;
	size_t count = writer->event_count;
	int ret;

	*header = (struct file_header) {
		.magic = { 'P', 'E', 'R', 'F', 'I', 'L', 'E', '2' }, .size = sizeof(*header),
		.attr_size = PERF_ATTR_SIZE_VER7 + sizeof(struct file_section),
		.attrs.offset = sizeof(*header) + count * sizeof(__u64),
	};
	header->attrs.size = count * header->attr_size;
	header->data.offset = header->attrs.offset + header->attrs.size;

	ret = append(writer, header, sizeof(*header));
	for (size_t i = 0; !ret && i < count; i++)
		ret = append(writer, &writer->events[i].id, sizeof(__u64));
	for (size_t i = 0; !ret && i < count; i++) {
		struct file_section id = { sizeof(*header) + i * sizeof(__u64), sizeof(__u64) };
		struct perf_event_attr attr = writer->events[i].event.attr;

		attr.size = PERF_ATTR_SIZE_VER7;
		ret = append(writer, &attr, attr.size) ?: append(writer, &id, sizeof(id));
	}
	return ret;
}

int writer_open(struct writer *writer, const char *path, const struct written_event *events,
		size_t count, int compression)
{
	__autofree char *old = text_of("%s.old", path);
	struct stat status;
	int fd;

	*writer = (struct writer) {
		.events = events, .event_count = count, .buffer = checked(malloc(BUFFER_SIZE)),
	};
	if (compression) {
		writer->stream = checked(ZSTD_createCStream());
		ZSTD_initCStream(writer->stream, compression);
	}
	if (!stat(path, &status) && status.st_size && rename(path, old))
		return fail("cannot rename %s to %s: %m", path, old);
	fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd < 0)
		return fail("cannot create %s: %m", path);
	writer->file = (struct data_file) { .path = path, .fd = fd };
	return write_front(writer);
}

/* The records make one stream. perf refuses one that gives no bytes, so each is flushed. */
static int append_packed(struct writer *writer, const char *bytes, size_t size)
{
	struct {
		struct perf_event_header header;
		char bytes[ZSTD_COMPRESSBOUND(COMPRESSED_PIECE)];
	} record = { .header.type = RECORD_COMPRESSED };
	ZSTD_outBuffer packed = { record.bytes, sizeof(record.bytes), 0 };
	ZSTD_inBuffer plain = { bytes, size, 0 };
	size_t left = ZSTD_compressStream2(writer->stream, &packed, &plain, ZSTD_e_flush);

	if (left)
		return fail("cannot compress: %s", ZSTD_getErrorName(left));
	record.header.size = sizeof(record.header) + packed.pos;
	return append(writer, &record, record.header.size);
}

static int flush(struct writer *writer)
{
	size_t size = writer->buffered;
	int ret = 0;

	writer->buffered = 0;
	if (!writer->stream)
		return append(writer, writer->buffer, size);
	for (size_t done = 0; !ret && done < size; done += COMPRESSED_PIECE)
		ret = append_packed(writer, writer->buffer + done,
				    MIN(size - done, COMPRESSED_PIECE));
	return ret;
}

int writer_add(const struct perf_event_header *record, void *context)
{
	struct writer *writer = context;
	int ret = writer->buffered + record->size > BUFFER_SIZE ? flush(writer) : 0;

	memcpy(writer->buffer + writer->buffered, record, record->size);
	writer->buffered += record->size;
	writer->has_round = true;
	return ret;
}

int writer_end_round(struct writer *writer)
{
	const struct perf_event_header end = { RECORD_FINISHED_ROUND, 0, sizeof(end) };

	if (!writer->has_round)
		return 0;
	writer->has_round = false;
	return flush(writer) ?: append(writer, &end, sizeof(end));
}

static void put_machine(struct features *features)
{
	struct utsname machine;

	uname(&machine);
	features_put_string(features, machine.nodename);
	features_end(features, FEATURE_HOSTNAME);
	features_put_string(features, machine.release);
	features_end(features, FEATURE_OSRELEASE);
	features_put_string(features, machine.machine);
	features_end(features, FEATURE_ARCH);
	features_put_number(features, sysconf(_SC_NPROCESSORS_CONF));
	features_put_number(features, sysconf(_SC_NPROCESSORS_ONLN));
	features_end(features, FEATURE_NRCPUS);
}

static void put_command_line(struct features *features, char * const *argv)
{
	size_t count = 0;

	while (argv[count])
		count++;
	features_put_number(features, count);
	while (*argv)
		features_put_string(features, *argv++);
	features_end(features, FEATURE_CMDLINE);
}

static void put_events(struct features *features, const struct written_event *events, size_t count)
{
	features_put_number(features, count);
	features_put_number(features, PERF_ATTR_SIZE_VER7);
	for (size_t i = 0; i < count; i++)
		features_put_event(features, &events[i].event, events[i].id);
	features_end(features, FEATURE_EVENT_DESC);

	features_put_number(features, count);
	for (size_t i = 0; i < count; i++) {
		features_put_number(features, events[i].event.attr.type);
		features_put_string(features, events[i].pmu);
	}
	features_end(features, FEATURE_PMU_MAPPINGS);
}

static void put_groups(struct features *features, const struct written_event *events, size_t count)
{
	size_t groups = 0;

	for (size_t i = 0; i < count; i++)
		groups += events[i].group_size > 1;
	if (!groups)
		return;
	features_put_number(features, groups);
	for (size_t i = 0; i < count; i++) {
		if (events[i].group_size <= 1)
			continue;
		features_put_string(features, "{anon_group}");
		features_put_number(features, i);
		features_put_number(features, events[i].group_size);
	}
	features_end(features, FEATURE_GROUP_DESC);
}

/* With this, perf script -F tod gives the time of day. */
static void put_clock(struct features *features, clockid_t clock)
{
	const struct {
		__u32 version, clock;
		__u64 time_of_day, time;
	} now = { 1, clock, clock_ns(CLOCK_REALTIME), clock_ns(clock) };

	fwrite(&now, sizeof(now), 1, features->to);
	features_end(features, FEATURE_CLOCK_DATA);
}

int writer_finish(struct writer *writer, char * const *argv)
{
	const struct perf_event_attr *attr = &writer->events->event.attr;
	struct data_file *file = &writer->file;
	struct features features;
	int ret;

	/* A file with no record at all would look unfinished. */
	writer->has_round = true;
	ret = writer_end_round(writer);
	if (ret)
		return ret;
	file->size = writer->size;
	file->header.data.size = writer->size - file->header.data.offset;

	features_start(&features, file);
	put_machine(&features);
	put_command_line(&features, argv);
	put_events(&features, writer->events, writer->event_count);
	put_groups(&features, writer->events, writer->event_count);
	if (writer->stream) {
		features_put_compression(&features, COMPRESSED_PIECE);
		features_end(&features, FEATURE_COMPRESSED);
	}
	if (attr->use_clockid)
		put_clock(&features, attr->clockid);
	ret = features_write(&features);
	if (!ret && fdatasync(file->fd))
		ret = fail("cannot write to %s: %m", file->path);
	return ret;
}

void writer_close(struct writer *writer)
{
	file_close(&writer->file);
	ZSTD_freeCStream(writer->stream);
	free(writer->buffer);
	*writer = (struct writer) {};
}
