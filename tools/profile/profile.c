// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "data/walk.h"
#include "firmware/keep.h"
#include "pmu/cpu.h"
#include "profile/profile.h"
#include "util/alloc.h"
#include "util/text.h"

struct reader {
	struct profile *profile;
	struct data_file file;
	/* The firmware's process, or 0 before its first sample. */
	__u32 pid;
	/* The event behind each of the profile's counts. */
	const struct sample_event *events[MAX_PROFILE_EVENTS];
};

/* Return: where the event's count goes, or an error. */
static int column_of(struct reader *reader, const struct sample_event *event)
{
	struct profile *profile = reader->profile;

	for (size_t i = 0; i < profile->event_count; i++)
		if (reader->events[i] == event)
			return i;
	if (profile->event_count == MAX_PROFILE_EVENTS)
		return fail("at most %d events can be read with each sample", MAX_PROFILE_EVENTS);
	reader->events[profile->event_count] = event;
	profile->events[profile->event_count] = text_of("%s", event->name);
	return profile->event_count++;
}

static int add_sample(const struct sample *sample, void *context)
{
	struct profile_sample added = { .ns = sample->time, .address = sample->ip };
	struct reader *reader = context;
	struct profile *profile = reader->profile;

	if (!cpu_is_firmware_pid(sample->pid))
		return 0;
	if (reader->pid && sample->pid != reader->pid)
		return fail("the recording has samples of several cores; record only one");
	reader->pid = sample->pid;
	if (!cpu_is_pc_event(&sample->event->attr))
		return 0;
	if (!(sample->event->attr.sample_type & PERF_SAMPLE_TIME))
		return fail("the samples have no times; record without --no-timestamp");

	for (size_t i = 0; i < sample->group_size; i++) {
		const struct sample_event *event = file_event(&reader->file, sample->counts[i].id);
		int column;

		if (!event || event == sample->event)
			continue;
		column = column_of(reader, event);
		if (column < 0)
			return column;
		added.counts[column] = sample->counts[i].value;
	}
	profile->samples = grow_array(profile->samples, profile->count, sizeof(added));
	profile->samples[profile->count++] = added;
	return 0;
}

static int add_mapping(const struct mapping *mapping, void *context)
{
	__autofree char *path = NULL, *copy = NULL;
	struct reader *reader = context;

	if (!cpu_is_firmware_pid(mapping->pid))
		return 0;
	path = *mapping->path == '/' ? text_of("%s", mapping->path) :
	       text_of("%s/%s", dirname(strdupa(reader->file.path)), mapping->path);
	copy = keep_main_copy(path);
	return imageset_add_mapping(&reader->profile->images, copy, mapping->address, mapping->size,
				    mapping->offset);
}

static int by_time(const void *a, const void *b)
{
	const struct profile_sample *first = a, *second = b;

	return (first->ns > second->ns) - (first->ns < second->ns);
}

/* Until now, the counts are totals. */
static void finish(struct profile *profile)
{
	qsort(profile->samples, profile->count, sizeof(*profile->samples), by_time);
	for (size_t i = profile->count; i--;) {
		struct profile_sample *sample = &profile->samples[i];

		sample->function = imageset_at(&profile->images, sample->address).number;
		sample->asleep = sample->address == cpu_asleep_ip();
		for (size_t event = 0; i && event < profile->event_count; event++)
			sample->counts[event] -= sample[-1].counts[event];
	}
}

int profile_read(struct profile *profile, const char *path)
{
	struct reader reader = { .profile = profile };
	const struct visitor visitor = {
		.sample = add_sample, .mapping = add_mapping, .context = &reader,
	};
	int ret;

	*profile = (struct profile) {};
	ret = file_open(&reader.file, path) ?: file_walk(&reader.file, &visitor);
	file_close(&reader.file);
	if (!ret && !profile->count)
		ret = fail("%s has no timer samples of firmware; make it with 'extpmu record'",
			   path);
	if (!ret && !profile->images.count)
		ret = fail("%s has no names; add them with 'extpmu symbolize'", path);
	if (ret)
		profile_free(profile);
	else
		finish(profile);
	return ret;
}

void profile_free(struct profile *profile)
{
	imageset_close(&profile->images);
	free(profile->samples);
	for (size_t i = 0; i < profile->event_count; i++)
		free(profile->events[i]);
	*profile = (struct profile) {};
}
