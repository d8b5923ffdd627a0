// SPDX-License-Identifier: GPL-2.0
/* Exact totals over a million short programs. */

#include <kselftest_harness.h>

#include "harness.h"

#define PROGRAMS 1000000

TEST(a_million_short_programs_count_exactly)
{
	struct device device = open_fresh(0);
	int cycles = enabled_event(&device, RUN), instructions = enabled_event(&device, CMD);
	struct extpmu_mvp_run run = noops(1, 1, 1);
	__u64 implied = 0;

	/* Runs of equal programs, which leave equal registers, and then a change. */
	for (int i = 0; i < PROGRAMS; i++) {
		unsigned int length = 1 + i / 100 % 7;

		run.program.loops[0].cfg = TIMES(length);
		ASSERT_EQ(0, device_run(&device, &run));
		implied += length;
	}
	EXPECT_EQ(PROGRAMS, model_tally(&device, MVP_TALLY_PROGRAMS));
	EXPECT_EQ(implied, event_count(instructions));
	EXPECT_EQ(model_total(&device, RUN), event_count(cycles));
	EXPECT_GT(event_count(cycles), COUNTER_RANGE);
}

TEST_HARNESS_MAIN
