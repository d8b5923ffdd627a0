// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "data/features.h"
#include "util/alloc.h"

#define COMPRESSED_WITH_ZSTD 1

void features_start(struct features *features, struct data_file *file)
{
	*features = (struct features) { .file = file };
	features->to = checked(open_memstream(&features->bytes, &features->size));
}

void features_put_number(struct features *features, __u32 number)
{
	fwrite(&number, sizeof(number), 1, features->to);
}

void features_put_string(struct features *features, const char *text)
{
	features_put_number(features, strlen(text) + 1);
	fwrite(text, strlen(text) + 1, 1, features->to);
}

void features_put_event(struct features *features, const struct sample_event *event, __u64 id)
{
	struct perf_event_attr attr = event->attr;

	attr.size = PERF_ATTR_SIZE_VER7;
	fwrite(&attr, attr.size, 1, features->to);
	features_put_number(features, 1);
	features_put_string(features, event->name);
	fwrite(&id, sizeof(id), 1, features->to);
}

/* perf uses only the method, and the size of the buffer into which it unpacks a record. */
void features_put_compression(struct features *features, size_t most_unpacked)
{
	const struct {
		__u32 version, method, level, ratio, buffer_size;
	} compression = { 0, COMPRESSED_WITH_ZSTD, 1, 1, roundup(most_unpacked + 1, 4096) };

	fwrite(&compression, sizeof(compression), 1, features->to);
}

/* Until features_write(), the offsets are from the start of the first feature. */
void features_end(struct features *features, int bit)
{
	struct data_file *file = features->file;
	struct file_section *feature = &file->features[file->feature_count];

	feature->offset = file->feature_count++ ? feature[-1].offset + feature[-1].size : 0;
	feature->size = ftello(features->to) - feature->offset;
	file->header.features[bit / 64] |= 1ULL << bit % 64;
}

int features_write(struct features *features)
{
	struct data_file *file = features->file;
	__u64 table = file->header.data.offset + file->header.data.size;
	size_t table_size = file->feature_count * sizeof(*file->features);
	int ret;

	fclose(features->to);
	for (size_t i = 0; i < file->feature_count; i++)
		file->features[i].offset += table + table_size;
	ret = file_resize(file, table + table_size + features->size) ?:
	      file_write(file, table, file->features, table_size) ?:
	      file_write(file, table + table_size, checked(features->bytes), features->size) ?:
	      file_write_header(file);
	free(features->bytes);
	return ret;
}
