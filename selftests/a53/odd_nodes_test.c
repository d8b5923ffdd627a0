// SPDX-License-Identifier: GPL-2.0
/* On the board of odd-nodes.dts. */

#include <kselftest_harness.h>

#include "rig.h"

TEST(a_disabled_node_is_never_touched)
{
	EXPECT_EQ(NULL, pmu_file("a53_pmu_2", "type"));
	EXPECT_EQ(0, board_tally(2, A53_TALLY_ACCESSES));
}

TEST(a_wrong_node_is_rejected_with_its_cause)
{
	EXPECT_EQ(NULL, pmu_file("a53_pmu_0", "type"));
	EXPECT_EQ(0, system("dmesg | grep -q 'no Cortex-A53 PMU frame at that address'"));
	EXPECT_EQ(NULL, pmu_file("a53_pmu_1", "type"));
	EXPECT_EQ(0, system("dmesg | grep -q 'frames belong to different cores'"));
}

TEST(without_an_interrupt_counters_cannot_sample)
{
	rig_start(CORE, 1);
	log_mark();
	EXPECT_EQ(-EOPNOTSUPP, event_open(sampling_attr(PMU, "a53_ld_retired", 10000), -1));
	EXPECT_TRUE(log_has("needs its overflow interrupt"));
	EXPECT_STREQ("0", pmu_file(PMU, "caps/overflow_interrupt"));
	EXPECT_EQ(10, take_profile(sampling_attr(PMU, "a53_pc", 10000), 10)->samples);
}

TEST(without_an_interrupt_totals_are_exact_across_wraps)
{
	rig_start(CORE, 1);
	EXPECT_EQ(WRAPPING_TOTAL, count_through_wraps(REFILL_NAME, REFILL));
}

TEST_HARNESS_MAIN
