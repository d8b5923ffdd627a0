// SPDX-License-Identifier: GPL-2.0
/* The read, write and access triggers. */

#include <fcntl.h>
#include <pthread.h>
#include <sys/time.h>

#include <kselftest_harness.h>

#include "define.h"

#define four_ints int __attribute__((vector_size(16), may_alias))

static _Alignas(16) int block[4];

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

TEST(read_ignores_writes)
{
	struct statistics all = measure_ticks(on_flag("read", NULL), on_flag("read", NULL));

	get_flag();
	tick(2);
	set_flag(1);
	tick(3);
	get_flag();
	tick(1);
	get_flag();
	EXPECT_STREQ("2 1 1 5 6", five_of(&all));
}

TEST(from_a_write_to_the_read_that_sees_a_value)
{
	struct statistics all = measure_ticks(on_flag("write", "5"), on_flag("read", "6"));

	set_flag(5);
	tick(1);
	get_flag();
	tick(2);
	set_flag(6);
	tick(4);
	get_flag();
	EXPECT_STREQ("1 7 7 7 7", five_of(&all));
	EXPECT_STREQ("1 0 0", rest_of(&all));
}

TEST(one_write_ends_a_pass_and_starts_the_next)
{
	struct statistics all = measure_ticks(on_flag("access", NULL), on_flag("write", NULL));

	get_flag();
	tick(2);
	set_flag(1);
	tick(3);
	set_flag(1);
	EXPECT_STREQ("2 3 2 3 5", five_of(&all));
}

TEST(from_code_to_a_read)
{
	struct statistics all = measure_ticks(in_code("exec", begin), on_flag("read", NULL));

	pass(2);
	set_flag(1);
	tick(1);
	get_flag();
	EXPECT_STREQ("1 3 3 3 3", five_of(&all));
}

static void __attribute__((noipa)) fill_block(four_ints values)
{
	*(four_ints *)block = values;
}

TEST(a_wide_store_shows_its_value_and_a_neighbour_is_ignored)
{
	struct statistics all = measure_ticks(on_data("write", &block[2], "3"),
					      on_data("write", &block[2], "0"));

	fill_block((four_ints) { 0, 0, 3, 0 });
	tick(2);
	store(&block[1], 0);
	store(&block[3], 0);
	tick(3);
	fill_block((four_ints) { 3, 3, 0, 3 });
	EXPECT_STREQ("1 5 5 5 5", five_of(&all));
	EXPECT_STREQ("1 0 0", rest_of(&all));
}

TEST(the_kernel_s_accesses_do_not_fire)
{
	struct statistics all = measure_ticks(on_flag("write", NULL), on_flag("read", NULL));

	ASSERT_EQ(sizeof(flag), read(open("/dev/zero", O_RDONLY), &flag, sizeof(flag)));
	get_flag();
	EXPECT_STREQ("0 0 1", rest_of(&all));
}

static bool replace(int old, int new)
{
	return __atomic_compare_exchange_n(&flag, &old, new, false, __ATOMIC_SEQ_CST,
					   __ATOMIC_SEQ_CST);
}

/* On a Cortex-A53 these are exclusives, which a plain watchpoint would keep from ever ending. */
TEST(an_atomic_operation_is_one_write)
{
	struct statistics all = measure_ticks(on_flag("write", "1"), on_flag("write", "3"));

	__atomic_fetch_add(&flag, 1, __ATOMIC_SEQ_CST);
	tick(1);
	EXPECT_EQ(1, __atomic_exchange_n(&flag, 2, __ATOMIC_SEQ_CST));
	tick(2);
	EXPECT_FALSE(replace(7, 3));
	tick(4);
	EXPECT_TRUE(replace(2, 3));
	EXPECT_STREQ("1 7 7 7 7", five_of(&all));
	EXPECT_STREQ("1 0 0", rest_of(&all));
}

static void *add_many(void *unused)
{
	for (int i = 0; i < 300; i++)
		__atomic_fetch_add(&flag, 1, __ATOMIC_RELAXED);
	return NULL;
}

TEST(threads_that_contend_lose_no_update_and_no_access)
{
	struct statistics all = measure_ticks(on_flag("access", NULL), in_code("exec", finish));
	pthread_t thread;

	pthread_create(&thread, NULL, add_many, NULL);
	add_many(NULL);
	pthread_join(thread, NULL);
	EXPECT_STREQ("600 0 0", rest_of(&all));
	EXPECT_EQ(600, get_flag());
}

/* On Linux 6.12, an event that joins a running group has no running time until a switch. */
static void await_scheduling(void)
{
	sleep_ms(1);
}

static void ignore(int number)
{
}

TEST(signals_neither_hide_nor_repeat_a_write)
{
	struct statistics all = measure_ticks(on_flag("write", "1"), on_flag("write", "0"));
	struct itimerval often = { { .tv_usec = 97 }, { .tv_usec = 97 } };

	await_scheduling();
	signal(SIGALRM, ignore);
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &often, NULL));
	for (int i = 0; i < 500; i++) {
		set_flag(1);
		set_flag(0);
	}
	EXPECT_EQ(500, event_count(all.fds[EXTPMU_REGION_PASSES]));
	EXPECT_STREQ("500 0 0", rest_of(&all));
	EXPECT_GT(event_read(all.fds[EXTPMU_REGION_MAX]).running_ns, 0);
}

#ifdef __aarch64__

/*
 * An instruction that has a uprobe runs as a copy, somewhere else. QEMU's x86 cannot take a
 * watchpoint's trap and a single step's at once.
 */
TEST(code_and_data_mix_on_adjacent_instructions)
{
	struct statistics to_write = measure_ticks(in_code("exec", store), on_flag("write", "3"));
	struct statistics to_code = measure_ticks(on_data("write", block, "3"),
						  in_code("exec", stored));

	store(&flag, 3);
	store(&flag, 4);
	store(block, 3);
	EXPECT_STREQ("1 0 0 0 0", five_of(&to_write));
	EXPECT_STREQ("3 0 0", rest_of(&to_write));
	EXPECT_STREQ("1 0 0 0 0", five_of(&to_code));
	EXPECT_STREQ("1 0 2", rest_of(&to_code));
}

static void *write_others(void *stop)
{
	while (!__atomic_load_n((bool *)stop, __ATOMIC_RELAXED))
		set_flag(9);
	return NULL;
}

/* The other thread has no watchpoint, and overwrites each value long before the trap ends. */
TEST(the_value_is_that_of_the_store_itself)
{
	struct statistics all;
	pthread_t thread;
	bool stop = false;

	run_on_cpu(1);
	pthread_create(&thread, NULL, write_others, &stop);
	run_on_cpu(0);
	all = measure_ticks(on_flag("write", "1"), on_flag("write", "0"));
	for (int i = 0; i < 50; i++) {
		set_flag(1);
		set_flag(0);
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	EXPECT_EQ(50, event_count(all.fds[EXTPMU_REGION_PASSES]));
}

TEST(an_exclusive_that_does_not_store_is_a_read)
{
	struct statistics all = measure_ticks(on_flag("read", "0"), on_flag("read", "4"));

	EXPECT_FALSE(replace(7, 3));
	tick(1);
	EXPECT_TRUE(replace(0, 4));
	tick(2);
	EXPECT_FALSE(replace(7, 3));
	EXPECT_STREQ("1 3 3 3 3", five_of(&all));
}

TEST(an_exclusive_of_unknown_form_runs_and_withholds_the_figures)
{
	struct statistics all = measure_ticks(on_flag("write", NULL), on_flag("write", NULL));
	int value, failed;

	await_scheduling();
	set_flag(1);
	set_flag(2);
	EXPECT_GT(event_read(all.fds[EXTPMU_REGION_MAX]).running_ns, 0);
	log_mark();
	asm volatile("1: ldxr %w0, %2; b 2f; nop; 2: add %w0, %w0, 1\n"
		     "stxr %w1, %w0, %2; cbnz %w1, 1b"
		     : "=&r" (value), "=&r" (failed), "+Q" (flag));
	EXPECT_EQ(3, get_flag());
	EXPECT_EQ(0, event_read(all.fds[EXTPMU_REGION_MAX]).running_ns);
	EXPECT_TRUE(log_has("an exclusive of an unknown form"));
}

#endif

TEST_HARNESS_MAIN
