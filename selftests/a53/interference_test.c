// SPDX-License-Identifier: GPL-2.0
/*
 * What other software can do to a watched core. Each case ends with the right
 * count, or with lost time and a message, and never with a bus error.
 */

#include <kselftest_harness.h>

#include "rig.h"

static void os_lock(bool on)
{
	rig_call(CORE, RIG_WRITE_OSLAR, on);
}

static void double_lock(bool on)
{
	rig_call(CORE, RIG_WRITE_OSDLR, on);
}

static void close_pmu(bool on)
{
	board_switch(CORE, A53_MONITOR_SETS_EPMAD, on);
}

static void close_pmu_by_niden(bool on)
{
	board_switch(CORE, A53_EPMAD_BY_NIDEN, true);
	set_debug(on ? 0 : A53_AUTH_NON_SECURE);
}

static void lock_pmu_frame(bool on)
{
	board_write32(PMU_FRAME(CORE) + LAR, 0);
}

static void lock_debug_frame(bool on)
{
	board_write32(DEBUG_FRAME(CORE) + LAR, 0);
}

static void reset_debug_logic(bool on)
{
	board_command(CORE, A53_DEBUG_RESET);
}

static void stop_counters(bool on)
{
	if (on)
		rig_call(CORE, RIG_WRITE_PMCR, 0);
}

static void clear_counters(bool on)
{
	if (on)
		rig_call(CORE, RIG_WRITE_PMCR, 0x23);
}

static void change_event(bool on)
{
	if (on)
		rig_call(CORE, RIG_WRITE_PMEVTYPER0, INST_RETIRED);
}

FIXTURE(other_software) {
	__u64 errors;
};

FIXTURE_VARIANT(other_software) {
	void (*act)(bool on);
	/* What is logged during a run, or NULL if nothing may be lost. */
	const char *message;
	bool aborts_unguarded;
	/* Why an open is refused afterwards, or NULL if it is not. */
	const char *refusal;
};

FIXTURE_VARIANT_ADD(other_software, sets_the_os_lock) { os_lock, NULL, true };
FIXTURE_VARIANT_ADD(other_software, sets_the_double_lock) { double_lock, NULL, true, "OSDLR" };
FIXTURE_VARIANT_ADD(other_software, sets_epmad) { close_pmu, "MDCR_EL3.EPMAD", true, "EPMAD" };
FIXTURE_VARIANT_ADD(other_software, disables_debug) { close_pmu_by_niden, "DBGEN", true, "DBGEN" };
FIXTURE_VARIANT_ADD(other_software, locks_the_pmu_frame) { lock_pmu_frame };
FIXTURE_VARIANT_ADD(other_software, locks_the_debug_frame) { lock_debug_frame };
FIXTURE_VARIANT_ADD(other_software, resets_the_debug_logic) { reset_debug_logic };
FIXTURE_VARIANT_ADD(other_software, stops_the_counters) { stop_counters, "changed the counters" };
FIXTURE_VARIANT_ADD(other_software, clears_the_counters) { clear_counters, "changed the counters" };
FIXTURE_VARIANT_ADD(other_software, changes_an_event) { change_event, "changed the counters" };

FIXTURE_SETUP(other_software)
{
	run_on_cpu(0);
	reset_board();
	board_switch(CORE, A53_UNKNOWN_IS_JUNK, true);
	set_debug(A53_AUTH_NON_SECURE);
	rig_start(CORE, 1);
	outwait_log_limit();
	self->errors = board_tally(CORE, A53_TALLY_ERRORS);
}

FIXTURE_TEARDOWN(other_software)
{
	EXPECT_EQ(self->errors, board_tally(CORE, A53_TALLY_ERRORS));
	reset_board();
}

TEST_F(other_software, before_a_run)
{
	int refills;

	/* Or every case would abort. The other test leaves it set, as a cold start does. */
	os_lock(false);
	variant->act(true);
	EXPECT_EQ(variant->aborts_unguarded, read_aborts(PMU_FRAME(CORE) + PMCR));
	self->errors += variant->aborts_unguarded;

	refills = event_open(event_attr(PMU, REFILL_NAME), -1);
	if (variant->refusal) {
		EXPECT_EQ(-EOPNOTSUPP, refills);
		EXPECT_TRUE(log_has(variant->refusal));
		return;
	}
	event_enable(refills);
	board_inject(CORE, REFILL, 7);
	EXPECT_EQ(7, event_count(refills));
	EXPECT_EQ(5, take_profile(sampling_attr(PMU, "a53_pc", 100000), 5)->samples);
	EXPECT_FALSE(log_has("a53"));
}

TEST_F(other_software, during_a_run)
{
	int refills = start_counting(REFILL_NAME), lost = start_counting("a53_lost_time"), late;

	board_inject(CORE, REFILL, 1);
	sleep_ms(12);
	variant->act(true);
	board_inject(CORE, REFILL, 20);
	sleep_ms(30);
	/* Starting a counter needs writes, which a lock would drop. */
	late = event_open(event_attr(PMU, REFILL_NAME), -1);
	event_enable(late);
	variant->act(false);
	sleep_ms(12);
	board_inject(CORE, REFILL, 300);

	EXPECT_EQ(300, event_count(late));
	if (variant->message) {
		EXPECT_EQ(301, event_count(refills));
		EXPECT_GT(event_count(lost), variant->refusal ? 30 * NS_PER_MS : 0);
		EXPECT_TRUE(log_has(variant->message));
	} else {
		EXPECT_EQ(321, event_count(refills));
		EXPECT_EQ(0, event_count(lost));
	}
}

TEST(the_reserved_bits_of_pmcr_are_no_interference)
{
	int instructions, lost;

	run_on_cpu(0);
	reset_board();
	board_switch(CORE, A53_PMCR_SHOWS_IDENTITY, true);
	rig_start(CORE, 1);
	outwait_log_limit();
	instructions = start_counting("a53_inst_retired");
	lost = start_counting("a53_lost_time");
	rig_call(CORE, RIG_LOOP, 1000);
	sleep_ms(12);
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(1000), event_count(instructions));
	EXPECT_EQ(0, event_count(lost));
	EXPECT_FALSE(log_has("a53"));
	reset_board();
}

/* Before main(), AMD's BSP sets PMCR.E, C and D: count, from zero, every 64th cycle. */
static void start_as_the_bsp_does(void)
{
	rig_call(CORE, RIG_WRITE_PMCR, rig_call(CORE, RIG_READ_PMCR, 0) | 0xd);
}

TEST(a_bsp_that_started_before_a_run_costs_nothing)
{
	int cycles, lost;

	run_on_cpu(0);
	reset_board();
	rig_start(CORE, 3);
	start_as_the_bsp_does();
	outwait_log_limit();
	cycles = start_counting("a53_cpu_cycles");
	lost = start_counting("a53_lost_time");
	rig_call(CORE, RIG_LOOP, 1000);
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(1000), event_count(cycles));
	EXPECT_EQ(0, event_count(lost));
	EXPECT_FALSE(log_has("a53"));
}

TEST(a_bsp_that_starts_during_a_run_costs_one_poll)
{
	__u64 cycles_before, lost_before;
	int cycles, lost;

	run_on_cpu(0);
	reset_board();
	outwait_log_limit();
	cycles = start_counting("a53_cpu_cycles");
	lost = start_counting("a53_lost_time");
	rig_start(CORE, 3);
	sleep_ms(12);
	lost_before = event_count(lost);
	start_as_the_bsp_does();
	sleep_ms(12);
	EXPECT_TRUE(log_has("changed the counters"));

	cycles_before = event_count(cycles);
	EXPECT_LT(cycles_before, 1000);
	rig_call(CORE, RIG_LOOP, 1000);
	sleep_ms(12);
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(1000), event_count(cycles) - cycles_before);
	EXPECT_GT(event_count(lost), lost_before);
	EXPECT_LE(event_count(lost) - lost_before, 5.1 * NS_PER_MS);
}

TEST(sampling_that_is_prohibited_during_a_run_is_lost_time)
{
	int pc, lost;

	reset_board();
	rig_start(CORE, 3);
	outwait_log_limit();
	pc = event_open(sampling_attr(PMU, "a53_pc", 100000), -1);
	lost = event_open(event_attr(PMU, "a53_lost_time"), pc);
	event_enable(pc);
	sleep_ms(10);
	EXPECT_EQ(0, event_count(lost));

	set_debug(0);
	sleep_ms(20);
	set_debug(A53_AUTH_ALL);
	sleep_ms(10);
	EXPECT_NEAR(20, 1, event_count(lost) / 1e6);
	EXPECT_NEAR(200, 20, event_read(pc).lost_samples);
	EXPECT_TRUE(log_has("NIDEN"));
}

TEST(a_locked_debug_frame_gives_no_stale_high_word)
{
	const struct sample *sample;
	struct ring ring;
	int pc, count = 0;

	run_on_cpu(0);
	reset_board();
	board_start_firmware(CORE, "shares.elf", 1);
	pc = event_open(sampling_attr(PMU, "a53_pc", 100000), -1);
	ring = ring_map(pc);
	event_enable(pc);
	sleep_ms(1);
	event_disable(pc);

	board_start_firmware(CORE, "at-top/shares.elf", 1);
	sleep_ms(1);
	/* Leaves a high word in the latch. */
	ASSERT_STREQ("ready", pmu_file(PMU, "status"));
	board_start_firmware(CORE, "shares.elf", 1);
	sleep_ms(1);
	board_read32(DEBUG_FRAME(CORE) + EDPRSR);
	lock_debug_frame(true);

	event_enable(pc);
	sleep_ms(2);
	for (; (sample = ring_next(&ring)); count++)
		EXPECT_EQ(FIRMWARE_BASE, sample->ip & -FIRMWARE_SIZE);
	EXPECT_GT(count, 20);
	reset_board();
}

TEST_HARNESS_MAIN
