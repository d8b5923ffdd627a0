// SPDX-License-Identifier: GPL-2.0
/* Definitions in configfs, who may open what, and that each refusal names its cause. */

#include <fcntl.h>
#include <sys/stat.h>

#include <kselftest_harness.h>

#include "define.h"
#include "specimens.h"

#define NOBODY 65534

static const char *text_in(const char *name)
{
	static char text[256];
	int fd = open(region_file(name), O_RDONLY);
	ssize_t size = read(fd, text, sizeof(text) - 1);

	close(fd);
	text[size < 0 ? 0 : size] = '\0';
	return text;
}

static bool is_refused_on(struct perf_event_attr attr, int pid, int cpu, int error,
			  const char *cause)
{
	log_mark();
	return event_open_on(attr, pid, cpu, -1) == -error && log_has(cause);
}

static bool is_refused(struct perf_event_attr attr, int error, const char *cause)
{
	return is_refused_on(attr, 0, -1, error, cause);
}

TEST(files_take_text_as_typed_and_keep_their_value_on_an_error)
{
	static const struct {
		const char *file, *typed, *shown, *bad;
	} cases[] = {
		{ "start/kind", "Return\n", "return\n", "jump" },
		{ "start/address", " 0X1F\r\n", "0x1f\n", "1f" },
		{ "start/address", "010", "0xa\n", "0x10000000000000000" },
		{ "end/address", "schedule + 8\n", "schedule+0x8\n", "schedule+" },
		{ "end/address", "\n", "\n", "+4x" },
		{ "end/size", "8\n", "8\n", "3" },
		{ "end/data", "-1", "0xffffffffffffffff\n", "one" },
		{ "end/data", "\n", "\n", "-" },
		{ "end/path", "/tmp/a b\n", "/tmp/a b\n", "/tmp" },
		{ "end/path", "\n", "\n", "/no/such/file" },
		{ "enabled", "N\n", "0\n", "2" },
	};

	close(creat("/tmp/a b", 0600));
	region_make();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(0, write_file(region_file(cases[i].file), cases[i].typed));
		log_mark();
		EXPECT_NE(0, write_file(region_file(cases[i].file), cases[i].bad));
		EXPECT_TRUE(log_has("region: "));
		EXPECT_STREQ(cases[i].shown, text_in(cases[i].file));
	}
}

TEST(an_outline_takes_known_words_up_to_its_limit)
{
	static const char * const bad[] = { "exit", "exit=x", "go=4", "exit/8=4", "goroutines=2" };
	char many[64 * sizeof("exit=4")] = "";

	region_make();
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(EINVAL, write_file(region_file("end/outline"), bad[i]));
	for (int i = 0; i < 64; i++)
		strcat(many, i ? " exit=4" : "exit=4");
	for (int i = 0; i < EXTPMU_REGION_POINT_LIMIT / 64; i++)
		ASSERT_EQ(0, write_file(region_file("end/outline"), many));
	EXPECT_EQ(E2BIG, write_file(region_file("end/outline"), "exit=4"));
	EXPECT_EQ(0, write_file(region_file("end/address"), "0"));
	EXPECT_EQ(0, write_file(region_file("end/outline"), "length=8 caller/16=0x40\r\n"));
}

TEST(a_definition_that_cannot_work_is_not_enabled)
{
	static const struct {
		struct trigger trigger;
		const char *cause;
	} cases[] = {
		{ { "exec" }, "start: it has no address" },
		{ { "exec", .address = "0x1000" }, "needs a path" },
		{ { "exec", "/proc/self/exe", "begin" }, "not a symbol" },
		{ { "exec", "/proc/self/exe", "0x10000000" }, "past the end" },
		{ { "exec", .address = "schedule", .data = "1" }, "take a data value" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_TRUE(start_is_refused(cases[i].trigger, cases[i].cause))
			TH_LOG("%s", cases[i].cause);
		EXPECT_STREQ("0\n", text_in("enabled"));
	}
}

TEST(regions_are_numbered_up_to_the_limit)
{
	regions_clear();
	for (int id = 1; id <= EXTPMU_REGION_LIMIT; id++)
		ASSERT_EQ(id, region_make());
	log_mark();
	EXPECT_EQ(-1, mkdir(REGIONS "/one too many", 0755));
	EXPECT_EQ(ENOSPC, errno);
	EXPECT_TRUE(log_has("at most 1024 regions"));

	ASSERT_EQ(0, region_try(in_code("exec", begin), in_code("exec", finish)));
	EXPECT_GE(open_on_self(region_attr(EXTPMU_REGION_LIMIT, 0), open_ticks(-1, -1)), 0);
	regions_clear();
	EXPECT_EQ(1, region_make());
}

TEST(sixty_four_regions_measure_at_once)
{
	int fds[64];

	open_ticks(-1, -1);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		int id = region_make();

		ASSERT_EQ(0, region_try(in_code("exec", begin), in_code("exec", finish)));
		fds[i] = open_on_self(region_attr(id, EXTPMU_REGION_MAX), -1);
	}
	pass(7);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		EXPECT_EQ(7, event_count(fds[i]));
}

TEST(a_region_in_use_can_neither_vanish_nor_change)
{
	struct statistics all = measure_ticks(in_code("exec", begin), in_code("exec", finish));

	EXPECT_EQ(-1, rmdir(region_file("")));
	EXPECT_EQ(EBUSY, errno);
	log_mark();
	EXPECT_EQ(EBUSY, write_file(region_file("end/kind"), "return"));
	EXPECT_TRUE(log_has("in use"));
	pass(3);
	EXPECT_STREQ("1 3 3 3 3", five_of(&all));

	statistics_close(&all);
	EXPECT_EQ(0, write_file(region_file("end/kind"), "return"));
	EXPECT_EQ(0, rmdir(region_file("")));
}

TEST(privilege_is_checked_at_open_and_not_at_fork)
{
	int id = region_define_usual(), status;
	struct perf_event_attr attr = region_attr(id, 0);
	struct statistics all = statistics_open(id, open_ticks(-1, -1));

	/* So that perf itself has no objection. */
	ASSERT_EQ(0, write_file("/proc/sys/kernel/perf_event_paranoid", "1"));
	log_mark();
	ASSERT_EQ(0, setuid(NOBODY));
	EXPECT_EQ(-EACCES, open_on_self(attr, -1));
	EXPECT_TRUE(log_has("CAP_SYS_ADMIN"));

	if (!fork()) {
		pass(3);
		_exit(0);
	}
	ASSERT_GT(wait(&status), 0);
	EXPECT_STREQ("1 3 3 3 3", five_of(&all));
}

TEST(what_a_sum_over_cpus_would_spoil_is_refused)
{
	int id = region_define_usual();

	open_ticks(0, -1);
	for (int mode = EXTPMU_REGION_NEW; mode <= EXTPMU_REGION_MAX; mode++) {
		EXPECT_TRUE(is_refused_on(region_attr(id, mode), 0, 0, EINVAL, "sum over CPUs"));
		EXPECT_TRUE(is_refused_on(region_attr(id, mode), -1, 0, EINVAL, "to a thread"));
	}
}

TEST(a_source_that_cannot_serve_is_refused)
{
	struct perf_event_attr clock = source_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
	struct perf_event_attr attr = region_attr(region_define_usual(), 0);

	EXPECT_TRUE(is_refused(attr, EINVAL, "no source"));
	clock.inherit = 0;
	open_on_self(clock, -1);
	EXPECT_TRUE(is_refused(attr, EINVAL, "its source is not"));
	clock.sample_period = NS_PER_MS;
	open_on_self(clock, -1);
	EXPECT_TRUE(is_refused(attr, EINVAL, "period=0"));
	open_ticks(-1, -1);
	attr_add_terms(&attr, "region", "plus=1");
	EXPECT_TRUE(is_refused(attr, EINVAL, "plus and minus"));
}

TEST(an_event_that_cannot_count_is_refused)
{
	int id = region_define_usual();
	struct perf_event_attr attr = region_attr(id, 0);

	open_ticks(-1, -1);
	EXPECT_TRUE(is_refused(region_attr(id + 1, 0), EINVAL, "there is no region"));
	EXPECT_TRUE(is_refused(region_attr(id, MODES), EINVAL, "there is no mode"));
	attr.sample_period = 10;
	EXPECT_TRUE(is_refused(attr, EINVAL, "every pass is one sample"));
	ASSERT_EQ(0, write_file(region_file("enabled"), "0"));
	EXPECT_TRUE(is_refused(region_attr(id, 0), EINVAL, "is disabled"));

	id = region_define(in_kernel("exec", "no_such_function"), in_code("exec", finish));
	EXPECT_TRUE(is_refused(region_attr(id, 0), EINVAL, "no such symbol"));
	EXPECT_EQ(0, rmdir(region_file("")));
}

TEST(a_rebuilt_program_is_refused)
{
	struct trigger trigger = { "exec", "/tmp/rebuilt", "0" };
	const struct timespec long_ago[2] = {};
	int id;

	open_ticks(-1, -1);
	for (int in_place = 0; in_place < 2; in_place++) {
		ASSERT_EQ(0, ftruncate(creat(trigger.path, 0700), 64));
		id = region_make();
		ASSERT_EQ(0, region_try(trigger, trigger));
		ASSERT_EQ(0, in_place ? utimensat(AT_FDCWD, trigger.path, long_ago, 0) :
					unlink(trigger.path));
		EXPECT_TRUE(is_refused(region_attr(id, 0), EINVAL, "its file has changed"));
	}
}

static int initialized = 1;

static int try_start(struct trigger start, unsigned long offset)
{
	char text[32];

	snprintf(text, sizeof(text), "%#lx", strtoul(start.address, NULL, 0) + offset);
	return write_file(region_file("start/address"), text) ?:
	       write_file(region_file("enabled"), "1");
}

TEST(other_places_that_would_change_the_program_are_refused)
{
	struct trigger end = in_code("return", unwound);
	char word[32];

#ifdef __aarch64__
	EXPECT_TRUE(start_is_refused(in_code("exec", in_an_atomic), "an exclusive load"));
#endif
	EXPECT_TRUE(start_is_refused(in_code("exec", &initialized), "is not in the code"));

	region_define(in_code("exec", unwound), end);
	snprintf(word, sizeof(word), "exit=%#lx", strtoul(end.address, NULL, 0) + starts[1] + 1);
	ASSERT_EQ(0, write_file(region_file("end/outline"), word));
	EXPECT_EQ(EINVAL, write_file(region_file("enabled"), "1"));
}

/* This one is last, because the kernel's log takes no more refusals for a while. */
TEST(only_the_start_of_an_instruction_takes_a_probe)
{
	const struct trigger copies[] = { in_code("exec", unwound), in_code("exec", bare) };
	unsigned long base = strtoul(copies[0].address, NULL, 0);
	char cause[100];
	int id = region_define(copies[0], in_code("exec", finish));

	ASSERT_GT(starts_end - starts, 2);
	log_mark();
	EXPECT_EQ(EINVAL, try_start(copies[0], starts[1] + 1));
	snprintf(cause, sizeof(cause), "the nearest ones start at %#lx and %#lx", base + starts[1],
		 base + starts[2]);
	EXPECT_TRUE(log_has(cause));
	/* The region has stayed enabled. */
	open_ticks(-1, -1);
	EXPECT_TRUE(is_refused(region_attr(id, 0), EINVAL, cause));
	EXPECT_EQ(0, write_file(region_file("start/outline"), "decoded=1"));
	EXPECT_EQ(0, write_file(region_file("enabled"), "1"));

	for (size_t copy = 0; copy < ARRAY_SIZE(copies); copy++) {
		for (int at = 0; at < starts[starts_end - starts - 1]; at++) {
			EXPECT_EQ(memchr(starts, at, starts_end - starts) ? 0 : EINVAL,
				  try_start(copies[copy], at))
				TH_LOG("byte %d of copy %zu", at, copy);
		}
	}
}

TEST_HARNESS_MAIN
