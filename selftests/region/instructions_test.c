// SPDX-License-Identifier: GPL-2.0
/* A hardware source: the A53 model's exact count of instructions. */

#include <kselftest_harness.h>

#include "define.h"

/* What Documentation/region.rst states: the triggers add no user instruction. */
#define TO_SPIN_END(turns)	(1 + 2 * (turns))
#define TO_RETURN(turns)	(TO_SPIN_END(turns) + 2)

static int open_instructions(void)
{
	struct perf_event_attr attr = source_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);

	attr.exclude_kernel = 1;
	run_on_cpu(0);
	return open_on_self(attr, -1);
}

TEST(every_pass_has_its_exact_length)
{
	int id = region_define(in_code("exec", spin), in_code("exec", spin_end));
	struct statistics all = statistics_open(id, open_instructions());

	srand(5);
	for (int i = 1; i <= 50; i++) {
		/* Long enough for timer interrupts to fall inside. */
		unsigned long turns = 1 + rand() % (i % 10 ? 1000 : 10000000);

		run_on_cpu(i % 2);
		spin(turns);
		ASSERT_EQ(TO_SPIN_END(turns), event_count(all.fds[EXTPMU_REGION_NEW]));
	}
	EXPECT_EQ(50, event_count(all.fds[EXTPMU_REGION_PASSES]));
}

/* The children are preempted in mid-pass, by each other. */
TEST(so_has_a_function_in_children_that_share_a_cpu)
{
	int id = region_define(in_code("exec", spin), in_code("return", spin));
	struct statistics all;

	open_instructions();
	all = statistics_open(id, -1);
	for (int i = 1; i <= 3; i++) {
		if (!fork()) {
			spin(i * 10000000);
			_exit(0);
		}
	}
	while (wait(NULL) > 0)
		;
	EXPECT_EQ(TO_RETURN(10000000), event_count(all.fds[EXTPMU_REGION_MIN]));
	EXPECT_EQ(TO_RETURN(30000000), event_count(all.fds[EXTPMU_REGION_MAX]));
	EXPECT_STREQ("3 0 0", rest_of(&all));
}

/* The first child's call has its return address probed, while the others are being forked. */
TEST(a_child_that_is_half_made_gets_a_new_probe_too)
{
	for (int round = 0; round < 6; round++) {
		int id = region_define(in_code("exec", spin), in_code("return", spin));
		int source = open_instructions();
		int passes = open_on_self(region_attr(id, EXTPMU_REGION_PASSES), -1);

		for (int i = 0; i < 8; i++) {
			if (!fork()) {
				spin(1);
				_exit(0);
			}
		}
		while (wait(NULL) > 0)
			;
		EXPECT_EQ(8, event_count(passes));
		close(passes);
		close(source);
	}
}

/* Between the two stores lie a call of spin() and the set-up of the second. */
static void __attribute__((noipa)) spin_between_stores(unsigned long turns)
{
	store(&flag, 1);
	spin(turns);
	store(&flag, 0);
}

TEST(passes_between_data_triggers_differ_as_their_code_does)
{
	int id = region_define(on_flag("write", "1"), on_flag("write", "0"));
	struct statistics all = statistics_open(id, open_instructions());
	__u64 shortest;

	spin_between_stores(1);
	shortest = event_count(all.fds[EXTPMU_REGION_NEW]);
	srand(5);
	for (int i = 1; i <= 50; i++) {
		unsigned long turns = 1 + rand() % (i % 10 ? 1000 : 3000000);

		run_on_cpu(i % 2);
		spin_between_stores(turns);
		ASSERT_EQ(shortest + 2 * (turns - 1), event_count(all.fds[EXTPMU_REGION_NEW]));
	}
}

#ifdef __aarch64__
TEST(a_pass_has_the_access_at_its_end_and_not_that_at_its_start)
{
	int id = region_define(on_flag("write", NULL), on_flag("read", NULL));
	struct statistics all = statistics_open(id, open_instructions());
	int value;

	asm volatile("str wzr, %1; nop; nop; ldr %w0, %1" : "=r" (value), "+Q" (flag));
	EXPECT_STREQ("1 3 3 3 3", five_of(&all));
}
#endif

TEST(multiplexing_drops_passes_and_spoils_none)
{
	int id = region_define(in_code("exec", spin), in_code("exec", spin_end));
	struct statistics all = statistics_open(id, open_instructions());
	__u64 passes, dropped;

	for (int i = 0; i < 8; i++)
		ASSERT_GE(open_instructions(), 0);
	for (int i = 0; i < 200; i++)
		spin(250000);

	passes = event_count(all.fds[EXTPMU_REGION_PASSES]);
	dropped = event_count(all.fds[EXTPMU_REGION_DROPPED]);
	EXPECT_GT(passes, 0);
	EXPECT_GT(dropped, 0);
	EXPECT_EQ(200, passes + dropped);
	EXPECT_EQ(0, event_read(all.fds[EXTPMU_REGION_MAX]).running_ns);
	EXPECT_EQ(0, event_read(all.fds[EXTPMU_REGION_TOTAL]).running_ns);
	EXPECT_GT(event_read(all.fds[EXTPMU_REGION_DROPPED]).running_ns, 0);
	EXPECT_EQ(TO_SPIN_END(250000), event_count(all.fds[EXTPMU_REGION_MIN]));
	EXPECT_EQ(TO_SPIN_END(250000), event_count(all.fds[EXTPMU_REGION_MAX]));
}

/* perf.sh tries the real perf stat. This also runs on kernels that are too slow for that. */
TEST(a_source_that_is_opened_as_by_perf_stat_keeps_its_counter)
{
	struct perf_event_attr source = source_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
	int id = region_define(in_code("exec", spin), in_code("exec", spin_end));
	struct perf_event_attr attr = region_attr(id, EXTPMU_REGION_MAX);
	int leader, maximum;

	source.exclude_kernel = 1;
	source.disabled = 1;
	attr.sample_type = PERF_SAMPLE_IDENTIFIER;
	leader = open_on_self(source, -1);
	maximum = open_on_self(attr, -1);
	event_enable(leader);
	for (int i = 0; i < 8; i++)
		ASSERT_GE(open_instructions(), 0);

	spin(10000000);
	sleep_ms(1);
	EXPECT_EQ(TO_SPIN_END(10000000), event_count(maximum));
	EXPECT_EQ(1, event_read(maximum).enabled_ns);
	EXPECT_EQ(1, event_read(maximum).running_ns);
}

TEST_HARNESS_MAIN
