// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "data/format.h"
#include "data/rescue.h"
#include "data/walk.h"
#include "util/alloc.h"
#include "util/error.h"

#define COMPRESSED_WITH_ZSTD 1

/* Enough for features that perf had begun to write. More may be samples beyond some damage. */
#define MAX_DROPPED (64 << 10)

static void put_number(FILE *to, __u32 number)
{
	fwrite(&number, sizeof(number), 1, to);
}

static void put_string(FILE *to, const char *text)
{
	put_number(to, strlen(text) + 1);
	fwrite(text, strlen(text) + 1, 1, to);
}

/* perf knows the names of the kernel's fixed events. */
static bool needs_name(const struct sample_event *event)
{
	return event->attr.type == PERF_TYPE_RAW || event->attr.type >= PERF_TYPE_MAX;
}

static void put_event_names(FILE *to, const struct data_file *file)
{
	const struct sample_event *event, *end = file->events + file->event_count;
	size_t count = 0;

	for (event = file->events; event < end; event++)
		count += needs_name(event);
	put_number(to, count);
	put_number(to, PERF_ATTR_SIZE_VER7);

	for (event = file->events; event < end; event++) {
		struct perf_event_attr attr = event->attr;
		__u64 id = file_event_id(file, event);

		if (!needs_name(event))
			continue;
		attr.size = PERF_ATTR_SIZE_VER7;
		fwrite(&attr, attr.size, 1, to);
		put_number(to, 1);
		put_string(to, event->name);
		fwrite(&id, sizeof(id), 1, to);
	}
}

/* perf uses only the method, and the size of the buffer into which it unpacks a record. */
static void put_compression(FILE *to, size_t most_unpacked)
{
	const struct {
		__u32 version, method, level, ratio, buffer_size;
	} compression = { 0, COMPRESSED_WITH_ZSTD, 1, 1, roundup(most_unpacked + 1, 4096) };

	fwrite(&compression, sizeof(compression), 1, to);
}

/* The feature is what has been put in @to since the one before. */
static void end_feature(struct data_file *file, FILE *to, __u64 sections, int bit)
{
	struct file_section *feature = &file->features[file->feature_count];

	feature->offset = file->feature_count++ ? feature[-1].offset + feature[-1].size : sections;
	feature->size = sections + ftello(to) - feature->offset;
	file->header.features[bit / 64] |= 1ULL << bit % 64;
}

/* The header is written last, so until then the file merely has no features. */
static int add_features(struct data_file *file, const char *arch, size_t most_unpacked)
{
	__autofree char *bytes = NULL;
	__u64 table = file->header.data.offset + file->header.data.size;
	size_t table_size = (most_unpacked ? 3 : 2) * sizeof(*file->features), size;
	__u64 sections = table + table_size;
	FILE *to = checked(open_memstream(&bytes, &size));

	put_string(to, arch);
	end_feature(file, to, sections, FEATURE_ARCH);
	put_event_names(to, file);
	end_feature(file, to, sections, FEATURE_EVENT_DESC);
	if (most_unpacked) {
		put_compression(to, most_unpacked);
		end_feature(file, to, sections, FEATURE_COMPRESSED);
	}
	fclose(to);

	return file_resize(file, sections + size) ?:
	       file_write(file, table, file->features, table_size) ?:
	       file_write(file, sections, checked(bytes), size) ?: file_write_header(file);
}

/* Their formats were among the features, and without those perf refuses the whole file. */
static int make_tracepoints_raw(struct data_file *file)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < file->event_count; i++) {
		__u32 *type = &file->events[i].attr.type;

		if (*type != PERF_TYPE_TRACEPOINT)
			continue;
		*type = PERF_TYPE_RAW;
		ret = file_write(file, file->header.attrs.offset + i * file->header.attr_size, type,
				 sizeof(*type));
	}
	return ret;
}

static bool rest_is_worthless(const struct data_file *file, const struct sound_part *sound)
{
	const struct file_section *data = &file->header.data;
	__u64 present = file->size - data->offset;

	if (data->size && data->size <= present)
		return sound->size == data->size;
	return sound->cut_short || present - sound->size <= MAX_DROPPED;
}

/* This needs no room, so perf can read the file even if the disk is still full. */
static int end_data(struct data_file *file, const struct sound_part *sound)
{
	struct file_section *data = &file->header.data;
	__u64 end = data->offset + sound->size;

	if (!sound->size)
		return fail("%s is unfinished, and has no whole record to rescue", file->path);
	if (file->header.attrs.offset >= end || !rest_is_worthless(file, sound))
		return fail("%s is damaged at byte %llu; to give up the rest, cut a copy there",
			    file->path, end);

	data->size = sound->size;
	memset(file->header.features, 0, sizeof(file->header.features));
	file->feature_count = 0;
	file->unfinished = false;
	return file_resize(file, end) ?: make_tracepoints_raw(file) ?: file_write_header(file);
}

bool file_needs_rescue(const struct data_file *file)
{
	return file->unfinished || !file->feature_count;
}

int file_rescue(struct data_file *file, const char *arch)
{
	struct sound_part sound;

	return file_find_sound_part(file, &sound) ?: end_data(file, &sound) ?:
	       add_features(file, arch, sound.most_unpacked);
}
