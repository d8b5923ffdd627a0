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

static void *move_to(void *cpu)
{
	return (void *)(long)write_file(CPUMASK, cpu);
}

static bool is_enabled(int fd)
{
	__u64 before = event_read(fd).enabled_ns;

	usleep(100);
	return event_read(fd).enabled_ns != before;
}

TEST_F(owner, a_move_undoes_no_ioctl_that_meets_it)
{
	pthread_attr_t on_cpu_1;
	cpu_set_t cpus = {};
	int rounds_met = 0;

	run_on_cpu(2);
	CPU_SET(1, &cpus);
	pthread_attr_init(&on_cpu_1);
	pthread_attr_setaffinity_np(&on_cpu_1, sizeof(cpus), &cpus);
	for (int round = 0; round < 40; round++) {
		int on[4], off[4], untouched = event_open(event_attr(PMU, REFILL_NAME), -1);
		pthread_t mover;
		__u64 start;
		void *error;

		for (int i = 0; i < 4; i++) {
			on[i] = event_open(event_attr(PMU, i % 2 ? REFILL_NAME : "a53_lost_time"),
					   -1);
			off[i] = start_counting(i % 2 ? REFILL_NAME : "a53_lost_time");
		}
		ASSERT_EQ(0, pthread_create(&mover, &on_cpu_1, move_to, round % 2 ? "0" : "1"));
		/* From before the move begins until it is well under way. */
		for (start = now_ns(); now_ns() - start < round * round * 500;)
			spin(500);

		start = now_ns();
		for (int i = 0; i < 4; i++) {
			event_enable(on[i]);
			event_disable(off[i]);
		}
		rounds_met += now_ns() - start > NS_PER_MS;
		pthread_join(mover, &error);
		ASSERT_EQ(NULL, error);

		for (int i = 0; i < 4; i++) {
			ASSERT_TRUE(is_enabled(on[i]));
			ASSERT_FALSE(is_enabled(off[i]));
			close(on[i]);
			close(off[i]);
		}
		ASSERT_FALSE(is_enabled(untouched));
		close(untouched);
	}
	EXPECT_GT(rounds_met, 10);
}

TEST_F(owner, a_move_leaves_a_disabled_software_leader_disabled)
{
	struct perf_event_attr dummy = event_attr(PMU, REFILL_NAME);
	int leader, member;

	dummy.type = PERF_TYPE_SOFTWARE;
	dummy.config = PERF_COUNT_SW_DUMMY;
	leader = event_open(dummy, -1);
	member = event_open(event_attr(PMU, REFILL_NAME), leader);
	ASSERT_EQ(0, write_file(CPUMASK, "1"));
	board_inject(CORE, REFILL, 5);
	event_enable(leader);
	board_inject(CORE, REFILL, 7);
	EXPECT_EQ(7, event_count(member));
}

TEST_F(owner, a_list_of_cpus_cannot_count_the_core_twice)
{
	struct perf_event_attr attr = event_attr(PMU, REFILL_NAME);

	ASSERT_EQ(0, write_file(CPUMASK, "1"));
	for (int first = 0; first < 3; first++) {
		int fd = event_open_on(attr, -1, first, -1);

		ASSERT_GE(fd, 0);
		EXPECT_EQ(-EINVAL, event_open_on(attr, -1, (first + 1) % 3, -1));
		close(fd);
	}
	EXPECT_TRUE(log_has("drop perf's -C"));

	/* A program that follows cpumask has made no list. */
	EXPECT_GE(event_open_on(attr, -1, 1, -1), 0);
	ASSERT_EQ(0, write_file(CPUMASK, "0"));
	EXPECT_GE(event_open_on(attr, -1, 0, -1), 0);
}

TEST_HARNESS_MAIN
