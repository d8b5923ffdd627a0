// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "data/batch.h"
#include "data/expand.h"
#include "data/format.h"
#include "data/remake.h"
#include "data/walk.h"
#include "util/alloc.h"

/*
 * At the end of a round, perf acts on all that came before the previous end. A batch's samples
 * are older than its place in the file, so an end stays only after so many rounds with batches.
 */
#define ROUNDS_PER_END 2

/* The samples of one event. */
struct stream {
	/* As it is in the new file. */
	struct sample last;
	/* The lost samples that batches have placed, and the kernel's total. */
	__u64 placed, total;
};

struct expander {
	const struct data_file *file;
	struct remake remake;
	struct stream *streams;
	struct expansion *found;
	unsigned int rounds;
	bool round_has_batch;
};

bool file_has_batches(const struct data_file *file)
{
	for (size_t i = 0; i < file->event_count; i++)
		if (is_batch_event(&file->events[i].attr))
			return true;
	return false;
}

static int put_loss(struct expander *expander, struct stream *stream, __u64 lost)
{
	struct expansion *found = expander->found;
	struct remake *remake = &expander->remake;

	stream->placed += lost;
	found->lost += lost;
	found->gaps++;
	found->longest_gap_ns = MAX(found->longest_gap_ns, (lost + 1) * stream->last.period);
	return remake_keep(remake, sample_encode_loss(&stream->last, lost, remake_place(remake),
						      REMAKE_ROOM));
}

static int put_sample(const struct sample *sample, void *context)
{
	struct expander *expander = context;
	struct remake *remake = &expander->remake;
	size_t index = sample->event - expander->file->events;
	struct stream *stream = &expander->streams[index];

	if (!is_batch_event(&sample->event->attr))
		return 0;
	memcpy(&stream->last, sample, offsetof(struct sample, counts));
	stream->last.event = &remake->events[index];
	expander->round_has_batch = true;
	expander->found->samples++;
	expander->found->sampled_ns += sample->period;
	return (sample->lost ? put_loss(expander, stream, sample->lost) : 0) ?:
	       remake_keep(remake, sample_encode(&stream->last, remake_place(remake), REMAKE_ROOM));
}

/* Return: the stream of a sample or of a total of lost ones, if its event has batches. */
static struct stream *stream_of(const struct expander *expander, const void *record)
{
	const struct data_file *file = expander->file;
	const struct sample_event *event = file->events;
	__u64 id;

	if (file->event_count > 1)
		event = sample_find_id(&id, &event->attr, record) ? NULL : file_event(file, id);
	if (!event || !is_batch_event(&event->attr))
		return NULL;
	return &expander->streams[event - file->events];
}

static bool keeps_end_of_round(struct expander *expander)
{
	bool had_batch = expander->round_has_batch;

	expander->round_has_batch = false;
	return had_batch && ++expander->rounds % ROUNDS_PER_END == 0;
}

static int put_record(const void *record, void *context)
{
	struct expander *expander = context;
	struct perf_event_header header;
	struct stream *stream;
	__u64 lost;

	memcpy(&header, record, sizeof(header));
	switch (header.type) {
	case PERF_RECORD_SAMPLE:
		if (stream_of(expander, record))
			return 0;
		break;
	case PERF_RECORD_LOST_SAMPLES:
		stream = stream_of(expander, record);
		if (!stream || header.size < sizeof(header) + sizeof(lost))
			break;
		memcpy(&lost, record + sizeof(header), sizeof(lost));
		stream->total += lost;
		return 0;
	case RECORD_FINISHED_ROUND:
		if (!keeps_end_of_round(expander))
			return 0;
		break;
	}
	return remake_copy_record(&expander->remake, record);
}

/* No batch tells of the samples that were lost after the last one. */
static int put_last_losses(struct expander *expander)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < expander->file->event_count; i++) {
		struct stream *stream = &expander->streams[i];

		if (stream->total <= stream->placed)
			continue;
		stream->last.time += (stream->total - stream->placed) * stream->last.period;
		ret = put_loss(expander, stream, stream->total - stream->placed);
	}
	return ret;
}

static int put_records(struct expander *expander)
{
	const struct data_file *file = expander->file;
	const struct visitor visitor = {
		.record = put_record, .sample = put_sample, .context = expander,
	};

	for (size_t i = 0; i < file->event_count; i++) {
		struct sample_event *event = &expander->remake.events[i];
		struct sample *last = &expander->streams[i].last;

		if (!is_batch_event(&event->attr))
			continue;
		event->attr = batch_plain_attr(event->attr);
		last->event = event;
		last->id = file_event_id(file, &file->events[i]);
		last->period = event->attr.sample_period;
		expander->found->wanted_period_ns = last->period;
	}
	return file_walk(file, &visitor) ?: put_last_losses(expander);
}

int file_expand(const struct data_file *file, struct expansion *found)
{
	__autofree struct stream *streams = checked(calloc(file->event_count, sizeof(*streams)));
	struct expander expander = { .file = file, .streams = streams, .found = found };
	int ret;

	*found = (struct expansion) {};
	ret = remake_start(&expander.remake, file) ?: put_records(&expander);
	return remake_end(&expander.remake, ret);
}
