// SPDX-License-Identifier: GPL-2.0
/* Writing a recording: whole, cut off, and as the end of a long run. */

#include <stdint.h>
#include <sys/stat.h>

#include "check.h"
#include "data/excerpt.h"
#include "data/rescue.h"
#include "data/walk.h"

#define PERIOD_NS	1000
#define COUNT_STEP	7

static const struct written_event events[] = {
	{
		.event.name = "leader", .id = 11, .pmu = "core", .group_size = 2,
		.event.attr = {
			.type = PERF_TYPE_MAX, .sample_id_all = true,
			.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TIME |
				       PERF_SAMPLE_READ,
			.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_LOST,
		},
	}, {
		.event.name = "member", .id = 12, .pmu = "core", .event.attr.type = PERF_TYPE_MAX,
	},
};

/* Sample N is at N periods, and has counted N steps. */
static void add_sample(__u64 number, record_fn *take, void *context)
{
	const struct sample sample = {
		.event = &events->event, .id = events->id, .time = number * PERIOD_NS,
		.ip = any_word(), .group_size = 2,
		.counts = { { 11, number }, { 12, number * COUNT_STEP } },
	};
	__u64 record[32];

	CHECK(sample_encode(&sample, record, sizeof(record)) > 0);
	CHECK(!take((void *)record, context));
}

struct reading {
	__u64 first, count;
};

static int check_sample(const struct sample *sample, void *context)
{
	struct reading *reading = context;

	reading->first = reading->first ?: sample->time / PERIOD_NS;
	CHECK_EQ(sample->time, (reading->first + reading->count++) * PERIOD_NS);
	CHECK_EQ(sample->counts[1].value, reading->count * COUNT_STEP);
	return 0;
}

static struct reading read_back(void)
{
	struct reading reading = {};
	const struct visitor visitor = { .sample = check_sample, .context = &reading };
	struct data_file file;

	CHECK(!file_open_to_edit(&file, "perf.data"));
	CHECK(!file_needs_rescue(&file) || !file_rescue(&file, "aarch64"));
	CHECK(!file_walk(&file, &visitor));
	file_close(&file);
	return reading;
}

static void finish(struct writer *writer)
{
	CHECK(!writer_finish(writer, (char *[]) { "extpmu", NULL }));
	writer_close(writer);
}

TEST(a_written_file_has_every_sample_even_if_it_is_never_finished)
{
	for (int kind = 0; kind < 4; kind++) {
		bool is_compressed = kind & 1, is_finished = kind & 2;
		__u64 count = 1 + any_below(5000);
		struct writer writer;

		CHECK(!writer_open(&writer, "perf.data", events, ARRAY_SIZE(events),
				   is_compressed));
		for (__u64 number = 1; number <= count; number++) {
			add_sample(number, writer_add, &writer);
			if (number == count || !any_below(2000))
				CHECK(!writer_end_round(&writer));
		}
		if (is_finished)
			finish(&writer);
		else
			writer_close(&writer);
		CHECK_EQ(read_back().count, count);
	}
}

TEST(a_new_recording_is_private_and_keeps_the_old_one)
{
	__autofree char *old = NULL;
	struct writer writer;
	struct data_file file;
	struct stat status;

	write_text("perf.data", "precious");
	CHECK(!writer_open(&writer, "perf.data", events, ARRAY_SIZE(events), 0));
	finish(&writer);
	old = read_file("perf.data.old", NULL);
	CHECK_HAS(old, "precious");
	CHECK(!stat("perf.data", &status) && !(status.st_mode & 0077));
	CHECK(!file_open(&file, "perf.data"));
	CHECK_HAS(file_event(&file, 12)->name, "member");
	file_close(&file);
}

static struct reading excerpt_from(struct recent *recent, __u64 number)
{
	struct writer writer;
	__u64 first;

	CHECK(!writer_open(&writer, "perf.data", events, ARRAY_SIZE(events), 0));
	CHECK(!excerpt_write(&writer, recent, number * PERIOD_NS, &first));
	finish(&writer);
	recent_free(recent);
	return read_back();
}

TEST(a_long_run_keeps_exactly_its_span_in_bounded_memory)
{
	for (int left = cases(5); left--;) {
		__u64 span = 1 + any_below(3000), count = span + 1 + any_below(20000);
		struct recent recent = { .limit = SIZE_MAX };
		struct reading reading;

		for (__u64 number = 1; number <= count; number++) {
			recent.now = number * PERIOD_NS;
			add_sample(number, recent_add, &recent);
			if (number > span)
				recent_drop_before(&recent, (number - span) * PERIOD_NS);
			/* A sample takes 88 bytes, and each end may waste most of a chunk. */
			CHECK(recent.size < span * 89 + (130 << 10));
		}
		reading = excerpt_from(&recent, count - span + 1);
		CHECK_EQ(reading.first, count - span + 1);
		CHECK_EQ(reading.count, span);
	}
}

static int count_mapping(const struct perf_event_header *record, void *count)
{
	*(int *)count += record->type == PERF_RECORD_MMAP2;
	return 0;
}

TEST(at_the_limit_the_oldest_records_go_but_not_the_kernels_mapping)
{
	struct recent recent = { .limit = 200 << 10 };
	const struct maker maker = { &events->event.attr, 0, recent_add, &recent };
	int mappings = 0;

	CHECK(!make_mapping(&maker, &(struct mapping) { .pid = KERNEL_PID, .path = "[fuse]" }));
	CHECK(!make_mapping(&maker, &(struct mapping) { .pid = 1, .path = "/bin/init" }));
	for (__u64 number = 1; number <= 10000; number++) {
		recent.now = number * PERIOD_NS;
		add_sample(number, recent_add, &recent);
		CHECK(recent.size <= recent.limit);
	}
	CHECK(recent.dropped_until > 7000 * PERIOD_NS);
	CHECK(!recent_replay(&recent, count_mapping, &mappings));
	CHECK_EQ(mappings, 1);
	recent_free(&recent);
}
