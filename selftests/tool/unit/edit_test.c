// SPDX-License-Identifier: GPL-2.0
/* Changing a recording in place, and rescuing one, with a failure at every possible write. */

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"
#include "data/format.h"
#include "data/reader.h"
#include "data/rescue.h"
#include "data/rewrite.h"
#include "data/walk.h"
#include "make.h"

#define PID		5000003
#define OTHER_PID	5000002
#define ROUND		50
#define TRACE_SIZE	1000

static const struct sample_event timed = {
	.attr = {
		.type = PERF_TYPE_MAX, .sample_id_all = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME,
	},
	.name = "timed",
};

struct comm {
	struct perf_event_header header;
	__u32 pid, tid;
	char name[64];
	__u64 time;
};

/* Negative for no limit. */
static long writes_left = -1;

/* Stands in for libc's. A write that fails is like being killed just before it. */
ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
	if (!writes_left) {
		errno = EIO;
		return -1;
	}
	writes_left -= writes_left > 0;
	return syscall(SYS_pwrite64, fd, bytes, size, offset);
}

/* The disk would only slow these tests. */
int fdatasync(int fd)
{
	return 0;
}

static struct comm comm_of(__u32 pid, char letter)
{
	return (struct comm) { { PERF_RECORD_COMM, 0, sizeof(struct comm) }, pid, pid, { letter } };
}

static int rescue(void)
{
	struct data_file file;
	int ret = file_open_to_edit(&file, "perf.data");

	if (!ret && file_needs_rescue(&file))
		ret = file_rescue(&file, "aarch64");
	file_close(&file);
	return ret;
}

/* Gives PID @count threads, all named @letter. */
static int rename_process(char letter, size_t count)
{
	__autofree struct comm *records = calloc(count, sizeof(*records));
	struct data_file file;
	int ret = file_open_to_edit(&file, "perf.data");

	for (size_t i = 0; i < count; i++)
		records[i] = comm_of(PID, letter);
	ret = ret ?: file_replace_process(&file, PID, records, count * sizeof(*records));
	file_close(&file);
	return ret;
}

/* Unless @trace_after is 0, a trace follows that sample. */
static void make_samples(size_t count, size_t trace_after)
{
	static const struct {
		struct perf_event_header header;
		__u64 size, rest[4];
		char trace[TRACE_SIZE];
	} trace = { { RECORD_AUXTRACE, 0, sizeof(trace) - TRACE_SIZE }, TRACE_SIZE };
	const struct perf_event_header round = { RECORD_FINISHED_ROUND, 0, sizeof(round) };
	const struct comm other = comm_of(OTHER_PID, 'x');
	__autofree char *records = NULL;
	size_t size;
	FILE *to = open_memstream(&records, &size);

	fwrite(&other, sizeof(other), 1, to);
	for (size_t i = 1; i <= count; i++) {
		put_sample(to, &(struct sample) { .event = &timed, .time = i, .ip = ~i });
		fwrite(&round, sizeof(round), i % ROUND == 0, to);
		fwrite(&trace, sizeof(trace), i == trace_after, to);
	}
	fclose(to);
	make_recording("perf.data", &timed, 1, records, size);
	CHECK(!rescue());
}

struct contents {
	size_t samples, rounds, threads, other_threads;
	/* The name that perf would give the process by the end of the first round. */
	char name;
	__u64 trace_offset, data_offset, data_size, size;
};

static int expect_next(const struct sample *sample, void *samples)
{
	CHECK(sample->time == ++*(size_t *)samples && sample->ip == ~sample->time);
	return 0;
}

static struct contents contents(void)
{
	struct contents found = {};
	const struct visitor visitor = { .sample = expect_next, .context = &found.samples };
	struct record_reader reader;
	struct data_file file;
	struct record record;

	CHECK(!file_open(&file, "perf.data") && !file_walk(&file, &visitor));
	CHECK(file.feature_count == 2 && file_event(&file, FIRST_ID));
	reader_start(&reader, &file, file.header.data);
	while (reader_next(&reader, &record)) {
		struct comm comm;

		found.rounds += record.header.type == RECORD_FINISHED_ROUND;
		if (record.header.type == RECORD_AUXTRACE)
			found.trace_offset = record.offset;
		if (record.header.type != PERF_RECORD_COMM)
			continue;
		memcpy(&comm, record.bytes, sizeof(comm));
		found.other_threads += comm.pid == OTHER_PID;
		found.threads += comm.pid == PID;
		if (comm.pid == PID && !found.rounds)
			found.name = *comm.name;
	}
	CHECK(!reader_end(&reader));
	found.data_offset = file.header.data.offset;
	found.data_size = file.header.data.size;
	found.size = file.size;
	file_close(&file);
	return found;
}

TEST(names_come_first_and_replace_those_of_the_same_process)
{
	const size_t samples = 3000;

	make_samples(samples, 0);
	for (int i = cases(20); i--;) {
		/* Some need more than one record of padding. */
		size_t threads = 1 + any_below(i % 4 ? 10 : 2000);
		struct contents found;

		CHECK(!rename_process('a' + i % 26, threads));
		found = contents();
		CHECK(found.samples == samples && found.rounds == samples / ROUND);
		CHECK(found.threads == threads && found.other_threads == 1);
		CHECK_EQ(found.name, 'a' + i % 26);
	}
}

TEST(repeated_runs_do_not_lengthen_the_file)
{
	__u64 size;

	make_samples(100, 0);
	CHECK(!rename_process('a', 5));
	size = contents().size;
	for (int i = 0; i < 50; i++)
		CHECK(!rename_process('b', 5));
	CHECK_EQ(contents().size, size);
}

TEST(a_trace_stays_where_the_index_says)
{
	struct contents before, after;

	make_samples(1000, 5 * ROUND + 1);
	before = contents();
	CHECK(!rename_process('a', 1) && !rename_process('b', 1));
	after = contents();
	CHECK(after.trace_offset && after.trace_offset == before.trace_offset);
	CHECK(after.samples == 1000 && after.rounds == before.rounds - 5);
	CHECK(after.threads == 1 && after.name == 'b');
}

/* As newer versions of perf inject write them. */
static void move_attrs_to_the_end(void)
{
	struct file_section ids;
	struct data_file file;
	__u64 id = FIRST_ID, attr;

	CHECK(!file_open_to_edit(&file, "perf.data"));
	ids = (struct file_section) { file.size, sizeof(id) };
	attr = ids.offset + ids.size;
	file.header.attrs.offset = attr;
	CHECK(!file_write(&file, ids.offset, &id, sizeof(id)) &&
	      !file_write(&file, attr, &timed.attr, sizeof(timed.attr)) &&
	      !file_write(&file, attr + sizeof(timed.attr), &ids, sizeof(ids)) &&
	      !file_write_header(&file));
	file_close(&file);
}

TEST(an_edit_that_stops_at_any_write_loses_nothing_and_can_be_repeated)
{
	for (int i = 0; i < 4; i++) {
		const bool has_trace = i & 1, has_names = i & 2;
		bool done = false;
		long writes;

		for (writes = 0; !done; writes++) {
			struct contents found;

			make_samples(600, has_trace ? 2 * ROUND : 0);
			if (has_trace)
				move_attrs_to_the_end();
			CHECK(!has_names || !rename_process('a', 1));
			writes_left = writes;
			done = !rename_process('b', 60);
			writes_left = -1;

			found = contents();
			CHECK(found.samples == 600 && found.other_threads == 1);
			CHECK(found.name == 'b' || found.name == (has_names ? 'a' : 0));
			CHECK(!rename_process('c', 2));
			found = contents();
			CHECK(found.samples == 600 && found.threads == 2 && found.name == 'c');
		}
		CHECK(writes > 10);
	}
}

/* As perf leaves it until the very end. */
static void forget_data_size(void)
{
	const __u64 zero = 0;
	int fd = open("perf.data", O_WRONLY);

	CHECK(pwrite(fd, &zero, sizeof(zero), offsetof(struct file_header, data.size)) > 0);
	close(fd);
}

TEST(a_file_that_is_cut_anywhere_keeps_every_whole_sample)
{
	const size_t samples = ROUND - 1, sample_size = 3 * sizeof(__u64);
	__autofree char *bytes = NULL;
	struct contents whole;
	size_t start;

	make_samples(samples, 0);
	whole = contents();
	bytes = read_file("perf.data", NULL);
	start = whole.data_offset + sizeof(struct comm);
	for (size_t size = start; size < whole.size; size += 1 + any_below(23)) {
		size_t fit = (size - start) / sample_size;

		write_file("perf.data", bytes, size);
		if (any_below(2))
			forget_data_size();
		writes_left = any_below(5);
		rescue();
		writes_left = -1;
		CHECK(!rescue());
		CHECK_EQ(contents().samples, fit < samples ? fit : samples);
	}
}

TEST(a_rescue_does_not_drop_what_follows_damage)
{
	__autofree char *bytes = NULL, *after = NULL;
	size_t size, size_after;

	make_samples(10000, 0);
	bytes = read_file("perf.data", &size);
	memset(bytes + 4096, 0, 4096);
	write_file("perf.data", bytes, size);
	forget_data_size();
	CHECK_FAILS(rescue(), "damaged at byte");
	after = read_file("perf.data", &size_after);
	CHECK(size_after == size && !memcmp(after + 4096, bytes + 4096, size - 4096));
}
