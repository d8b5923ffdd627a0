// SPDX-License-Identifier: GPL-2.0
/* The sample decoder, and the ring that feeds it. */

#include "check.h"
#include "data/ring.h"

#define KNOWN_FIELDS (((PERF_SAMPLE_RAW << 1) - 1) | PERF_SAMPLE_IDENTIFIER)
#define RING_SIZE 256

static const char raw_bytes[64] = "the bytes that a driver may add to a sample";

static __u64 any_if(bool present)
{
	return present ? any_word() : 0;
}

static void make_up(struct sample *sample, struct sample_event *event)
{
	__u64 type = any_word() & KNOWN_FIELDS, format = any_below(PERF_FORMAT_LOST << 1);

	event->attr = (struct perf_event_attr) { .sample_type = type, .read_format = format };
	memset(sample, 0, sizeof(*sample));
	sample->event = event;
	sample->id = any_if(type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER));
	sample->ip = any_if(type & PERF_SAMPLE_IP);
	sample->pid = any_if(type & PERF_SAMPLE_TID);
	sample->tid = any_if(type & PERF_SAMPLE_TID);
	sample->time = any_if(type & PERF_SAMPLE_TIME);
	sample->cpu = any_if(type & PERF_SAMPLE_CPU);
	sample->period = any_if(type & PERF_SAMPLE_PERIOD);
	if (type & PERF_SAMPLE_READ)
		sample->group_size = format & PERF_FORMAT_GROUP ?
				     any_below(MAX_SAMPLE_COUNTS + 1) : 1;
	for (size_t i = 0; i < sample->group_size; i++)
		sample->counts[i] = (struct sample_count) {
			any_if(format & PERF_FORMAT_ID), any_word(),
		};
	if (type & PERF_SAMPLE_CALLCHAIN)
		sample->chain_depth = 1 + any_below(MAX_CHAIN_DEPTH);
	for (size_t i = 0; i < sample->chain_depth; i++)
		sample->chain[i] = any_below(PERF_CONTEXT_MAX);
	if (type & PERF_SAMPLE_RAW) {
		sample->raw = raw_bytes;
		sample->raw_size = any_below(sizeof(raw_bytes));
	}
}

static void check_same(const struct sample *a, const struct sample *b)
{
	CHECK(a->event == b->event && a->id == b->id && a->ip == b->ip && a->time == b->time);
	CHECK(a->pid == b->pid && a->tid == b->tid && a->cpu == b->cpu && a->period == b->period);
	CHECK(a->group_size == b->group_size);
	CHECK(!memcmp(a->counts, b->counts, a->group_size * sizeof(*a->counts)));
	CHECK(a->chain_depth == b->chain_depth);
	CHECK(!memcmp(a->chain, b->chain, a->chain_depth * sizeof(*a->chain)));
	CHECK(a->raw_size == b->raw_size && (!a->raw_size || !memcmp(a->raw, b->raw, a->raw_size)));
}

TEST(any_sample_that_is_encoded_decodes_to_itself)
{
	struct sample sample, decoded;
	struct sample_event event;
	char record[4096];
	__u64 id;

	for (int i = cases(20000); i--;) {
		char *start = record + any_below(8);

		make_up(&sample, &event);
		CHECK_EQ(sample_encode(&sample, start, 4000) % 8, 0);
		CHECK(!sample_decode(&decoded, &event, start));
		check_same(&sample, &decoded);
		if (event.attr.sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER))
			CHECK(!sample_find_id(&id, &event.attr, start) && id == sample.id);
	}
}

TEST(a_sample_that_is_cut_short_is_refused)
{
	struct sample sample, decoded;
	struct sample_event event;
	char record[4096];

	for (int i = cases(5000); i--;) {
		__autofree struct perf_event_header *cut = NULL;
		int size, less;

		make_up(&sample, &event);
		size = sample_encode(&sample, record, sizeof(record));
		if (size == sizeof(*cut))
			continue;
		/* The last word may be mostly padding, but never all. */
		less = sizeof(*cut) + any_below(size - 2 * sizeof(*cut) + 1);
		cut = memcpy(malloc(less), record, less);
		cut->size = less;
		CHECK_FAILS(sample_decode(&decoded, &event, cut), "cut short");
		CHECK_FAILS(sample_encode(&sample, cut, less), "does not fit");
	}
}

/* A round trip would not notice a field that both directions misplace. */
TEST(the_fields_are_where_perf_event_h_puts_them)
{
	struct sample_event event = {
		.attr = { .sample_type = KNOWN_FIELDS, .read_format = (PERF_FORMAT_LOST << 1) - 1 },
	};
	const struct {
		struct perf_event_header header;
		__u64 identifier, ip;
		__u32 pid, tid;
		__u64 time, addr, id, stream_id;
		__u32 cpu, reserved;
		__u64 period, nr, enabled, running, values[2][3], depth, chain[2];
		__u32 raw_size;
		char raw[4];
	} record = {
		{ PERF_RECORD_SAMPLE, 0, sizeof(record) }, 1, 2, 3, 4, 5, 6, 1, 7, 8, 9, 10,
		2, 11, 12, { { 13, 14, 15 }, { 16, 17, 18 } }, 2, { 19, 20 }, 4, "raw",
	};
	struct sample decoded, wanted = {
		.event = &event, .id = 1, .ip = 2, .pid = 3, .tid = 4, .time = 5, .cpu = 8,
		.period = 10, .group_size = 2, .counts = { { 14, 13 }, { 17, 16 } },
		.raw = "raw", .raw_size = 4, .chain_depth = 2, .chain = { 19, 20 },
	};
	char longer[512];

	CHECK(!sample_decode(&decoded, &event, &record));
	check_same(&wanted, &decoded);

	wanted.chain[wanted.chain_depth++] = 21;
	CHECK_EQ(sample_replace_chain(&wanted, &record, longer, sizeof(longer)),
		 sizeof(record) + 16);
	CHECK(!memcmp(longer + 8, &record.identifier, (char *)&record.depth - (char *)&record - 8));
	CHECK(!sample_decode(&decoded, &event, longer));
	check_same(&wanted, &decoded);
}

static int expect_next_time(const struct sample *sample, void *next)
{
	CHECK_EQ(sample->time, (*(__u64 *)next)++);
	return 0;
}

TEST(a_ring_gives_its_samples_in_order_across_its_end)
{
	static struct {
		struct perf_event_mmap_page page;
		char data[RING_SIZE];
	} memory;
	const struct sample_event event = {
		.attr.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD,
	};
	struct ring ring = { .page = &memory.page };
	struct sample sample = { .event = &event };
	__u64 next = 0;
	char record[64];

	memory.page.data_offset = memory.data - (char *)&memory;
	memory.page.data_size = sizeof(memory.data);
	for (int round = 0; round < 100; round++) {
		for (int i = any_below(10); i--; sample.time++) {
			int size = sample_encode(&sample, record, sizeof(record));

			for (int j = 0; j < size; j++, memory.page.data_head++)
				memory.data[memory.page.data_head % RING_SIZE] = record[j];
		}
		CHECK(!ring_drain(&ring, &event, expect_next_time, &next));
		CHECK(next == sample.time && memory.page.data_tail == memory.page.data_head);
	}
}
