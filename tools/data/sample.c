// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "data/sample.h"
#include "util/error.h"

#define FIELDS_BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)

/* One walk over the fields serves both directions. */
struct cursor {
	char *next;
	size_t left;
	bool writing, overrun;
};

/* With a NULL @field, this skips the bytes or writes zeros. */
static void transfer(struct cursor *at, void *field, __u64 size)
{
	at->overrun |= size > at->left;
	if (at->overrun)
		return;
	if (at->writing && field)
		memcpy(at->next, field, size);
	else if (at->writing)
		memset(at->next, 0, size);
	else if (field)
		memcpy(field, at->next, size);
	at->next += size;
	at->left -= size;
}

static void word_if(struct cursor *at, bool present, __u64 *word)
{
	if (present)
		transfer(at, word, sizeof(*word));
}

static void transfer_counts(struct cursor *at, struct sample *sample, __u64 format)
{
	bool is_group = format & PERF_FORMAT_GROUP;
	__u64 size = is_group ? sample->group_size : 1;

	/* A lone event's value comes before the times, and a group's values after them. */
	word_if(at, true, is_group ? &size : &sample->counts[0].value);
	word_if(at, format & PERF_FORMAT_TOTAL_TIME_ENABLED, NULL);
	word_if(at, format & PERF_FORMAT_TOTAL_TIME_RUNNING, NULL);
	at->overrun |= size > MAX_SAMPLE_COUNTS;
	if (at->overrun)
		return;

	sample->group_size = size;
	for (struct sample_count *count = sample->counts; size--; count++) {
		if (!at->writing)
			count->id = 0;
		word_if(at, is_group, &count->value);
		word_if(at, format & PERF_FORMAT_ID, &count->id);
		word_if(at, format & PERF_FORMAT_LOST, NULL);
	}
}

static void skip_call_chain(struct cursor *at)
{
	__u64 depth = 0;

	word_if(at, true, &depth);
	transfer(at, NULL, MIN(depth, UINT16_MAX) * sizeof(__u64));
}

static void transfer_raw(struct cursor *at, struct sample *sample)
{
	transfer(at, &sample->raw_size, sizeof(sample->raw_size));
	if (!at->writing)
		sample->raw = at->next;
	transfer(at, at->writing ? (void *)sample->raw : NULL, sample->raw_size);
}

/* What may follow the raw bytes is of no use to the tool. */
static void transfer_fields(struct cursor *at, struct sample *sample)
{
	__u64 type = sample->event->attr.sample_type;

	word_if(at, type & PERF_SAMPLE_IDENTIFIER, &sample->id);
	word_if(at, type & PERF_SAMPLE_IP, &sample->ip);
	if (type & PERF_SAMPLE_TID) {
		transfer(at, &sample->pid, sizeof(sample->pid));
		transfer(at, &sample->tid, sizeof(sample->tid));
	}
	word_if(at, type & PERF_SAMPLE_TIME, &sample->time);
	word_if(at, type & PERF_SAMPLE_ADDR, NULL);
	word_if(at, type & PERF_SAMPLE_ID, &sample->id);
	word_if(at, type & PERF_SAMPLE_STREAM_ID, NULL);
	if (type & PERF_SAMPLE_CPU) {
		transfer(at, &sample->cpu, sizeof(sample->cpu));
		transfer(at, NULL, sizeof(__u32));
	}
	word_if(at, type & PERF_SAMPLE_PERIOD, &sample->period);
	if (type & PERF_SAMPLE_READ)
		transfer_counts(at, sample, sample->event->attr.read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		skip_call_chain(at);
	if (type & PERF_SAMPLE_RAW)
		transfer_raw(at, sample);
}

static struct cursor start_reading(const void *record)
{
	struct perf_event_header header;
	struct cursor at = { .next = (char *)record };

	memcpy(&header, record, sizeof(header));
	at.left = header.size;
	transfer(&at, NULL, sizeof(header));
	return at;
}

int sample_decode(struct sample *sample, const struct sample_event *event, const void *record)
{
	struct cursor at = start_reading(record);

	memset(sample, 0, offsetof(struct sample, counts));
	sample->event = event;
	transfer_fields(&at, sample);
	if (at.overrun)
		return fail("a sample is cut short, or has over %d counts", MAX_SAMPLE_COUNTS);
	return 0;
}

int sample_encode(const struct sample *sample, void *record, size_t room)
{
	struct perf_event_header header = { .type = PERF_RECORD_SAMPLE };
	struct cursor at = { .next = record, .left = MIN(room, UINT16_MAX), .writing = true };
	struct sample copy = *sample;

	transfer(&at, NULL, sizeof(header));
	transfer_fields(&at, &copy);
	/* Records are made of whole words. */
	transfer(&at, NULL, -(at.next - (char *)record) & (sizeof(__u64) - 1));
	if (at.overrun)
		return fail("a sample does not fit in its record");
	header.size = at.next - (char *)record;
	memcpy(record, &header, sizeof(header));
	return header.size;
}

int sample_find_id(__u64 *id, const struct perf_event_attr *attr, const void *record)
{
	size_t before = __builtin_popcountll(attr->sample_type & FIELDS_BEFORE_ID);
	struct cursor at = start_reading(record);

	if (!(attr->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return fail("its samples do not name their events");
	if (!(attr->sample_type & PERF_SAMPLE_IDENTIFIER))
		transfer(&at, NULL, before * sizeof(__u64));
	word_if(&at, true, id);
	return at.overrun ? fail("a sample is cut short") : 0;
}
