// SPDX-License-Identifier: GPL-2.0
/* The CPU that does the reading, and how it changes under open events. */

#include <pthread.h>

#include <kselftest_harness.h>

#include "rig.h"

#define CPUMASK PMU_FOLDER "/" PMU "/cpumask"

FIXTURE(owner) {};

FIXTURE_SETUP(owner)
{
	reset_board();
	rig_start(CORE, 1);
	log_mark();
}

FIXTURE_TEARDOWN(owner)
{
	set_cpu_online(1, true);
	write_file(CPUMASK, "0");
	reset_board();
}

TEST_F(owner, takes_one_online_cpu_as_people_type_it)
{
	static const char * const bad[] = { "3", "64", "-1", "0-1", "0,1", "one", "\n" };

	EXPECT_STREQ("0", pmu_file(PMU, "cpumask"));
	EXPECT_EQ(0, write_file(CPUMASK, "0x1\n"));
	for (int i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(EINVAL, write_file(CPUMASK, bad[i]));
	EXPECT_TRUE(log_has("one online CPU"));
	EXPECT_STREQ("1", pmu_file(PMU, "cpumask"));
}

TEST_F(owner, a_group_that_software_leads_can_grow_after_a_move)
{
	struct perf_event_attr dummy = {
		.size = sizeof(dummy),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
	};
	int leader = event_open(dummy, -1), added;

	ASSERT_GE(event_open(event_attr(PMU, REFILL_NAME), leader), 0);
	ASSERT_EQ(0, write_file(CPUMASK, "1"));
	added = event_open(event_attr(PMU, REFILL_NAME), leader);
	board_inject(CORE, REFILL, 5);
	EXPECT_EQ(5, event_count(added));
}

static __u64 interrupts_in_100_ms(int cpu)
{
	__u64 before = board_tally(cpu, A53_TALLY_INTERRUPTS);

	sleep_ms(100);
	return board_tally(cpu, A53_TALLY_INTERRUPTS) - before;
}

TEST_F(owner, does_the_sampling_by_timer_and_by_overflow)
{
	int pc = event_open(sampling_attr(PMU, "a53_pc", 100000), -1);
	int refills = event_open(sampling_attr(PMU, REFILL_NAME, 10), -1);
	struct ring ring = ring_map(refills);

	run_on_cpu(2);
	event_enable(pc);
	event_enable(refills);
	EXPECT_GT(interrupts_in_100_ms(0), 900);
	EXPECT_LT(interrupts_in_100_ms(1), 100);

	ASSERT_EQ(0, write_file(CPUMASK, "1"));
	EXPECT_LT(interrupts_in_100_ms(0), 100);
	EXPECT_GT(interrupts_in_100_ms(1), 900);
	board_inject(CORE, REFILL, 10);
	sleep_ms(1);
	EXPECT_NE(NULL, ring_next(&ring));
	EXPECT_EQ(0, event_read(refills).lost_samples);
}

static bool stop_injecting;

static void *inject_steadily(void *total)
{
	run_on_cpu(2);
	for (; !__atomic_load_n(&stop_injecting, __ATOMIC_ACQUIRE); ++*(__u64 *)total) {
		board_inject(CORE, REFILL, 1);
		usleep(100);
	}
	return NULL;
}

TEST_F(owner, can_move_or_go_offline_and_nothing_is_missed)
{
	int disabled = event_open(event_attr(PMU, REFILL_NAME), -1);
	int leader = event_open(event_attr(PMU, REFILL_NAME), -1);
	int member = event_open(event_attr(PMU, REFILL_NAME), leader);
	pthread_t injector;
	__u64 total = 0;

	event_enable(leader);
	ASSERT_EQ(0, pthread_create(&injector, NULL, inject_steadily, &total));
	for (int round = 0; round < 3; round++) {
		ASSERT_EQ(0, write_file(CPUMASK, "1"));
		set_cpu_online(1, false);
		EXPECT_STRNE("1", pmu_file(PMU, "cpumask"));
		set_cpu_online(1, true);
	}
	__atomic_store_n(&stop_injecting, true, __ATOMIC_RELEASE);
	pthread_join(injector, NULL);

	EXPECT_GT(total, 100);
	EXPECT_EQ(total, event_count(leader));
	EXPECT_EQ(total, event_count(member));
	EXPECT_EQ(0, event_count(disabled));
	event_enable(disabled);
	board_inject(CORE, REFILL, 7);
	EXPECT_EQ(7, event_count(disabled));
}

TEST_F(owner, can_move_while_events_take_turns)
{
	int fds[9];

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = start_counting(REFILL_NAME);
	for (int move = 1; move <= 6; move++) {
		sleep_ms(move);
		ASSERT_EQ(0, write_file(CPUMASK, move % 2 ? "1" : "0"));
	}
	for (int i = 0; i < 3; i++)
		close(fds[i]);
	sleep_ms(20);

	/* Had a move leaked a counter, one of the six would now miss this. */
	board_inject(CORE, REFILL, 7);
	for (int i = 3; i < ARRAY_SIZE(fds); i++)
		EXPECT_EQ(7, event_count(fds[i]));
}

TEST_HARNESS_MAIN
