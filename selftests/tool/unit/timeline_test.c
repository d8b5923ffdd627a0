// SPDX-License-Identifier: GPL-2.0
/* extpmu timeline, as Python's parser reads it. */

#include <stdint.h>
#include <sys/stat.h>

#include "check.h"
#include "cmd/timeline.h"
#include "data/order.h"
#include "report.h"
#include "util/spans.h"

static const char *as_parsed(const char *line)
{
	report_of(timeline_main, line, 0);
	return output_of("echo begin; \"$RECORDINGS/../../read-timeline\" out.json && echo end");
}

TEST(tasks_are_tracks_and_neighbouring_samples_are_one_slice)
{
	record_sketch("...wwWWSSSww    wwzz");
	CHECK_HAS(as_parsed("-o out.json"),
		  "begin\n"
		  "own: 0 25 idle\n"
		  "own: 25 20 work\n"
		  "own: 95 20 work\n"
		  "own: 155 20 work\n"
		  "own: 175 15 [asleep]\n"
		  "other: 45 20 work\n"
		  "other: 65 30 \\x1b[2Jslow\n"
		  "[gaps]: 115 40 gap\n"
		  "event 6:0x8 per us: 0 0\n"
		  "event 6:0x8 per us: 60 100\n"
		  "event 6:0x8 per us: 90 0\n"
		  "end\n");
}

TEST(stacks_nest_and_a_cut_one_gets_no_callers)
{
	record_stacks("w wc wcc wc ?c w. w. z");
	CHECK_HAS(as_parsed("-o out.json"),
		  "begin\n"
		  "own: 0 35 work\n"
		  "own: 5 30 work/work.cold\n"
		  "own: 15 10 work/work.cold/work.cold\n"
		  "own: 35 10 [cut]\n"
		  "own: 35 10 [cut]/work.cold\n"
		  "own: 45 20 work\n"
		  "own: 45 20 work/idle\n"
		  "own: 65 5 [asleep]\n"
		  "end\n");
}

static off_t size_for(size_t samples_in_each_function)
{
	__autofree char *sketch = calloc(3, samples_in_each_function + 1);
	struct stat status;

	for (size_t i = 0; i < 3 * samples_in_each_function; i++)
		sketch[i] = ".sw"[i / samples_in_each_function];
	record_sketch(sketch);
	report_of(timeline_main, "-o out.json", 0);
	CHECK(!stat("out.json", &status));
	return status.st_size;
}

TEST(the_file_grows_with_the_changes_and_not_with_the_samples)
{
	/* The times have more digits. */
	CHECK_NEAR(size_for(2000), size_for(20), 20);
}

TEST(a_span_of_time_is_cut_out)
{
	record_sketch("...wwwww    wwww.....");
	CHECK_HAS(as_parsed("-o out.json --time 0.00005,0.0001"),
		  "begin\n[gaps]: 75 25 gap\nown: 50 25 work\nevent");
	CHECK_HAS(as_parsed("-o out.json --time 10%/1,90%-100%"),
		  "begin\nown: 0 20 idle\nown: 180 20 idle\nevent");
	CHECK_HAS(report_of(timeline_main, "--time 5,", 1), "runs from 0.000000 to 0.000200");
}

TEST(spans_are_written_as_in_perf)
{
	static const char * const bad[] = { "", "x", "1,2,x", "1s,2s", "-1,2", "10%/11", "10%/0" };
	const struct time_span whole = { 1000, 2000 };
	struct time_spans spans;

	CHECK(!spans_parse(&spans, " 86400.000000001, \t", whole));
	CHECK(spans.list->from == 86400000000001 && spans.list->to == INT64_MAX);
	free(spans.list);
	CHECK(!spans_parse(&spans, "5,6 ,2 1,3", whole));
	CHECK(spans.count == 2 && spans.list[0].to == 3e9 && spans.list[1].from == 5e9);
	free(spans.list);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		CHECK_FAILS(spans_parse(&spans, bad[i], whole), "--time takes");
		free(spans.list);
	}
	CHECK_FAILS(spans_parse(&spans, "2,1", whole), "stops before it starts");
}

TEST(a_bad_output_is_an_error_and_costs_no_recording)
{
	record_sketch("..ww..");
	CHECK_HAS(report_of(timeline_main, "-o ./perf.data", 2), "would overwrite the recording");
	CHECK_HAS(report_of(timeline_main, "-o /dev/full", 1), "No space left");
	CHECK_HAS(report_of(timeline_main, "-o -", 0), "\"traceEvents\"");
}

static int expect_next(const struct sample *sample, void *next)
{
	CHECK_EQ(sample->time, (*(__u64 *)next)++);
	return 0;
}

TEST(samples_are_put_in_order_in_little_memory)
{
	const struct sample_event event = { .attr.sample_type = PERF_SAMPLE_TIME };
	__u64 next = 0, mask = 1 + any_below(255);
	struct sample_order order = { .disorder_ns = 255, .take = expect_next, .context = &next };

	for (__u64 i = 0; i < 16384; i++) {
		CHECK(!order_add(&order, &(struct sample) { .event = &event, .time = i ^ mask }));
		CHECK(i - next < 2048);
	}
	CHECK(!order_finish(&order, 0));
	CHECK_EQ(next, 16384);
}
