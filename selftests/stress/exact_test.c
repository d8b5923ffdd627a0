// SPDX-License-Identifier: GPL-2.0
/* After the stress, known counts on the arm64 board are still exact. */

#include <kselftest_harness.h>

#include "../a53/linux.h"
#include "../mvp/harness.h"
#include "../region/define.h"

TEST(a53_counts_firmware)
{
	int fd;

	reset_board();
	rig_start(CORE, 1);
	fd = start_counting(REFILL_NAME);
	board_inject(CORE, REFILL, 12345);
	EXPECT_EQ(12345, event_count(fd));
}

TEST(a53_counts_a_linux_core)
{
	int fd = event_open(user_loads_attr(OUR_PMU), -1);

	run_on_cpu(0);
	event_enable(fd);
	EXPECT_EQ(1000, count_user_loads(fd, OUR_CORE, 1000));
}

TEST(mvp_counts_a_program)
{
	struct device device = open_fresh(0);
	int fd = enabled_event(&device, NOOPS);

	must_run(&device, noops(7, 11, 13));
	EXPECT_EQ(1001, event_count(fd));
}

TEST(region_counts_passes)
{
	struct statistics all = measure_ticks(in_code("exec", begin), in_code("exec", finish));

	pass(3);
	pass(9);
	pass(5);
	EXPECT_STREQ("3 5 3 9 17", five_of(&all));
}

TEST_HARNESS_MAIN
