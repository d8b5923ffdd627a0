// SPDX-License-Identifier: GPL-2.0
/* A firmware core that is not running when perf starts, or that restarts. */

#include <kselftest_harness.h>

#include "rig.h"

#define SETTLE_MS 12

#define CORENPDRQ	0x1
#define COREPURQ	0x8

FIXTURE(core) {};

FIXTURE_VARIANT(core) {
	enum a53_command stop;
	const char *status;
	__u64 switches;
};

FIXTURE_VARIANT_ADD(core, reset) { A53_HOLD_RESET, "reset" };
FIXTURE_VARIANT_ADD(core, reset_that_aborts) { A53_HOLD_RESET, "reset", A53_ABORTS_IN_RESET };
FIXTURE_VARIANT_ADD(core, power_down_emulated) { A53_POWER_OFF, "off", A53_HONOUR_POWER_REQUESTS };
FIXTURE_VARIANT_ADD(core, power_down_for_real) { A53_POWER_OFF, "off" };
FIXTURE_VARIANT_ADD(core, with_junk) { A53_POWER_OFF, "off", A53_UNKNOWN_IS_JUNK };

FIXTURE_SETUP(core)
{
	/* On the owner, so that no command lands between a check and an access. */
	run_on_cpu(0);
	reset_board();
	board_switch(CORE, variant->switches, true);
	rig_start(CORE, 1);
	outwait_log_limit();
}

FIXTURE_TEARDOWN(core)
{
	reset_board();
}

TEST_F(core, that_is_down_is_waited_for)
{
	int instructions, lost, pc;
	struct ring ring;
	__u64 before;

	board_command(CORE, variant->stop);
	EXPECT_STREQ(variant->status, pmu_file(PMU, "status"));
	instructions = start_counting("a53_inst_retired");
	lost = start_counting("a53_lost_time");
	pc = event_open(sampling_attr(PMU, "a53_pc", 1000000), -1);
	ring = ring_map(pc);
	event_enable(pc);

	sleep_ms(100);
	EXPECT_EQ(A53_STOPPED, board_control_read(CORE, A53_CONTROL_STATE));
	EXPECT_EQ(0, event_count(instructions));
	EXPECT_EQ(0, event_count(lost));
	EXPECT_EQ(NULL, ring_next(&ring));
	EXPECT_TRUE(log_has("waiting for it"));

	rig_restart(CORE);
	sleep_ms(SETTLE_MS);
	before = event_count(instructions);
	rig_call(CORE, RIG_LOOP, 1000);
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(1000), event_count(instructions) - before);
	EXPECT_NE(NULL, ring_next(&ring));
	EXPECT_LE(event_count(lost), NS_PER_MS);
}

TEST_F(core, that_restarts_keeps_its_totals)
{
	int refills = start_counting(REFILL_NAME), lost = start_counting("a53_lost_time");
	__u64 lost_before = 0, lost_now;
	char message[64];

	for (int restart = 1; restart <= 8; restart++) {
		board_inject(CORE, REFILL, 1000);
		sleep_ms(SETTLE_MS + restart);
		log_mark();
		board_command(CORE, variant->stop);
		/* Too briefly for a poll to see, or for many. */
		sleep_ms(restart % 2 * 50);
		rig_restart(CORE);
		sleep_ms(SETTLE_MS);

		lost_now = event_count(lost);
		EXPECT_GT(lost_now, lost_before);
		EXPECT_LE(lost_now - lost_before, 6 * NS_PER_MS);
		snprintf(message, sizeof(message), "restarted; up to %llu ns",
			 lost_now - lost_before);
		EXPECT_TRUE(log_has(message));
		lost_before = lost_now;
		EXPECT_EQ(1000 * restart, event_count(refills));
	}
}

TEST_F(core, that_restarts_just_before_a_read_gives_no_wild_count)
{
	int refills = start_counting(REFILL_NAME), lost = start_counting("a53_lost_time");

	board_inject(CORE, REFILL, 1000);
	EXPECT_EQ(1000, event_count(refills));
	board_command(CORE, variant->stop);
	EXPECT_GT(event_count(lost), 0);
	rig_restart(CORE);
	EXPECT_EQ(1000, event_count(refills));
}

TEST_F(core, that_restarts_has_its_power_held_until_the_close)
{
	int refills = start_counting(REFILL_NAME);

	EXPECT_EQ(COREPURQ | CORENPDRQ, board_read32(DEBUG_FRAME(CORE) + EDPRCR));
	board_command(CORE, variant->stop);
	sleep_ms(SETTLE_MS);
	rig_restart(CORE);
	sleep_ms(SETTLE_MS);
	EXPECT_EQ(COREPURQ | CORENPDRQ, board_read32(DEBUG_FRAME(CORE) + EDPRCR));
	close(refills);
	EXPECT_EQ(0, board_read32(DEBUG_FRAME(CORE) + EDPRCR));
}

TEST(the_os_lock_of_a_fresh_core_is_cleared)
{
	int instructions;

	reset_board();
	rig_start(CORE, 1);
	ASSERT_TRUE(read_aborts(PMU_FRAME(CORE) + PMCR));
	log_mark();
	instructions = start_counting("a53_inst_retired");
	rig_call(CORE, RIG_LOOP, 1000);
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(1000), event_count(instructions));
	EXPECT_FALSE(log_has("a53"));
}

TEST(a_restart_is_noticed_though_a_debugger_consumed_the_sticky_bits)
{
	int refills, lost;

	run_on_cpu(0);
	reset_board();
	rig_start(CORE, 1);
	refills = start_counting(REFILL_NAME);
	lost = start_counting("a53_lost_time");
	board_inject(CORE, REFILL, 1000);
	EXPECT_EQ(1000, event_count(refills));

	rig_restart(CORE);
	board_read32(DEBUG_FRAME(CORE) + EDPRSR);
	EXPECT_EQ(1000, event_count(refills));
	board_inject(CORE, REFILL, 1);
	EXPECT_EQ(1001, event_count(refills));
	EXPECT_GT(event_count(lost), 0);
}

TEST_HARNESS_MAIN
