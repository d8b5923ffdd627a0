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
	EXPECT_EQ(TO_SPIN_END(250000), event_count(all.fds[EXTPMU_REGION_MIN]));
	EXPECT_EQ(TO_SPIN_END(250000), event_count(all.fds[EXTPMU_REGION_MAX]));
}

TEST_HARNESS_MAIN
