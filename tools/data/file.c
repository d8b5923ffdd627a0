// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "data/file.h"
#include "util/alloc.h"
#include "util/text.h"

/* The number of the feature section that has the events' names. */
#define FEATURE_EVENT_DESC 12

struct event_id {
	__u64 id;
	size_t event;
};

static bool in_file(const struct data_file *file, struct file_section section)
{
	return section.offset <= file->size && section.size <= file->size - section.offset;
}

/* Takes @size bytes off the front of @section, and copies them unless @to is NULL. */
static bool take(const struct data_file *file, struct file_section *section, void *to, __u64 size)
{
	if (size > section->size)
		return false;
	if (to)
		memcpy(to, file->bytes + section->offset, size);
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

/* After two numbers, each event has its attributes, two more numbers, its name and its IDs. */
static bool read_names(struct data_file *file, struct file_section names)
{
	__u32 count, attr_size, ids, length;

	if (!take(file, &names, &count, sizeof(count)) ||
	    !take(file, &names, &attr_size, sizeof(attr_size)))
		return false;
	for (size_t i = 0; i < count && i < file->event_count; i++) {
		const char *name;

		if (!take(file, &names, NULL, attr_size) ||
		    !take(file, &names, &ids, sizeof(ids)) ||
		    !take(file, &names, &length, sizeof(length)))
			return false;
		name = file->bytes + names.offset;
		if (!take(file, &names, NULL, length + (__u64)ids * sizeof(__u64)))
			return false;
		free(file->events[i].name);
		file->events[i].name = checked(strndup(name, length));
	}
	return true;
}

/* The data is followed by a table with a section for each feature that the header has. */
static bool read_features(struct data_file *file)
{
	struct file_section table, feature;

	table.offset = file->header.data.offset + file->header.data.size;
	table.size = file->size - table.offset;
	for (size_t bit = 0; bit < 64 * ARRAY_SIZE(file->header.features); bit++) {
		if (!(file->header.features[bit / 64] >> bit % 64 & 1))
			continue;
		file->feature_count++;
		if (!take(file, &table, &feature, sizeof(feature)) || !in_file(file, feature) ||
		    (bit == FEATURE_EVENT_DESC && !read_names(file, feature)))
			return false;
	}
	return true;
}

static int parse(struct data_file *file)
{
	struct file_header *header = &file->header;

	memcpy(header, file->bytes, sizeof(*header));
	if (memcmp(header->magic, "PERFILE2", sizeof(header->magic)) ||
	    header->size != sizeof(*header))
		return fail("%s is not a recording that perf wrote to a file", file->path);
	/* perf fills in the size last. */
	if (!header->data.size)
		return fail("%s is unfinished: perf is still writing it, or was killed",
			    file->path);
	if (!in_file(file, header->data) || !read_events(file) || !read_features(file))
		return fail("%s is cut short or damaged", file->path);
	return 0;
}

static int map(struct data_file *file, int fd)
{
	struct stat status;
	void *bytes;

	if (fd < 0 || fstat(fd, &status))
		return fail("cannot read the recording %s: %m", file->path);
	if (!S_ISREG(status.st_mode) || status.st_size < (off_t)sizeof(file->header))
		return fail("%s is not a recording that perf wrote to a file", file->path);
	bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		return fail("cannot read the recording %s: %m", file->path);
	file->bytes = bytes;
	file->size = status.st_size;
	file->mode = status.st_mode & ACCESSPERMS;
	return 0;
}

int file_open(struct data_file *file, const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), ret;

	*file = (struct data_file) { .path = path };
	ret = map(file, fd) ?: parse(file);
	if (fd >= 0)
		close(fd);
	if (ret)
		file_close(file);
	return ret;
}

void file_close(struct data_file *file)
{
	if (file->bytes)
		munmap((void *)file->bytes, file->size);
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
