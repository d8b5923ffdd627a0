// SPDX-License-Identifier: GPL-2.0
/*
 * Reading perf.data. Version 0.1.0 made the files in recordings/ on the emulated board,
 * of late.c with -c 25000 -e '{a53_pc,a53_inst_retired}:S', and printed those reports.
 */

#include <sys/param.h>
#include <unistd.h>
#include <zstd.h>

#include "analysis/timing.h"
#include "check.h"
#include "data/format.h"
#include "data/walk.h"
#include "make.h"
#include "profile/profile.h"
#include "report.h"
#include "util/text.h"

static const char * const old_recordings[] = { "0.1.0", "0.1.0-z" };

/* Puts the recording's firmware in place. Return: the recording's bytes. */
static char *old_recording(const char *name, size_t *size)
{
	static const struct function late[] = {
		{ 0x70003000, 0x70003024, "idle" }, { 0x70003024, 0x70003084, "filter" },
		{ 0x70003084, 0x700030dc, "actuate" }, { 0x70003160, 0x700031ec, "main" }, {}
	};
	__autofree char *path = text_of("%s/%s.data", getenv("RECORDINGS"), name);

	make_elf("extpmu-firmware/6de28b0ba6a35c387326d231004d0100/late.elf", late);
	return read_file(path, size);
}

TEST(recordings_of_the_first_release_give_the_same_report)
{
	for (size_t i = 0, size; i < ARRAY_SIZE(old_recordings); i++) {
		__autofree char *path = text_of("%s/%s.txt", getenv("RECORDINGS"),
						old_recordings[i]);
		__autofree char *bytes = old_recording(old_recordings[i], &size);
		__autofree char *wanted = read_file(path, NULL);

		write_file("perf.data", bytes, size);
		CHECK_HAS(report_passes(0), wanted);
	}
}

TEST(a_recording_that_is_cut_anywhere_is_refused)
{
	struct profile profile;
	size_t size;
	char *bytes = old_recording(old_recordings[0], &size);

	write_file("cut.data", bytes, size);
	while (size--) {
		CHECK(!truncate("cut.data", size));
		CHECK_FAILS(profile_open(&profile, "cut.data"), "cut.data");
	}
	free(bytes);
}

static void damage(char *bytes, size_t size)
{
	static const __u64 words[] = { 0, 1, 8, 0xffff, 1ULL << 32, 1ULL << 63, -8, -1 };
	/* Half of the time in the headers, which are small but steer all the rest. */
	size_t at = any_below(any_below(2) ? 1024 : size - sizeof(*words));

	if (any_below(2))
		bytes[at] = any_word();
	else
		memcpy(bytes + (at & ~1), &words[any_below(ARRAY_SIZE(words))], sizeof(*words));
}

static int add_moment(const struct profile_sample *sample, void *passes)
{
	passes_add(passes, (struct moment) { sample->ns, sample->activity.functions[0] });
	return 0;
}

/* perf.data has no checksum, so damage to a value alone cannot be noticed. */
TEST(a_damaged_recording_gets_an_error_or_a_result_but_no_crash)
{
	int rounds = cases(2000), refused = 0;

	for (int i = 0; i < rounds; i++) {
		__autofree char *bytes = NULL;
		struct profile profile;
		struct passes passes;
		struct timing timing;
		size_t size;

		bytes = old_recording(old_recordings[i % 2], &size);
		for (int places = 1 + any_below(8); places--;)
			damage(bytes, size);
		write_file("damaged.data", bytes, size);
		error_set("%s", "");
		if (profile_open(&profile, "damaged.data")) {
			CHECK(*error_message());
			refused++;
			continue;
		}
		passes_start(&passes, profile.period_ns);
		CHECK(!profile_walk(&profile, add_moment, &passes));
		passes_finish(&passes);
		timing_find(&timing, &passes);
		passes_free(&passes);
		profile_close(&profile);
	}
	CHECK(refused > rounds / 10 && refused < rounds);
}

static const struct sample_event two_events[] = {
	{ .attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME },
	{ .attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TIME },
};

/* Return: @count samples, whose times count up from @first and whose events alternate. */
static char *numbered_samples(__u64 first, size_t count, size_t *size)
{
	char *records;
	FILE *to = open_memstream(&records, size);

	for (__u64 time = first; time < first + count; time++)
		put_sample(to, &(struct sample) {
			.event = &two_events[time % 2], .id = FIRST_ID + time % 2, .time = time,
		});
	fclose(to);
	return records;
}

static int expect_next(const struct sample *sample, void *next)
{
	CHECK_EQ(sample->time, (*(__u64 *)next)++);
	return 0;
}

/* Return: how many samples the file has, or an error. */
static int walk_numbered(const char *path)
{
	__u64 count = 0;
	const struct visitor visitor = { .sample = expect_next, .context = &count };
	struct data_file file;
	int ret = file_open(&file, path) ?: file_walk(&file, &visitor);

	file_close(&file);
	return ret ?: (int)count;
}

static int walk_records(const void *records, size_t size)
{
	make_recording("perf.data", two_events, ARRAY_SIZE(two_events), records, size);
	return walk_numbered("perf.data");
}

/* Return: the stream in pieces of random sizes, in both kinds of record that perf has had. */
static char *compress_in_pieces(const char *records, size_t *size)
{
	__autofree char *packed = malloc(ZSTD_compressBound(*size));
	size_t left = ZSTD_compress(packed, ZSTD_compressBound(*size), records, *size, 1);
	char *pieces;
	FILE *to = open_memstream(&pieces, size);

	for (const char *next = packed; left;) {
		__u64 length = 1 + any_below(MIN(left, 20000)), padding = 0;
		struct perf_event_header header = { RECORD_COMPRESSED, 0, sizeof(header) + length };
		bool padded = any_below(2);

		if (padded) {
			header.type = RECORD_COMPRESSED2;
			header.size += sizeof(length) + (-length & 7);
		}
		fwrite(&header, sizeof(header), 1, to);
		fwrite(&length, sizeof(length), padded, to);
		fwrite(next, length, 1, to);
		fwrite(&padding, -length & 7, padded, to);
		next += length;
		left -= length;
	}
	fclose(to);
	return pieces;
}

TEST(compressed_samples_may_span_records)
{
	for (int i = cases(10); i--;) {
		size_t count = 1 + any_below(20000), size;
		char *records = numbered_samples(0, count, &size);
		size_t short_size = size - 8;
		char *whole = compress_in_pieces(records, &size);
		char *cut = compress_in_pieces(records, &short_size);

		CHECK_EQ(walk_records(whole, size), count);
		CHECK_EQ(walk_records(cut, short_size), count - 1);
		free(cut);
		free(whole);
		free(records);
	}
}

TEST(impossible_records_are_refused_and_a_trace_is_skipped)
{
	struct {
		struct perf_event_header header;
		__u64 words[2];
	} record = { { PERF_RECORD_SAMPLE, 0, sizeof(record) }, { FIRST_ID + 2 } };

	CHECK_FAILS(walk_records(&record, sizeof(record)), "none of its events");
	record.words[0] = FIRST_ID + 1;
	CHECK_FAILS(walk_records(&record, sizeof(record)), "a sample is cut short");
	record.header.size = 0;
	CHECK_FAILS(walk_records(&record, sizeof(record)), "impossible size");
	CHECK_FAILS(walk_records(&record, 0), "unfinished");

	record.header = (struct perf_event_header) { RECORD_AUXTRACE, 0, 16 };
	record.words[0] = 8;
	CHECK_EQ(walk_records(&record, sizeof(record)), 0);
	record.words[0] = 9;
	CHECK_FAILS(walk_records(&record, sizeof(record)), "impossible size");
}
