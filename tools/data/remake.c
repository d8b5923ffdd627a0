// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "data/format.h"
#include "data/remake.h"
#include "util/alloc.h"
#include "util/text.h"

#define BUFFER_SIZE (1024 * 1024)

static int flush(struct remake *remake)
{
	int ret = file_write(&remake->to, remake->to.size, remake->buffer, remake->buffered);

	remake->to.size += remake->buffered;
	remake->buffered = 0;
	return ret;
}

void *remake_place(const struct remake *remake)
{
	return remake->buffer + remake->buffered;
}

int remake_keep(struct remake *remake, int size)
{
	if (size < 0)
		return size;
	remake->buffered += size;
	return remake->buffered > BUFFER_SIZE - REMAKE_ROOM ? flush(remake) : 0;
}

int remake_copy_record(struct remake *remake, const void *record)
{
	struct perf_event_header header;

	memcpy(&header, record, sizeof(header));
	/* The file's index of traces holds their offsets. */
	if (header.type == RECORD_AUXTRACE)
		return fail("%s has a trace, which cannot be moved", remake->from->path);
	memcpy(remake_place(remake), record, header.size);
	return remake_keep(remake, header.size);
}

static int copy_section(struct remake *remake, struct file_section section)
{
	int ret = 0;

	for (__u64 done = 0; !ret && done < section.size; done += REMAKE_ROOM) {
		size_t part = MIN(section.size - done, REMAKE_ROOM);

		ret = file_read(remake->from, section.offset + done, remake_place(remake), part) ?:
		      remake_keep(remake, part);
	}
	return ret;
}

int remake_start(struct remake *remake, const struct data_file *file)
{
	const struct file_header *header = &file->header;
	size_t events_size = file->event_count * sizeof(*file->events);

	*remake = (struct remake) {
		.events = memcpy(checked(malloc(events_size)), file->events, events_size),
		.from = file, .to = { .fd = -1, .header = *header },
		/* A link to the recording stays one. */
		.old_path = realpath(file->path, NULL),
		.buffer = checked(malloc(BUFFER_SIZE)),
	};
	if (!remake->old_path)
		return fail("cannot find %s: %m", file->path);
	if (header->attrs.offset + header->attrs.size > header->data.offset)
		return fail("%s has been rewritten by another program", file->path);

	remake->new_path = text_of("%s.unfinished", remake->old_path);
	remake->to.path = remake->new_path;
	/* A run that was killed may have left one. */
	unlink(remake->new_path);
	remake->to.fd = open(remake->new_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (remake->to.fd < 0)
		return fail("cannot create %s: %m", remake->new_path);
	return copy_section(remake, (struct file_section) { 0, header->data.offset });
}

static int put_features(struct remake *remake)
{
	const struct data_file *from = remake->from;
	struct file_section *table = remake->to.features, *data = &remake->to.header.data;
	size_t table_size = from->feature_count * sizeof(*table);
	__u64 end = remake->to.size + remake->buffered, offset = end + table_size;
	int ret;

	data->size = end - data->offset;
	for (size_t i = 0; i < from->feature_count; offset += table[i++].size)
		table[i] = (struct file_section) { offset, from->features[i].size };
	memcpy(remake_place(remake), table, table_size);
	ret = remake_keep(remake, table_size);
	for (size_t i = 0; !ret && i < from->feature_count; i++)
		ret = copy_section(remake, from->features[i]);
	return ret ?: flush(remake);
}

static int put_attrs(struct remake *remake)
{
	const struct file_header *header = &remake->to.header;
	size_t size = MIN(header->attr_size - sizeof(struct file_section),
			  sizeof(struct perf_event_attr));
	int ret = 0;

	for (size_t i = 0; !ret && i < remake->from->event_count; i++)
		ret = file_write(&remake->to, header->attrs.offset + i * header->attr_size,
				 &remake->events[i].attr, size);
	return ret;
}

static int replace_old_file(const struct remake *remake)
{
	int fd = remake->to.fd;
	struct stat old;

	/* Not every user and file system can keep the owner and the mode. */
	if (!fstat(remake->from->fd, &old) && !fchown(fd, old.st_uid, old.st_gid))
		fchmod(fd, old.st_mode & ACCESSPERMS);
	if (fdatasync(fd) || rename(remake->new_path, remake->old_path))
		return fail("cannot write to %s: %m", remake->new_path);
	return 0;
}

int remake_end(struct remake *remake, int error)
{
	int ret = error ?: put_features(remake) ?: put_attrs(remake) ?:
		  file_write_header(&remake->to) ?: replace_old_file(remake);

	if (remake->to.fd >= 0) {
		close(remake->to.fd);
		if (ret)
			unlink(remake->new_path);
	}
	free(remake->events);
	free(remake->old_path);
	free(remake->new_path);
	free(remake->buffer);
	return ret;
}
