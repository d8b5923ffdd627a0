// SPDX-License-Identifier: GPL-2.0
/* The model against the manuals, through its frames, with the driver idle. */

#include <kselftest_harness.h>

#include "rig.h"

#define P(offset) (PMU_FRAME(CORE) + (offset))
#define D(offset) (DEBUG_FRAME(CORE) + (offset))

#define PMCCNTR_LO	0x0f8
#define PMCCNTR_HI	0x0fc
#define PMCNTENCLR	0xc20
#define PMINTENSET	0xc40
#define PMINTENCLR	0xc60
#define PMOVSCLR	0xc80
#define PMSWINC		0xca0
#define PMOVSSET	0xcc0
#define EDCIDSR		0x0a4
#define EDVIDSR		0x0a8
#define EDPCSR_HI	0x0ac
#define AUTHSTATUS	0xfb8
#define GICD_ISPENDR	0x200

#define EVERYWHERE	0x08000000
#define CYCLES		0x80000000

static void open_frames(void)
{
	board_write32(P(LAR), UNLOCK);
	board_write32(D(LAR), UNLOCK);
	board_write32(D(OSLAR), 0);
}

static void count(int n, __u32 type)
{
	board_write32(P(PMEVTYPER(n)), type);
	board_write32(P(PMEVCNTR(n)), 0);
	board_write32(P(PMCNTENSET), 1u << n);
	board_write32(P(PMCR), board_read32(P(PMCR)) | 1);
}

FIXTURE(model) {};

FIXTURE_SETUP(model)
{
	reset_board();
	rig_start(CORE, 1);
	open_frames();
}

FIXTURE_TEARDOWN(model)
{
	reset_board();
}

TEST(every_core_identifies_itself)
{
	static const struct {
		unsigned int offset, pmu, debug;
	} ids[] = {
		{ 0xfac, 0, 0 }, { LSR, 3, 3 }, { AUTHSTATUS, 0xcc, 0xff },
		{ 0xfbc, 0x47702a16, 0x47706a15 }, { 0xfc4, 0, 2 }, { 0xfc8, 0, 3 },
		{ 0xfcc, 0x16, 0x15 }, { 0xfd0, 4, 4 }, { 0xfd4, 0, 0 }, { 0xfd8, 0, 0 },
		{ 0xfdc, 0, 0 }, { 0xfe0, 0xd3, 0x03 }, { 0xfe4, 0xb9, 0xbd },
		{ 0xfe8, 0x4b, 0x4b }, { 0xfec, 0, 0 }, { 0xff0, 0x0d, 0x0d },
		{ 0xff4, 0x90, 0x90 }, { 0xff8, 0x05, 0x05 }, { 0xffc, 0xb1, 0xb1 },
	};

	reset_board();
	EXPECT_EQ(0x2, board_read32(D(EDPRSR)));
	for (int core = 0; core < BOARD_CORES; core++) {
		EXPECT_EQ(0x80000000 + core, board_read32(PMU_FRAME(core) + 0xfa8));
		EXPECT_EQ(0x80000000 + core, board_read32(DEBUG_FRAME(core) + 0xfa8));
		for (int i = 0; i < ARRAY_SIZE(ids); i++) {
			EXPECT_EQ(ids[i].pmu, board_read32(PMU_FRAME(core) + ids[i].offset));
			EXPECT_EQ(ids[i].debug, board_read32(DEBUG_FRAME(core) + ids[i].offset));
		}
	}
}

TEST_F(model, registers_have_their_reset_values)
{
	for (unsigned int offset = 0; offset < 0xfa8; offset += 4) {
		__u32 wanted = offset == 0xe00 ? 0x0001ff06 :
			       offset == 0xe20 ? 0x63ffffff : offset == 0xe24;

		EXPECT_EQ(wanted, board_read32(P(offset)))
			TH_LOG("at %#x", offset);
	}
	EXPECT_EQ(0x410fd034, board_read32(D(0xd00)));

	board_switch(CORE, A53_RK3399_PMCEID, true);
	EXPECT_EQ(0x67ffbfff, board_read32(P(0xe20)));
	EXPECT_EQ(0, board_read32(P(0xe24)));
	board_switch(CORE, A53_PMCR_SHOWS_IDENTITY, true);
	EXPECT_EQ(0x41033000, board_read32(P(PMCR)));
	set_debug(A53_AUTH_NON_SECURE);
	EXPECT_EQ(0x8c, board_read32(P(AUTHSTATUS)));
	set_debug(0);
	EXPECT_EQ(0x88, board_read32(P(AUTHSTATUS)));
}

TEST_F(model, registers_keep_only_their_own_bits)
{
	static const unsigned int pairs[][2] = {
		{ PMCNTENSET, PMCNTENCLR }, { PMINTENSET, PMINTENCLR }, { PMOVSSET, PMOVSCLR },
	};
	static const __u32 kept[][2] = {
		{ PMEVCNTR(5), ~0u }, { PMEVCNTR(5) + 4, 0 }, { PMEVCNTR(6), 0 },
		{ PMEVTYPER(5), 0xfc0003ff }, { PMEVTYPER(6), 0 }, { PMEVTYPER(31), 0xfc000000 },
		{ 0xf00, 1 }, { PMCR, 0x79 },
	};

	for (int i = 0; i < ARRAY_SIZE(pairs); i++) {
		board_write32(P(pairs[i][0]), ~0u);
		board_write32(P(pairs[i][1]), 1);
		EXPECT_EQ(0x8000003e, board_read32(P(pairs[i][0])));
		EXPECT_EQ(0x8000003e, board_read32(P(pairs[i][1])));
		board_write32(P(pairs[i][1]), ~0u);
	}
	for (int i = 0; i < ARRAY_SIZE(kept); i++) {
		board_write32(P(kept[i][0]), ~0u);
		EXPECT_EQ(kept[i][1], board_read32(P(kept[i][0])));
	}
	/* PMCR.P was among those bits. */
	EXPECT_EQ(0, board_read32(P(PMEVCNTR(5))));

	board_write32(D(0xfa0), 0x105);
	board_write32(D(0xfa4), 0x4);
	EXPECT_EQ(0x1, board_read32(D(0xfa4)));
}

enum { OFF = 1, DOUBLE_LOCK = 2, OS_LOCK = 4, EPMAD = 8, DOMAIN_OFF = 16 };

TEST_F(model, the_permission_table_holds)
{
	static const struct {
		unsigned long address;
		int errors;
	} rows[] = {
		{ P(PMEVCNTR(0)), 31 }, { P(PMCCNTR_HI), 31 }, { P(PMEVTYPER(0)), 31 },
		{ P(PMCNTENSET), 31 }, { P(PMCR), 31 }, { P(PMSWINC), 31 }, { P(0xe00), 31 },
		{ P(0xe20), 31 }, { P(0xfa8), 16 }, { P(LSR), 16 }, { P(0xffc), 16 },
		{ D(EDPCSR), 23 }, { D(EDCIDSR), 23 }, { D(EDVIDSR), 23 }, { D(EDPCSR_HI), 23 },
		{ D(0x088), 23 }, { D(0xfa0), 23 }, { D(EDPRCR), 16 }, { D(EDPRSR), 16 },
		{ D(0xfa8), 16 }, { D(0xfc8), 16 }, { D(AUTHSTATUS), 16 },
		/* Last, because they change the state. */
		{ D(OSLAR), 19 }, { P(LAR), 16 }, { D(LAR), 16 },
	};

	for (int state = OFF; state <= DOMAIN_OFF; state *= 2) {
		reset_board();
		set_debug(A53_AUTH_NON_SECURE);
		rig_start(CORE, 3);
		open_frames();
		rig_call(CORE, RIG_WRITE_OSDLR, state == DOUBLE_LOCK);
		rig_call(CORE, RIG_WRITE_OSLAR, state == OS_LOCK);
		rig_call(CORE, RIG_WRITE_MDCR_EL3, state == EPMAD ? MDCR_EL3_EPMAD : 0);
		board_switch(CORE, A53_DEBUG_DOMAIN_OFF, state == DOMAIN_OFF);
		if (state == OFF)
			board_command(CORE, A53_POWER_OFF);

		for (int i = 0; i < ARRAY_SIZE(rows); i++) {
			EXPECT_EQ(!!(rows[i].errors & state), read_aborts(rows[i].address))
				TH_LOG("reading %#lx in state %d", rows[i].address, state);
			EXPECT_EQ(!!(rows[i].errors & state), write_aborts(rows[i].address, 0))
				TH_LOG("writing %#lx in state %d", rows[i].address, state);
		}
	}
}

TEST_F(model, edprsr_shows_each_condition)
{
	EXPECT_EQ(0x00b, board_read32(D(EDPRSR)));
	EXPECT_EQ(0x001, board_read32(D(EDPRSR)));

	board_command(CORE, A53_HALT);
	EXPECT_EQ(0x011, board_read32(D(EDPRSR)));
	EXPECT_EQ(~0u, board_read32(D(EDPCSR)));
	board_command(CORE, A53_RESUME);
	EXPECT_EQ(0x801, board_read32(D(EDPRSR)));

	set_debug(0);
	EXPECT_TRUE(read_aborts(P(PMCR)));
	EXPECT_EQ(0x681, board_read32(D(EDPRSR)));
	set_debug(A53_AUTH_ALL);

	board_command(CORE, A53_HOLD_RESET);
	EXPECT_EQ(0x00d, board_read32(D(EDPRSR)));
	EXPECT_EQ(0x00d, board_read32(D(EDPRSR)));
}

TEST_F(model, each_software_lock_drops_writes_to_its_own_frame)
{
	board_write32(P(LAR), 1);
	EXPECT_EQ(3, board_read32(P(LSR)));
	EXPECT_EQ(1, board_read32(D(LSR)));
	board_write32(P(PMEVCNTR(1)), 5);
	EXPECT_EQ(0, board_read32(P(PMEVCNTR(1))));
	/* The core's own view knows no such lock. */
	rig_call(CORE, RIG_WRITE_PMEVCNTR1, 7);
	EXPECT_EQ(7, board_read32(P(PMEVCNTR(1))));

	rig_call(CORE, RIG_WRITE_CONTEXTIDR, 11);
	board_read32(D(EDPCSR));
	board_write32(D(LAR), 1);
	rig_call(CORE, RIG_WRITE_CONTEXTIDR, 22);
	EXPECT_EQ(FIRMWARE_BASE, board_read32(D(EDPCSR)) & -FIRMWARE_SIZE);
	EXPECT_EQ(11, board_read32(D(EDCIDSR)));
	board_write32(D(OSLAR), 1);
	EXPECT_EQ(0x00b, board_read32(D(EDPRSR)));
	EXPECT_EQ(0x00b, board_read32(D(EDPRSR)));

	board_write32(D(LAR), UNLOCK);
	board_read32(D(EDPCSR));
	EXPECT_EQ(22, board_read32(D(EDCIDSR)));
}

TEST_F(model, resets_lose_what_the_manual_says)
{
	count(0, REFILL);
	board_inject(CORE, REFILL, 9);
	board_command(CORE, A53_DEBUG_RESET);
	EXPECT_EQ(9, board_read32(P(PMEVCNTR(0))));
	EXPECT_EQ(3, board_read32(P(LSR)));
	open_frames();

	/* A Warm reset keeps the OS Lock as it was. */
	rig_restart(CORE);
	EXPECT_EQ(0, board_read32(P(PMEVCNTR(0))));
	EXPECT_EQ(0, board_read32(P(PMCR)));

	count(0, REFILL);
	board_switch(CORE, A53_UNKNOWN_IS_JUNK, true);
	board_command(CORE, A53_POWER_OFF);
	rig_restart(CORE);
	EXPECT_EQ(0x02b, board_read32(D(EDPRSR)));
	EXPECT_EQ(1, board_read32(P(LSR)));
	open_frames();
	EXPECT_EQ(0, board_read32(P(PMCR)) & 1);
	EXPECT_NE(0, board_read32(P(PMEVCNTR(0))));
	EXPECT_NE(REFILL, board_read32(P(PMEVTYPER(0))));
}

TEST_F(model, power_requests_are_ignored_by_default)
{
	board_write32(D(EDPRCR), 0x9);
	rig_call(CORE, RIG_PSCI_CPU_OFF, 0);
	EXPECT_EQ(0, board_read32(D(EDPRSR)) & 1);
	EXPECT_TRUE(read_aborts(P(PMCR)));
}

TEST_F(model, honoured_power_requests_hold_power_but_not_state)
{
	board_switch(CORE, A53_HONOUR_POWER_REQUESTS, true);
	count(0, REFILL);
	board_write32(D(EDPRCR), 0x1);
	rig_call(CORE, RIG_PSCI_CPU_OFF, 0);
	EXPECT_EQ(0, board_read32(P(PMCR)));

	board_write32(D(EDPRCR), 0);
	EXPECT_TRUE(read_aborts(P(PMCR)));
	board_write32(D(EDPRCR), 0x8);
	EXPECT_EQ(1, board_read32(D(EDPRSR)) & 1);
	/* The Cold reset has loaded CORENPDRQ from COREPURQ. */
	board_write32(D(OSLAR), 0);
	EXPECT_EQ(0x9, board_read32(D(EDPRCR)));
}

TEST_F(model, corenpdrq_is_out_of_reach_behind_either_lock_and_with_the_core_off)
{
	static const int locks[] = { RIG_WRITE_OSLAR, RIG_WRITE_OSDLR };

	board_switch(CORE, A53_UNKNOWN_IS_JUNK, true);
	for (int i = 0; i < ARRAY_SIZE(locks); i++) {
		rig_call(CORE, locks[i], 1);
		EXPECT_EQ(0x1, board_read32(D(EDPRCR)));
		board_write32(D(EDPRCR), 0x9);
		EXPECT_TRUE(read_aborts(P(PMCR)));
		rig_call(CORE, locks[i], 0);
		EXPECT_EQ(0x8, board_read32(D(EDPRCR)));
		board_write32(D(EDPRCR), 0);
	}

	board_command(CORE, A53_POWER_OFF);
	EXPECT_EQ(0x1, board_read32(D(EDPRCR)));
	board_write32(D(EDPRCR), 0x1);
	rig_restart(CORE);
	open_frames();
	EXPECT_EQ(0, board_read32(D(EDPRCR)));
}

TEST_F(model, a_core_in_reset_can_abort)
{
	board_command(CORE, A53_HOLD_RESET);
	EXPECT_FALSE(read_aborts(P(PMCR)));
	board_switch(CORE, A53_ABORTS_IN_RESET, true);
	EXPECT_TRUE(read_aborts(P(PMCR)));
	EXPECT_TRUE(read_aborts(D(EDPCSR)));
	EXPECT_TRUE(write_aborts(D(OSLAR), 0));
	EXPECT_EQ(0x00f, board_read32(D(EDPRSR)));
}

TEST_F(model, samples_can_be_of_branch_targets_only)
{
	/* Of the loop's 15 instructions: its head, the leaf, and the one after the call. */
	static const __u32 targets[] = { 0xf94002c1, 0xd65f03c0, 0xd503201f };
	unsigned int hits[ARRAY_SIZE(targets)] = {}, total = 0;

	board_switch(CORE, A53_SAMPLES_BRANCH_TARGETS, true);
	board_write64(RIG_ARGUMENT, -1);
	board_write64(RIG_ROUTINE, RIG_LOOP);
	board_send_sgi(CORE);
	for (int sample = 0; sample < 100; sample++) {
		__u32 instruction;

		usleep(20);
		instruction = board_read32(board_read32(D(EDPCSR)));
		for (int i = 0; i < ARRAY_SIZE(targets); i++)
			hits[i] += instruction == targets[i];
	}
	for (int i = 0; i < ARRAY_SIZE(targets); i++) {
		EXPECT_GT(hits[i], 0);
		total += hits[i];
	}
	EXPECT_EQ(100, total);
}

TEST_F(model, the_frame_and_the_system_registers_share_the_counters)
{
	board_write32(P(PMEVCNTR(1)), 1234);
	EXPECT_EQ(1234, rig_call(CORE, RIG_READ_PMEVCNTR1, 0));
	board_write32(P(PMCCNTR_HI), 5);
	board_write32(P(PMCCNTR_LO), 6);
	EXPECT_EQ(5ULL << 32 | 6, rig_call(CORE, RIG_READ_PMCCNTR, 0));
	EXPECT_EQ(0x41033000, rig_call(CORE, RIG_READ_PMCR, 0));

	rig_call(CORE, RIG_WRITE_PMEVTYPER0, 0x77);
	EXPECT_EQ(0x77, board_read32(P(PMEVTYPER(0))));
	count(2, 0x00);
	rig_call(CORE, RIG_WRITE_PMSWINC, 0x3f);
	board_write32(P(PMSWINC), 0x3f);
	EXPECT_EQ(2, board_read32(P(PMEVCNTR(2))));
}

static bool filter_counts(unsigned int bits)
{
	count(0, bits << 26 | REFILL);
	board_inject(CORE, REFILL, 1);
	return board_read32(P(PMEVCNTR(0)));
}

TEST_F(model, every_filter_acts_at_every_level)
{
	enum { M = 1, NSH = 2, NSU = 4, NSK = 8, U = 16, EL1 = 32 };

	for (unsigned int bits = 0; bits < 64; bits++) {
		EXPECT_EQ(!(bits & EL1) == !(bits & NSK), filter_counts(bits));
		count(1, bits << 26 | 0x08);
		rig_call(CORE, RIG_USER_SPIN, 1000);
		EXPECT_EQ(!(bits & U) == !(bits & NSU), board_read32(P(PMEVCNTR(1))) > 2000);
	}
	rig_start(CORE, 2);
	for (unsigned int bits = 0; bits < 64; bits++)
		EXPECT_EQ(!!(bits & NSH), filter_counts(bits));
	rig_start(CORE, 3);
	for (unsigned int bits = 0; bits < 64; bits++)
		EXPECT_EQ(!(bits & EL1) == !(bits & M), filter_counts(bits));
	rig_call(CORE, RIG_DROP_TO_EL1, 0);
	for (unsigned int bits = 0; bits < 64; bits++) {
		EXPECT_EQ(!(bits & EL1), filter_counts(bits));
		count(1, bits << 26 | 0x08);
		rig_call(CORE, RIG_USER_SPIN, 1000);
		EXPECT_EQ(!(bits & U), board_read32(P(PMEVCNTR(1))) > 2000);
	}
}

TEST_F(model, secure_state_shows_cycles_and_no_events)
{
	set_debug(A53_AUTH_NON_SECURE);
	rig_start(CORE, 3);
	count(0, 0x08);
	count(31, 0);
	rig_call(CORE, RIG_LOOP, 10);
	EXPECT_EQ(0, board_read32(P(PMEVCNTR(0))));
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(10), board_read32(P(PMCCNTR_LO)));
	EXPECT_EQ(~0u, board_read32(D(EDPCSR)));
}

TEST_F(model, chain_counts_wraps_on_odd_counters_only)
{
	count(0, REFILL);
	count(1, 0x1e);
	count(2, 0x1e);
	board_inject(CORE, REFILL, (3ULL << 32) + 7);
	EXPECT_EQ(7, board_read32(P(PMEVCNTR(0))));
	EXPECT_EQ(3, board_read32(P(PMEVCNTR(1))));
	EXPECT_EQ(0, board_read32(P(PMEVCNTR(2))));
	EXPECT_EQ(0x1, board_read32(P(PMOVSCLR)));
}

TEST_F(model, the_cycle_counter_has_64_bits_a_divider_and_two_overflows)
{
	count(31, 0);
	board_inject(CORE, 0x11, (1ULL << 32) + 1);
	EXPECT_EQ(1, board_read32(P(PMCCNTR_HI)));
	EXPECT_EQ(CYCLES, board_read32(P(PMOVSCLR)));

	board_write32(P(PMOVSCLR), CYCLES);
	board_write32(P(PMCR), 0x4d);
	board_inject(CORE, 0x11, 1ULL << 33);
	EXPECT_EQ(2, board_read32(P(PMCCNTR_HI)));
	EXPECT_EQ(0, board_read32(P(PMOVSCLR)));

	board_write32(P(PMCR), 0x0d);
	board_inject(CORE, 0x11, 640);
	EXPECT_EQ(10, board_read32(P(PMCCNTR_LO)));
}

TEST_F(model, an_instruction_that_faults_is_not_counted)
{
	count(0, 0x80000006);
	count(1, EVERYWHERE | 0x09);
	count(2, EVERYWHERE | 0x0a);
	rig_call(CORE, RIG_FAULTING_LOAD, 0);
	EXPECT_EQ(0, board_read32(P(PMEVCNTR(0))));
	EXPECT_EQ(1, board_read32(P(PMEVCNTR(1))));
	EXPECT_EQ(1, board_read32(P(PMEVCNTR(2))));
}

TEST_F(model, an_overflow_latches_no_pc)
{
	__u32 asleep = board_read32(D(EDPCSR));

	count(0, 0x06);
	board_write32(P(PMEVCNTR(0)), -100);
	rig_call(CORE, RIG_LOOP, 1000);
	EXPECT_EQ(0x1, board_read32(P(PMOVSCLR)));
	EXPECT_EQ(asleep, board_read32(D(EDPCSR)));
}

TEST_F(model, each_core_overflows_on_its_own_spi)
{
	/* Interrupts 175 to 178, kept from Linux for the length of the test. */
	const unsigned long word = GICD_BASE + 175 / 32 * 4;
	const __u32 lines = 0xf << 175 % 32;
	__u32 enabled = board_read32(word + GICD_ISENABLER) & lines;

	board_write32(word + GICD_ICENABLER, lines);
	for (int core = 0; core < BOARD_CORES; core++) {
		unsigned long frame = PMU_FRAME(core);

		board_write32(frame + LAR, UNLOCK);
		board_write32(frame + PMINTENSET, 0x20);
		board_write32(frame + PMOVSSET, 0x20);
		EXPECT_EQ(0, board_read32(word + GICD_ISPENDR) & lines);
		board_write32(frame + PMCR, board_read32(frame + PMCR) | 1);
		EXPECT_EQ(1 << (175 + core) % 32, board_read32(word + GICD_ISPENDR) & lines);

		board_write32(frame + PMOVSCLR, 0x20);
		EXPECT_EQ(0, board_read32(word + GICD_ISPENDR) & lines);
		board_write32(frame + PMINTENCLR, 0x20);
		board_write32(frame + PMCR, board_read32(frame + PMCR) & ~1);
		board_write32(frame + LAR, 0);
	}
	board_write32(word + GICD_ISENABLER, enabled);
}

TEST_HARNESS_MAIN
