// SPDX-License-Identifier: GPL-2.0
/* What counts as a pass, and the statistics, with a source that is exact everywhere. */

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <sys/ioctl.h>

#include <kselftest_harness.h>

#include "define.h"

FIXTURE(usual) {
	struct statistics all;
	int id, source;
};

FIXTURE_VARIANT(usual) {
	bool grouped;
};

FIXTURE_VARIANT_ADD(usual, in_the_group) { true };
FIXTURE_VARIANT_ADD(usual, after_the_source) { false };

FIXTURE_SETUP(usual)
{
	self->id = region_define_usual();
	self->source = open_ticks(-1, -1);
	self->all = statistics_open(self->id, variant->grouped ? self->source : -1);
}

FIXTURE_TEARDOWN(usual)
{
}

static void *pass_of(void *ticks)
{
	pass((long)ticks);
	return NULL;
}

TEST_F(usual, one_run_gives_all_statistics)
{
	EXPECT_STREQ("0 0 0 0 0", five_of(&self->all));
	pass(5);
	tick(100);
	pass(9);
	pass(2);
	pass(4);
	EXPECT_STREQ("4 4 2 9 20", five_of(&self->all));
	EXPECT_STREQ("4 0 0", rest_of(&self->all));
}

TEST_F(usual, a_minimum_of_zero_stays)
{
	pass(0);
	pass(3);
	EXPECT_STREQ("2 3 0 3 3", five_of(&self->all));
}

TEST_F(usual, threads_and_children_join_the_statistics)
{
	pthread_t thread;

	pass(5);
	pthread_create(&thread, NULL, pass_of, (void *)9);
	pthread_join(thread, NULL);
	if (!fork()) {
		pass(2);
		if (!fork())
			pass(4);
		wait(NULL);
		_exit(0);
	}
	wait(NULL);
	EXPECT_STREQ("4 4 2 9 20", five_of(&self->all));
}

static void *take_turns(void *ticks)
{
	begin();
	for (long i = 0; i < (long)ticks; i++) {
		tick(1);
		sched_yield();
	}
	finish();
	return NULL;
}

/* Left to itself, perf would hand one thread's running counters to the next. */
TEST_F(usual, threads_that_share_a_cpu_keep_their_own_counts)
{
	pthread_t threads[3];

	run_on_cpu(0);
	for (long i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, take_turns, (void *)(40 + 10 * i));
	take_turns((void *)70);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	pass(45);
	EXPECT_STREQ("5 45 40 70 265", five_of(&self->all));
}

TEST_F(usual, a_pass_survives_sleep_and_migration)
{
	run_on_cpu(0);
	begin();
	tick(2);
	sleep_ms(20);
	run_on_cpu(1);
	tick(3);
	finish();
	EXPECT_STREQ("1 5 5 5 5", five_of(&self->all));
}

TEST_F(usual, a_second_start_restarts)
{
	begin();
	tick(50);
	pass(3);
	EXPECT_STREQ("1 3 3 3 3", five_of(&self->all));
	EXPECT_STREQ("2 0 0", rest_of(&self->all));
}

TEST_F(usual, an_end_without_a_start_is_a_stray)
{
	finish();
	pass(3);
	tick(7);
	finish();
	EXPECT_STREQ("1 3 3 3 3", five_of(&self->all));
	EXPECT_STREQ("1 0 2", rest_of(&self->all));
}

TEST_F(usual, exit_in_mid_pass_leaves_it_out)
{
	if (!fork()) {
		pass(3);
		begin();
		tick(50);
		_exit(0);
	}
	wait(NULL);
	EXPECT_STREQ("1 3 3 3 3", five_of(&self->all));
	EXPECT_STREQ("2 0 0", rest_of(&self->all));
}

TEST_F(usual, fork_in_mid_pass_leaves_it_to_the_parent)
{
	begin();
	tick(1);
	if (!fork()) {
		tick(50);
		finish();
		_exit(0);
	}
	wait(NULL);
	finish();
	EXPECT_STREQ("1 1 1 1 1", five_of(&self->all));
	EXPECT_STREQ("1 0 1", rest_of(&self->all));
}

TEST_F(usual, exec_in_mid_pass_leaves_it_out)
{
	if (!fork()) {
		begin();
		execl("/proc/self/exe", "rules_test", "--finish", NULL);
		_exit(1);
	}
	wait(NULL);
	EXPECT_STREQ("0 0 0 0 0", five_of(&self->all));
	EXPECT_STREQ("1 0 1", rest_of(&self->all));
}

TEST_F(usual, a_pass_with_a_gap_in_the_source_is_dropped_and_reported)
{
	log_mark();
	begin();
	event_disable(self->source);
	tick(5);
	event_enable(self->source);
	finish();

	begin();
	event_disable(self->source);
	finish();
	event_enable(self->source);

	pass(3);
	EXPECT_STREQ("1 3 3 3 3", five_of(&self->all));
	EXPECT_STREQ("3 2 0", rest_of(&self->all));
	statistics_close(&self->all);
	EXPECT_TRUE(log_has("dropped 2 passes"));
}

TEST_F(usual, closing_the_source_keeps_the_statistics)
{
	pass(3);
	close(self->source);
	pass(9);
	EXPECT_STREQ("1 3 3 3 3", five_of(&self->all));
	EXPECT_STREQ("2 1 0", rest_of(&self->all));
}

TEST_F(usual, the_enabled_flag_pauses_open_events)
{
	pass(3);
	ASSERT_EQ(0, write_file(region_file("enabled"), "0\n"));
	pass(9);
	begin();
	ASSERT_EQ(0, write_file(region_file("enabled"), "1\n"));
	finish();
	pass(4);
	EXPECT_STREQ("2 4 3 4 7", five_of(&self->all));
	EXPECT_STREQ("2 0 0", rest_of(&self->all));
}

TEST_F(usual, reset_starts_afresh)
{
	pass(1);
	pass(9);
	for (int mode = 0; mode < MODES; mode++)
		ASSERT_EQ(0, ioctl(self->all.fds[mode], PERF_EVENT_IOC_RESET, 0));
	pass(4);
	EXPECT_STREQ("1 4 4 4 4", five_of(&self->all));
}

TEST_F(usual, random_triggers_agree_with_a_model)
{
	unsigned int passes = 0, new = 0, min = 0, max = 0, total = 0, starts = 0, strays = 0;
	int since_start = -1;
	char wanted[64];

	srand(5);
	for (int step = 0; step < 600; step++) {
		int ticks = 1 + rand() % 9;

		tick(ticks);
		since_start += since_start < 0 ? 0 : ticks;
		if (rand() % 2) {
			begin();
			since_start = 0;
			starts++;
			continue;
		}
		finish();
		strays += since_start < 0;
		if (since_start >= 0) {
			new = since_start;
			min = !passes++ || new < min ? new : min;
			max = new > max ? new : max;
			total += new;
		}
		since_start = -1;
	}
	sprintf(wanted, "%u %u %u %u %u", passes, new, min, max, total);
	EXPECT_STREQ(wanted, five_of(&self->all));
	sprintf(wanted, "%u 0 %u", starts, strays);
	EXPECT_STREQ(wanted, rest_of(&self->all));
}

TEST(one_address_for_both_measures_periods)
{
	struct statistics all = measure_ticks(in_code("exec", begin), in_code("exec", begin));

	pass(5);
	pass(2);
	pass(9);
	EXPECT_STREQ("2 2 2 5 7", five_of(&all));
	EXPECT_STREQ("3 0 1", rest_of(&all));
}

TEST(a_recursive_function_is_one_pass)
{
	struct statistics all = measure_ticks(in_code("exec", recurse), in_code("return", recurse));

	recurse(4, NULL);
	/* Deeper than the kernel follows returns. */
	recurse(70, NULL);
	EXPECT_STREQ("2 140 8 140 148", five_of(&all));
	EXPECT_STREQ("2 0 0", rest_of(&all));
}

TEST(recursion_between_other_triggers_gives_the_innermost_pass)
{
	struct statistics all = measure_ticks(in_code("exec", recurse), in_code("exec", finish));

	recurse(4, finish);
	EXPECT_STREQ("1 1 1 1 1", five_of(&all));
	EXPECT_STREQ("4 0 0", rest_of(&all));
}

static jmp_buf escape;

static void jump_out(void)
{
	longjmp(escape, 1);
}

TEST(a_function_left_by_longjmp_is_measured_again)
{
	struct statistics all = measure_ticks(in_code("exec", recurse), in_code("return", recurse));

	if (!setjmp(escape))
		recurse(3, jump_out);
	recurse(2, NULL);
	EXPECT_STREQ("1 4 4 4 4", five_of(&all));
	EXPECT_STREQ("2 0 0", rest_of(&all));
}

TEST(two_regions_and_two_sources_stay_apart)
{
	struct statistics inner = measure_ticks(in_code("exec", begin), in_code("exec", finish));
	int id = region_define(in_code("exec", finish), in_code("exec", begin));
	struct statistics between = statistics_open(id, -1), none;

	open_on_self(source_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS), -1);
	none = statistics_open(id, -1);
	pass(2);
	tick(7);
	pass(3);
	EXPECT_STREQ("2 3 2 3 5", five_of(&inner));
	EXPECT_STREQ("1 7 7 7 7", five_of(&between));
	EXPECT_STREQ("1 0 0 0 0", five_of(&none));
}

TEST(statistics_of_a_clock_come_from_one_reading)
{
	int id = region_define_usual();
	struct statistics all;
	char wanted[128];
	__u64 ns;

	open_on_self(source_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK), -1);
	all = statistics_open(id, -1);
	pass(10);
	ns = event_count(all.fds[EXTPMU_REGION_TOTAL]);
	EXPECT_GT(ns, 0);
	sprintf(wanted, "1 %llu %llu %llu %llu", ns, ns, ns, ns);
	EXPECT_STREQ(wanted, five_of(&all));
}

TEST(plus_and_minus_combine_a_group)
{
	struct perf_event_attr sum = region_attr(region_define_usual(), EXTPMU_REGION_MAX);
	struct perf_event_attr difference = sum;
	int leader = open_ticks(-1, -1), fds[2];

	for (int i = 0; i < 3; i++)
		open_ticks(-1, leader);
	attr_add_terms(&sum, "region", "plus=5");
	attr_add_terms(&difference, "region", "plus=6,minus=1");
	fds[0] = open_on_self(sum, -1);
	fds[1] = open_on_self(difference, -1);
	pass(5);
	EXPECT_EQ(15, event_count(fds[0]));
	EXPECT_EQ(10, event_count(fds[1]));
}

TEST(each_pass_is_a_sample_on_the_cpu_where_it_ends)
{
	struct perf_event_attr attr = region_attr(region_define_usual(), EXTPMU_REGION_TOTAL);
	const struct sample *sample;
	struct ring rings[2];
	__u64 before;

	attr.sample_period = 1;
	attr.sample_type = SAMPLE_TYPE;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	for (int cpu = 0; cpu < 2; cpu++)
		open_ticks(cpu, -1);
	for (int cpu = 0; cpu < 2; cpu++)
		rings[cpu] = ring_map(event_open_on(attr, 0, cpu, -1));

	run_on_cpu(0);
	pass(4);
	begin();
	tick(2);
	run_on_cpu(1);
	tick(5);
	before = now_ns();
	finish();

	ASSERT_NE(NULL, sample = ring_next(&rings[0]));
	EXPECT_EQ(4, sample->period);
	EXPECT_EQ(NULL, ring_next(&rings[0]));
	ASSERT_NE(NULL, sample = ring_next(&rings[1]));
	EXPECT_EQ(7, sample->period);
	EXPECT_EQ(gettid(), sample->tid);
	EXPECT_EQ((__u64)finish, sample->ip);
	EXPECT_GE(sample->time, before);
	EXPECT_LE(sample->time, now_ns());
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "--finish")) {
		finish();
		return 0;
	}
	return test_harness_run(argc, argv);
}
