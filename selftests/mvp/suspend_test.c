// SPDX-License-Identifier: GPL-2.0
/* Suspend to RAM, from which the board wakes by itself. */

#include <kselftest_harness.h>

#include "harness.h"

TEST(programs_and_counts_survive_the_loss_of_the_registers)
{
	struct extpmu_mvp_run run = every_event();
	struct device device = open_fresh(1);
	int stalls = enabled_event(&device, LOAD1STALL);
	__u64 before;

	model_set(&device, MVP_CONTROL_SWITCHES, MVP_DISABLE_RESETS);
	run.options = EXTPMU_MVP_INCACHEDIS;
	must_run(&device, run);
	before = event_count(stalls);
	ASSERT_GT(before, 0);

	ASSERT_EQ(0, write_file("/sys/power/mem_sleep", "deep"));
	ASSERT_EQ(0, write_file("/sys/power/state", "mem"));
	EXPECT_EQ(0, reg_read(&device, REG_INSTR0 + 4));

	EXPECT_EQ(0, run_until_signal(&device, &run, 100));
	EXPECT_EQ(2 * before, event_count(stalls));
}

TEST_HARNESS_MAIN
