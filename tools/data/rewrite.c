// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "data/rewrite.h"
#include "util/alloc.h"
#include "util/text.h"

/*
 * perf refuses attributes longer than its own, so perf 6.1 on a workstation could not
 * read what 6.12 wrote on a board. Cut them to the size of 6.1's if that drops only zeros.
 */
static void shorten_attrs(FILE *to, const struct data_file *file, struct file_header *header)
{
	const __u32 short_size = PERF_ATTR_SIZE_VER7, size = file->events->attr.size;
	const char *first = file->bytes + header->attrs.offset, *end = first + header->attrs.size;

	if (size <= short_size || header->attr_size != size + sizeof(struct file_section))
		return;
	for (const char *attr = first; attr < end; attr += header->attr_size)
		for (size_t i = short_size; i < size; i++)
			if (attr[i])
				return;

	fseeko(to, header->attrs.offset, SEEK_SET);
	for (const char *attr = first; attr < end; attr += header->attr_size) {
		struct perf_event_attr copy;

		memcpy(&copy, attr, short_size);
		copy.size = short_size;
		fwrite(&copy, short_size, 1, to);
		fwrite(attr + size, sizeof(struct file_section), 1, to);
	}
	header->attrs.size = ftello(to) - header->attrs.offset;
	header->attr_size = short_size + sizeof(struct file_section);
}

/* A table of the feature sections follows the data, and they follow the table. */
static void write_file(FILE *to, const struct data_file *file, const void *records, size_t size)
{
	struct file_header header = file->header;
	size_t rest = header.data.offset + header.data.size;

	fwrite(file->bytes, header.data.offset, 1, to);
	fwrite(records, size, 1, to);
	fwrite(file->bytes + header.data.offset, header.data.size, 1, to);

	for (size_t i = 0; i < file->feature_count; i++) {
		struct file_section feature;

		memcpy(&feature, file->bytes + rest, sizeof(feature));
		feature.offset += size;
		fwrite(&feature, sizeof(feature), 1, to);
		rest += sizeof(feature);
	}
	fwrite(file->bytes + rest, file->size - rest, 1, to);

	header.data.size += size;
	shorten_attrs(to, file, &header);
	fseeko(to, 0, SEEK_SET);
	fwrite(&header, sizeof(header), 1, to);
}

int file_prepend(const struct data_file *file, const void *records, size_t size)
{
	__autofree char *temporary = text_of("%s.XXXXXX", file->path);
	int fd = mkstemp(temporary), ret = 0;
	FILE *to;

	if (fd < 0)
		return fail("%m");
	to = checked(fdopen(fd, "w"));
	write_file(to, file, records, size);
	if (fflush(to) || ferror(to) || fchmod(fd, file->mode))
		ret = fail("%m");
	if (fclose(to) && !ret)
		ret = fail("%m");
	if (!ret && rename(temporary, file->path))
		ret = fail("%m");
	if (ret)
		unlink(temporary);
	return ret;
}
