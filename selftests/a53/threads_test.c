// SPDX-License-Identifier: GPL-2.0
/* Without -icount each core has a thread, and really runs while it is read. */

#include <kselftest_harness.h>

#include "rig.h"

#define TIMEOUT_S 400

FIXTURE(threads) {};

FIXTURE_SETUP(threads)
{
	reset_board();
}

FIXTURE_TEARDOWN(threads)
{
	reset_board();
}

TEST_F_TIMEOUT(threads, real_instructions_wrap_a_counter_while_it_is_read, TIMEOUT_S)
{
	const __u64 turns = (1ULL << 32) / 15 + 1;
	int instructions, loads;
	__u64 last = 0, count;

	rig_start(CORE, 1);
	instructions = start_counting("a53_inst_retired");
	loads = start_counting("a53_ld_retired");
	board_write64(RIG_ARGUMENT, turns);
	board_write64(RIG_ROUTINE, RIG_LOOP);
	board_send_sgi(CORE);
	while (board_read64(RIG_ROUTINE) ||
	       board_control_read(CORE, A53_CONTROL_STATE) == A53_AWAKE) {
		count = event_count(instructions);
		ASSERT_GE(count, last);
		last = count;
		sleep_ms(20);
	}
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(turns), event_count(instructions));
	EXPECT_EQ(RIG_LOOP_LOADS(turns), event_count(loads));
}

TEST_F_TIMEOUT(threads, restarts_race_with_every_kind_of_event, TIMEOUT_S)
{
	__u64 errors = board_tally(CORE, A53_TALLY_ERRORS);
	int pc, loads, instructions;
	struct ring ring;

	run_on_cpu(1);
	/* Where they are ignored, no driver can survive a power-down in mid-burst. */
	board_switch(CORE, A53_HONOUR_POWER_REQUESTS, true);
	board_start_firmware(CORE, "phases.elf", 1);
	instructions = start_counting("a53_inst_retired");
	start_counting("a53_busy_time");
	loads = event_open(sampling_attr(PMU, "a53_ld_retired", 200000), -1);
	pc = event_open(sampling_attr(PMU, "a53_pc", 200000), -1);
	ring = ring_map(pc);
	event_enable(loads);
	event_enable(pc);

	for (int i = 0; i < 100; i++) {
		board_command(CORE, i % 2 ? A53_POWER_OFF : A53_HOLD_RESET);
		board_command(CORE, A53_START);
		sleep_ms(i % 7);
	}
	EXPECT_NE(NULL, ring_next(&ring));
	EXPECT_GT(event_count(instructions), 0);
	EXPECT_LE(event_count(instructions), board_event_total(CORE, 0x08));
	EXPECT_EQ(errors, board_tally(CORE, A53_TALLY_ERRORS));
}

TEST_F_TIMEOUT(threads, a_tiny_period_cannot_lock_up_a_slow_owner, TIMEOUT_S)
{
	int counter, pc;

	run_on_cpu(0);
	board_start_firmware(CORE, "phases.elf", 1);
	counter = event_open(sampling_attr(PMU, "a53_inst_retired", 1), -1);
	pc = event_open(sampling_attr(PMU, "a53_pc", 10000), -1);
	event_enable(counter);
	event_enable(pc);
	for (int i = 0; i < 20; i++)
		sleep_ms(10);
	EXPECT_GT(event_read(counter).lost_samples, 0);
}

TEST_HARNESS_MAIN
