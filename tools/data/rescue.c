// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "data/features.h"
#include "data/format.h"
#include "data/rescue.h"
#include "data/walk.h"
#include "util/error.h"

/* Enough for features that perf had begun to write. More may be samples beyond some damage. */
#define MAX_DROPPED (64 << 10)

/* perf knows the names of the kernel's fixed events. */
static bool needs_name(const struct sample_event *event)
{
	return event->attr.type == PERF_TYPE_RAW || event->attr.type >= PERF_TYPE_MAX;
}

static void put_event_names(struct features *features, const struct data_file *file)
{
	const struct sample_event *event, *end = file->events + file->event_count;
	size_t count = 0;

	for (event = file->events; event < end; event++)
		count += needs_name(event);
	features_put_number(features, count);
	features_put_number(features, PERF_ATTR_SIZE_VER7);
	for (event = file->events; event < end; event++)
		if (needs_name(event))
			features_put_event(features, event, file_event_id(file, event));
}

static int add_features(struct data_file *file, const char *arch, size_t most_unpacked)
{
	struct features features;

	features_start(&features, file);
	features_put_string(&features, arch);
	features_end(&features, FEATURE_ARCH);
	put_event_names(&features, file);
	features_end(&features, FEATURE_EVENT_DESC);
	if (most_unpacked) {
		features_put_compression(&features, most_unpacked);
		features_end(&features, FEATURE_COMPRESSED);
	}
	return features_write(&features);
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
