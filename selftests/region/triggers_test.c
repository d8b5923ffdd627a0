// SPDX-License-Identifier: GPL-2.0
/* Every kind of trigger, or its refusal. */

#include <dlfcn.h>
#include <pthread.h>

#include <kselftest_harness.h>

#include "define.h"

#ifdef __aarch64__
#define SYSCALL(name) "__arm64_sys_" name
#else
#define SYSCALL(name) "__x64_sys_" name
#endif

TEST(exec_and_return_in_a_program)
{
	struct statistics all = measure_ticks(in_code("return", begin), in_code("return", pass));

	pass(3);
	pass(8);
	EXPECT_STREQ("2 8 3 8 11", five_of(&all));
}

TEST(exec_and_return_in_a_library)
{
	void *function = dlsym(RTLD_DEFAULT, "getppid");
	struct trigger start = in_code("exec", function);
	struct statistics all = measure_ticks(start, in_code("return", function));

	ASSERT_NE(NULL, strstr(start.path, "libc.so"));
	tick(6);
	EXPECT_STREQ("6 1 1 1 6", five_of(&all));
}

TEST(exec_in_the_kernel)
{
	struct statistics all = measure_ticks(in_kernel("exec", SYSCALL("getpgid")),
					      in_kernel("exec", SYSCALL("getsid") "+0"));

	getpgid(0);
	tick(4);
	getsid(0);
	getsid(0);
	EXPECT_STREQ("1 4 4 4 4", five_of(&all));
	EXPECT_STREQ("1 0 1", rest_of(&all));
}

TEST(a_kernel_function_that_sleeps)
{
	int id = region_define(in_kernel("exec", SYSCALL("clock_nanosleep")),
			       in_kernel("return", SYSCALL("clock_nanosleep")));
	struct statistics all;

	open_on_self(source_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES), -1);
	all = statistics_open(id, -1);
	for (int i = 0; i < 3; i++)
		sleep_ms(100);
	EXPECT_EQ(3, event_count(all.fds[EXTPMU_REGION_PASSES]));
	EXPECT_GE(event_count(all.fds[EXTPMU_REGION_MIN]), 1);
	EXPECT_STREQ("3 0 0", rest_of(&all));
}

TEST(from_a_kernel_address_to_user_code)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	char line[512] = "0x";
	struct statistics all;

	while (fgets(line + 2, sizeof(line) - 2, symbols) &&
	       !strstr(line, " " SYSCALL("getpgid") "\n"))
		;
	*strchr(line, ' ') = '\0';
	all = measure_ticks(in_kernel("return", line), in_code("exec", finish));
	getpgid(0);
	pass(6);
	EXPECT_STREQ("1 6 6 6 6", five_of(&all));
}

static unsigned char first_byte_of_begin(void)
{
	return __atomic_load_n((unsigned char *)begin, __ATOMIC_RELAXED);
}

TEST(other_processes_get_no_breakpoint_and_no_say)
{
	unsigned char original = first_byte_of_begin();
	struct statistics all;
	int channel[2], status;

	ASSERT_EQ(0, pipe(channel));
	if (!fork()) {
		if (read(channel[0], &status, 1) != 1)
			_exit(2);
		pass(9);
		getpgid(0);
		_exit(first_byte_of_begin() != original);
	}
	all = measure_ticks(in_code("exec", begin), in_kernel("exec", SYSCALL("getpgid")));
	EXPECT_NE(original, first_byte_of_begin());
	ASSERT_EQ(1, write(channel[1], "", 1));
	wait(&status);
	EXPECT_EQ(0, status);
	EXPECT_STREQ("0 0 0", rest_of(&all));

	statistics_close(&all);
	while (first_byte_of_begin() != original)
		sleep_ms(10);
}

static void *pass_when_told(void *barrier)
{
	pthread_barrier_wait(barrier);
	pass(9);
	return NULL;
}

TEST(a_thread_without_events_leaves_the_breakpoints_in_place)
{
	pthread_barrier_t barrier;
	struct statistics all;
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, pass_when_told, &barrier);
	all = measure_ticks(in_code("exec", begin), in_code("return", pass));
	pthread_barrier_wait(&barrier);
	pthread_join(thread, NULL);
	pass(3);
	EXPECT_STREQ("1 3 3 3 3", five_of(&all));
}

#ifdef __aarch64__

TEST(data_triggers_are_refused_with_the_reason)
{
	static const char * const kinds[] = { "read", "write", "access" };

	region_make();
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		log_mark();
		EXPECT_EQ(EOPNOTSUPP, region_try(on_flag(kinds[i], NULL), in_code("exec", finish)));
		EXPECT_TRUE(log_has("arm64 has no data triggers"));
	}
}

#else

TEST(read_is_refused_with_the_reason)
{
	region_make();
	log_mark();
	EXPECT_EQ(EOPNOTSUPP, region_try(on_flag("read", NULL), in_code("exec", finish)));
	EXPECT_TRUE(log_has("no read-only watchpoint"));
}

TEST(write_ignores_reads)
{
	struct statistics all = measure_ticks(on_flag("write", NULL), in_code("exec", finish));

	set_flag(1);
	tick(2);
	get_flag();
	pass(3);
	EXPECT_STREQ("1 5 5 5 5", five_of(&all));
}

TEST(access_sees_reads_and_writes)
{
	struct statistics all = measure_ticks(on_flag("access", NULL), on_flag("access", NULL));

	set_flag(1);
	tick(2);
	get_flag();
	tick(3);
	set_flag(1);
	EXPECT_STREQ("2 3 2 3 5", five_of(&all));
}

static void *flagged_pass(void *ticks)
{
	set_flag(1);
	tick(1);
	set_flag(7);
	tick((long)ticks - 1);
	set_flag(-2);
	return NULL;
}

TEST(values_choose_among_writes_in_every_thread)
{
	struct statistics all = measure_ticks(on_flag("write", "1"), on_flag("write", "-2\n"));
	pthread_t thread;

	flagged_pass((void *)4);
	pthread_create(&thread, NULL, flagged_pass, (void *)6);
	pthread_join(thread, NULL);
	EXPECT_STREQ("2 6 4 6 10", five_of(&all));
	EXPECT_STREQ("2 0 0", rest_of(&all));
}

TEST(a_value_is_compared_in_its_size)
{
	struct trigger start = on_flag("write", "0X34");
	struct statistics all;

	start.size = "1";
	all = measure_ticks(start, in_code("exec", finish));
	set_flag(0x1234);
	tick(2);
	set_flag(0x3412);
	pass(1);
	EXPECT_STREQ("1 3 3 3 3", five_of(&all));
}

TEST(no_write_is_throttled)
{
	struct statistics all = measure_ticks(on_flag("write", NULL), on_flag("write", NULL));

	for (int i = 0; i <= 5000; i++)
		set_flag(i);
	EXPECT_STREQ("5000 0 0 0 0", five_of(&all));
}

TEST(watchpoints_run_out_and_come_back)
{
	struct statistics first = measure_ticks(on_flag("write", NULL), on_flag("access", NULL));
	int id;

	measure_ticks(on_flag("write", NULL), on_flag("access", NULL));
	id = region_define(on_flag("write", NULL), on_flag("access", NULL));
	log_mark();
	EXPECT_EQ(-ENOSPC, open_on_self(region_attr(id, 0), -1));
	EXPECT_TRUE(log_has("no free watchpoint"));
	statistics_close(&first);
	EXPECT_GE(open_on_self(region_attr(id, 0), -1), 0);
}

TEST(bad_data_triggers_are_refused)
{
	static const struct {
		struct trigger trigger;
		const char *cause;
	} cases[] = {
		{ { "write", .address = "0x1002" }, "multiple of its size" },
		{ { "write", .address = "0x1000", .size = "1", .data = "256" }, "does not fit" },
		{ { "write", .address = "0xffffffff81000000" }, "user space" },
		{ { "write", .address = "jiffies" }, "virtual address" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_TRUE(start_is_refused(cases[i].trigger, cases[i].cause))
			TH_LOG("%s", cases[i].cause);
	}
}

#endif

TEST_HARNESS_MAIN
