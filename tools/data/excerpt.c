// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "data/excerpt.h"
#include "data/format.h"
#include "util/alloc.h"

#define FIELDS_BEFORE_COUNTS \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | \
	 PERF_SAMPLE_PERIOD)

struct excerpt {
	struct writer *writer;
	__u64 start, first;
	/* For each event, the totals that its last sample before the start had read. */
	struct baseline {
		__u64 values[MAX_SAMPLE_COUNTS];
		bool is_set;
	} *baselines;
	bool lacks_beginning;
};

static void set_baseline(struct baseline *baseline, const struct sample *sample)
{
	for (size_t i = 0; i < sample->group_size; i++)
		baseline->values[i] = sample->counts[i].value;
	baseline->is_set = true;
}

/* Otherwise perf would give the first sample all that was counted before it. */
static void subtract(const struct baseline *baseline, const struct sample *sample, __u64 *fields)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	size_t stride = 1 + __builtin_popcountll(attr->read_format &
						 (PERF_FORMAT_ID | PERF_FORMAT_LOST));

	fields += __builtin_popcountll(attr->sample_type & FIELDS_BEFORE_COUNTS);
	if (attr->read_format & PERF_FORMAT_GROUP)
		fields += 1 + __builtin_popcountll(attr->read_format &
						   (PERF_FORMAT_TOTAL_TIME_ENABLED |
						    PERF_FORMAT_TOTAL_TIME_RUNNING));
	for (size_t i = 0; i < sample->group_size; i++)
		fields[i * stride] -= baseline->values[i];
}

static int take_sample(struct excerpt *excerpt, const struct perf_event_header *record)
{
	const struct writer *writer = excerpt->writer;
	size_t number = written_event_of(writer->events, writer->event_count, record);
	struct baseline *baseline = &excerpt->baselines[number];
	struct sample sample;
	int ret = sample_decode(&sample, &writer->events[number].event, record);

	if (ret)
		return ret;
	if (sample.time < excerpt->start || (excerpt->lacks_beginning && !baseline->is_set))
		set_baseline(baseline, &sample);
	if (sample.time < excerpt->start)
		return 0;
	excerpt->first = excerpt->first ?: sample.time;
	subtract(baseline, &sample, (__u64 *)(record + 1));
	return writer_add(record, excerpt->writer);
}

static int take_record(const struct perf_event_header *record, void *context)
{
	struct excerpt *excerpt = context;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return take_sample(excerpt, record);
	case RECORD_FINISHED_ROUND:
		return writer_end_round(excerpt->writer);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return excerpt->first ? writer_add(record, excerpt->writer) : 0;
	default:
		return writer_add(record, excerpt->writer);
	}
}

int excerpt_write(struct writer *writer, const struct recent *recent, __u64 start, __u64 *first)
{
	struct excerpt excerpt = {
		.writer = writer, .start = start, .lacks_beginning = recent->dropped_until,
		.baselines = checked(calloc(writer->event_count, sizeof(*excerpt.baselines))),
	};
	int ret = recent_replay(recent, take_record, &excerpt);

	free(excerpt.baselines);
	*first = excerpt.first;
	return ret;
}
