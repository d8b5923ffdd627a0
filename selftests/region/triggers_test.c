// SPDX-License-Identifier: GPL-2.0
/* The triggers in code. */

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

TEST_HARNESS_MAIN
