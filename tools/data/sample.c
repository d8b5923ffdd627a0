// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include <extpmu/a53.h>

#include "data/sample.h"
#include "util/error.h"

#define FIELDS_BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
/* At the end of a record that is no sample. */
#define FIELDS_AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)

bool event_has_stacks(const struct perf_event_attr *attr)
{
	return attr->type >= PERF_TYPE_MAX && attr->config == EXTPMU_A53_PC &&
	       attr->config1 & EXTPMU_A53_CONFIG1_STACKS && attr->sample_type & PERF_SAMPLE_RAW &&
	       attr->sample_type & PERF_SAMPLE_CALLCHAIN;
}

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

	if (!at->writing)
		sample->group_size = size;
	for (struct sample_count *count = sample->counts; size--; count++) {
		if (!at->writing)
			count->id = 0;
		word_if(at, is_group, &count->value);
		word_if(at, format & PERF_FORMAT_ID, &count->id);
		word_if(at, format & PERF_FORMAT_LOST, NULL);
	}
}

/* perf's marks of user and kernel mode are left out. */
static void read_call_chain(struct cursor *at, struct sample *sample)
{
	__u64 depth = 0, address = 0;

	word_if(at, true, &depth);
	while (depth-- && !at->overrun) {
		word_if(at, true, &address);
		if (address < PERF_CONTEXT_MAX && sample->chain_depth < MAX_CHAIN_DEPTH)
			sample->chain[sample->chain_depth++] = address;
	}
}

/* A sample that has no chain gets one of its own address. */
static void write_call_chain(struct cursor *at, struct sample *sample)
{
	__u64 depth = sample->chain_depth ?: 1;
	__u64 start[] = { 1 + depth, sample->kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER };

	transfer(at, start, sizeof(start));
	transfer(at, sample->chain_depth ? sample->chain : &sample->ip, depth * sizeof(__u64));
}

static void transfer_raw(struct cursor *at, struct sample *sample)
{
	transfer(at, &sample->raw_size, sizeof(sample->raw_size));
	if (!at->writing)
		sample->raw = at->next;
	transfer(at, at->writing ? (void *)sample->raw : NULL, sample->raw_size);
}

static void transfer_fields_before_chain(struct cursor *at, struct sample *sample)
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
}

/* What may follow the raw bytes is of no use to the tool. */
static void transfer_fields(struct cursor *at, struct sample *sample)
{
	__u64 type = sample->event->attr.sample_type;

	transfer_fields_before_chain(at, sample);
	if (type & PERF_SAMPLE_CALLCHAIN)
		(at->writing ? write_call_chain : read_call_chain)(at, sample);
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

/* With all its calls inlined, the cursor stays in registers, and a walk takes half the time. */
__attribute__((flatten))
int sample_decode(struct sample *sample, const struct sample_event *event, const void *record)
{
	struct cursor at = start_reading(record);
	struct perf_event_header header;

	memcpy(&header, record, sizeof(header));
	memset(sample, 0, offsetof(struct sample, counts));
	sample->event = event;
	sample->kernel = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	transfer_fields(&at, sample);
	if (at.overrun)
		return fail("a sample is cut short, or has over %d counts", MAX_SAMPLE_COUNTS);
	return 0;
}

static struct cursor start_writing(void *record, size_t room)
{
	struct cursor at = { .next = record, .left = MIN(room, UINT16_MAX), .writing = true };

	transfer(&at, NULL, sizeof(struct perf_event_header));
	return at;
}

static int end_writing(struct cursor *at, void *record, __u32 type, __u16 misc)
{
	struct perf_event_header header = { .type = type, .misc = misc };

	/* Records are made of whole words. */
	transfer(at, NULL, -(at->next - (char *)record) & (sizeof(__u64) - 1));
	if (at->overrun)
		return fail("a sample does not fit in its record");
	header.size = at->next - (char *)record;
	memcpy(record, &header, sizeof(header));
	return header.size;
}

int sample_encode(const struct sample *sample, void *record, size_t room)
{
	struct cursor at = start_writing(record, room);

	/* Writing changes nothing in the sample. */
	transfer_fields(&at, (struct sample *)sample);
	return end_writing(&at, record, PERF_RECORD_SAMPLE,
			   sample->kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
}

int sample_replace_chain(const struct sample *sample, const void *old, void *record, size_t room)
{
	struct cursor from = start_reading(old), to = start_writing(record, room);
	struct sample skipped = { .event = sample->event };
	struct perf_event_header header;
	char *start = from.next;

	memcpy(&header, old, sizeof(header));
	transfer_fields_before_chain(&from, &skipped);
	transfer(&to, start, from.next - start);
	read_call_chain(&from, &skipped);
	write_call_chain(&to, (struct sample *)sample);
	transfer(&to, from.next, from.left);
	return end_writing(&to, record, header.type, header.misc);
}

int sample_encode_loss(const struct sample *sample, __u64 lost, void *record, size_t room)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	__u64 type = attr->sample_id_all ? attr->sample_type : 0;
	__u64 time = sample->time, id = sample->id;
	struct cursor at = start_writing(record, room);

	word_if(&at, true, &lost);
	if (type & PERF_SAMPLE_TID)
		transfer(&at, (__u32 []) { sample->pid, sample->tid }, sizeof(__u64));
	word_if(&at, type & PERF_SAMPLE_TIME, &time);
	word_if(&at, type & PERF_SAMPLE_ID, &id);
	word_if(&at, type & PERF_SAMPLE_STREAM_ID, &id);
	if (type & PERF_SAMPLE_CPU)
		transfer(&at, (__u32 []) { sample->cpu, 0 }, sizeof(__u64));
	word_if(&at, type & PERF_SAMPLE_IDENTIFIER, &id);
	return end_writing(&at, record, PERF_RECORD_LOST_SAMPLES, 0);
}

__attribute__((flatten))
int sample_find_id(__u64 *id, const struct perf_event_attr *attr, const void *record)
{
	size_t before = __builtin_popcountll(attr->sample_type & FIELDS_BEFORE_ID);
	size_t after = __builtin_popcountll(attr->sample_type & FIELDS_AFTER_ID);
	struct cursor at = start_reading(record);
	struct perf_event_header header;

	memcpy(&header, record, sizeof(header));
	if (!(attr->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return fail("its samples do not name their events");
	if (attr->sample_type & PERF_SAMPLE_IDENTIFIER) {
		before = 0;
		after = 0;
	}
	if (header.type == PERF_RECORD_SAMPLE)
		transfer(&at, NULL, before * sizeof(__u64));
	else
		transfer(&at, NULL, at.left - (after + 1) * sizeof(__u64));
	word_if(&at, true, id);
	return at.overrun ? fail("a sample is cut short") : 0;
}
