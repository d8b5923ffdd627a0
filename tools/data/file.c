// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "data/file.h"
#include "data/format.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

/* perf goes on for a moment after an extpmu record that was killed. */
#define WRITER_WAIT_MS	3000
#define WRITER_POLL_MS	100

#define MAX_EVENT_NAME	4096

struct event_id {
	__u64 id;
	size_t event;
};

int file_read(const struct data_file *file, __u64 offset, void *to, size_t size)
{
	errno = ENODATA;
	if (!read_at(file->fd, offset, to, size))
		return fail("cannot read the recording %s: %m", file->path);
	return 0;
}

int file_write(const struct data_file *file, __u64 offset, const void *from, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t more = pwrite(file->fd, (char *)from + done, size - done, offset + done);

		if (more <= 0)
			return fail("cannot write to %s: %m", file->path);
		done += more;
	}
	return 0;
}

int file_write_header(const struct data_file *file)
{
	return file_write(file, 0, &file->header, sizeof(file->header));
}

int file_resize(struct data_file *file, __u64 size)
{
	int error = 0;

	if (size > file->size)
		error = posix_fallocate(file->fd, file->size, size - file->size);
	/* After a failure, this gives back what was allocated. */
	if (ftruncate(file->fd, error ? file->size : size) && !error)
		error = errno;
	if (error)
		return fail("cannot write to %s: %s", file->path, strerror(error));
	file->size = size;
	return 0;
}

static bool in_file(const struct data_file *file, struct file_section section)
{
	return section.offset <= file->size && section.size <= file->size - section.offset;
}

/* Takes @size bytes off the front of @section, and copies them unless @to is NULL. */
static bool take(const struct data_file *file, struct file_section *section, void *to, __u64 size)
{
	if (size > section->size)
		return false;
	if (to && file_read(file, section->offset, to, size))
		return false;
	section->offset += size;
	section->size -= size;
	return true;
}

static int by_id(const void *a, const void *b)
{
	const struct event_id *first = a, *second = b;

	return (first->id > second->id) - (first->id < second->id);
}

/* Each entry is an event's attributes, followed by the section that lists its IDs. */
static bool read_events(struct data_file *file)
{
	struct file_section entries = file->header.attrs, ids;
	__u64 attr_size = file->header.attr_size - sizeof(ids), id;

	if (file->header.attr_size < PERF_ATTR_SIZE_VER0 + sizeof(ids) || !in_file(file, entries))
		return false;
	while (entries.size) {
		struct sample_event event = {};
		size_t known = MIN(attr_size, sizeof(event.attr));

		if (!take(file, &entries, &event.attr, known) ||
		    !take(file, &entries, NULL, attr_size - known) ||
		    !take(file, &entries, &ids, sizeof(ids)) || !in_file(file, ids) ||
		    file->id_count + ids.size / sizeof(id) > file->size / sizeof(id))
			return false;
		while (take(file, &ids, &id, sizeof(id))) {
			file->ids = grow_array(file->ids, file->id_count, sizeof(*file->ids));
			file->ids[file->id_count++] = (struct event_id) { id, file->event_count };
		}
		event.name = text_of("event %u:%#llx", event.attr.type, event.attr.config);
		file->events = grow_array(file->events, file->event_count, sizeof(event));
		file->events[file->event_count++] = event;
	}
	if (file->id_count)
		qsort(file->ids, file->id_count, sizeof(*file->ids), by_id);
	return file->event_count;
}

/* The attributes, two numbers, the name and the IDs. */
static bool read_name(struct data_file *file, struct file_section *names, __u32 attr_size)
{
	char name[MAX_EVENT_NAME] = "";
	struct sample_event *event;
	__u32 ids, length, kept;
	__u64 id;

	if (!take(file, names, NULL, attr_size) || !take(file, names, &ids, sizeof(ids)) ||
	    !take(file, names, &length, sizeof(length)))
		return false;
	kept = MIN(length, sizeof(name) - 1);
	if (!take(file, names, name, kept) || !take(file, names, NULL, length - kept))
		return false;
	if (!ids)
		return true;
	if (!take(file, names, &id, sizeof(id)) || !take(file, names, NULL, (ids - 1) * sizeof(id)))
		return false;

	event = (struct sample_event *)file_event(file, id);
	if (event) {
		free(event->name);
		event->name = text_of("%s", name);
	}
	return true;
}

static bool read_names(struct data_file *file, struct file_section names)
{
	__u32 count, attr_size;

	if (!take(file, &names, &count, sizeof(count)) ||
	    !take(file, &names, &attr_size, sizeof(attr_size)))
		return false;
	for (size_t i = 0; i < count && i < file->event_count; i++)
		if (!read_name(file, &names, attr_size))
			return false;
	return true;
}

/* Return: the size of the padding at @offset, or 0. */
static size_t padding_at(const struct data_file *file, __u64 offset)
{
	struct perf_event_header header;

	if (!read_at(file->fd, offset, &header, sizeof(header)) || header.type != RECORD_PADDING ||
	    header.size > file->size - offset)
		return 0;
	return header.size;
}

/* The data is followed by a table with a section for each feature that the header has. */
static bool read_features(struct data_file *file, struct file_section *names)
{
	struct file_section *data = &file->header.data, table, *feature = file->features;

	/* padding_append() was killed before its last write, which would have done this. */
	if (in_file(file, *data))
		data->size += padding_at(file, data->offset + data->size);
	if (!in_file(file, *data))
		return false;

	table.offset = data->offset + data->size;
	table.size = file->size - table.offset;
	for (size_t bit = 0; bit < MAX_FEATURES; bit++) {
		if (!(file->header.features[bit / 64] >> bit % 64 & 1))
			continue;
		if (!take(file, &table, feature, sizeof(*feature)) || !in_file(file, *feature))
			return false;
		if (bit == FEATURE_EVENT_DESC)
			*names = *feature;
		feature++;
	}
	file->feature_count = feature - file->features;
	return true;
}

static int parse(struct data_file *file)
{
	struct file_header *header = &file->header;
	struct file_section names = {};
	struct stat status;

	if (fstat(file->fd, &status))
		return fail("cannot read the recording %s: %m", file->path);
	file->size = status.st_size;
	if (!S_ISREG(status.st_mode) || !read_at(file->fd, 0, header, sizeof(*header)) ||
	    memcmp(header->magic, "PERFILE2", sizeof(header->magic)) ||
	    header->size != sizeof(*header))
		return fail("%s is not a recording that perf wrote to a file", file->path);
	if (header->data.offset < sizeof(*header) || header->data.offset > file->size ||
	    !read_events(file))
		return fail("%s is cut short or damaged", file->path);

	/* perf fills in the size last. */
	file->unfinished = !header->data.size || !read_features(file, &names);
	if (!file->unfinished && names.size && !read_names(file, names))
		return fail("%s is damaged", file->path);
	return 0;
}

static int refuse_unfinished(const struct data_file *file)
{
	if (!file->unfinished)
		return 0;
	return fail("%s is unfinished or cut short; once perf has ended, %s", file->path,
		    "'extpmu symbolize' can rescue it");
}

int file_open(struct data_file *file, const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), ret;

	*file = (struct data_file) {};
	if (fd < 0)
		return fail("cannot read the recording %s: %m", path);
	*file = (struct data_file) { .path = path, .fd = fd };
	ret = parse(file) ?: refuse_unfinished(file);
	if (ret)
		file_close(file);
	return ret;
}

/* perf takes no lock, so its open file is the only sign of it. */
static int await_other_writers(const struct data_file *file)
{
	if (flock(file->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail("another extpmu is changing %s", file->path);
	for (int ms = 0; other_writer(file->path); ms += WRITER_POLL_MS) {
		if (ms >= WRITER_WAIT_MS)
			return fail("process %d is still writing %s", other_writer(file->path),
				    file->path);
		usleep(WRITER_POLL_MS * 1000);
	}
	return 0;
}

int file_open_to_edit(struct data_file *file, const char *path)
{
	int fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC), ret;

	*file = (struct data_file) {};
	if (fd < 0)
		return fail("cannot open the recording %s for writing: %m", path);
	*file = (struct data_file) { .path = path, .fd = fd };
	ret = await_other_writers(file) ?: parse(file);
	if (ret)
		file_close(file);
	return ret;
}

void file_close(struct data_file *file)
{
	if (file->path)
		close(file->fd);
	for (size_t i = 0; i < file->event_count; i++)
		free(file->events[i].name);
	free(file->events);
	free(file->ids);
	*file = (struct data_file) {};
}

const struct sample_event *file_event(const struct data_file *file, __u64 id)
{
	const struct event_id wanted = { .id = id }, *found;

	if (!file->id_count)
		return NULL;
	found = bsearch(&wanted, file->ids, file->id_count, sizeof(wanted), by_id);
	return found ? &file->events[found->event] : NULL;
}

__u64 file_event_id(const struct data_file *file, const struct sample_event *event)
{
	for (size_t i = 0; i < file->id_count; i++)
		if (&file->events[file->ids[i].event] == event)
			return file->ids[i].id;
	return 0;
}
