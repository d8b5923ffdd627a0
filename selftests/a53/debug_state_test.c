// SPDX-License-Identifier: GPL-2.0
/* The model of Debug state, driven by hand. It must punish what the manual forbids. */

#include <kselftest_harness.h>

#include "halts.h"

#define EDITR		0x084
#define DBGDTRTX	0x08c
#define EDRCR		0x090
#define EDSCR_ERR	0x40
#define EDSCR_TXU	0x04000000
#define EDSCR_ITO	0x10000000

#define CTIINTACK	0x010
#define CTIAPPPULSE	0x01c
#define CTIOUTEN0	0x0a0
#define CTIOUTEN1	0x0a4

#define NOP		0xd503201f
#define SEND_X0		0xd5130400
#define DLR_TO_X0	0xd53b4520
#define ESR_TO_X0	0xd5385200
#define X0_IS_2_GIB	0xd2b00000
#define LDUR_X0		0xf8400000
#define LDP_FROM_SP	0xa94007e0
#define LDR_SCALED	0xf94003e0
#define ADD_X0_1	0x91000400

static void cti(unsigned int offset, __u32 value)
{
	board_write32(CTI_FRAME(CORE) + offset, value);
}

static __u32 edscr(void)
{
	return board_read32(DEBUG_FRAME(CORE) + EDSCR);
}

static void run(__u32 instruction)
{
	board_write32(DEBUG_FRAME(CORE) + EDITR, instruction);
}

static __u32 evaluate(__u32 instruction)
{
	run(instruction);
	run(SEND_X0);
	return board_read32(DEBUG_FRAME(CORE) + DBGDTRTX);
}

FIXTURE(halted) {};

FIXTURE_SETUP(halted)
{
	reset_board();
	start_checksum(1);
	board_write32(DEBUG_FRAME(CORE) + LAR, UNLOCK);
	board_write32(DEBUG_FRAME(CORE) + OSLAR, 0);
	cti(LAR, UNLOCK);
	cti(0, 1);
	cti(CTIGATE, 0);
	cti(CTIOUTEN0, 1);
	cti(CTIOUTEN1, 2);
	cti(CTIAPPPULSE, 1);
	ASSERT_TRUE(is_halted());
}

FIXTURE_TEARDOWN(halted)
{
	reset_board();
}

TEST_F(halted, until_the_request_is_acknowledged)
{
	cti(CTIAPPPULSE, 2);
	EXPECT_TRUE(is_halted());
	cti(CTIINTACK, 1);
	EXPECT_FALSE(checksum_holds());
	cti(CTIAPPPULSE, 2);
	EXPECT_TRUE(checksum_holds());
}

TEST_F(halted, again_as_soon_as_that_is_allowed)
{
	set_debug(A53_AUTH_NIDEN);
	cti(CTIAPPPULSE, 2);
	EXPECT_TRUE(checksum_holds());
	set_debug(A53_AUTH_ALL);
	EXPECT_TRUE(is_halted());
}

TEST_F(halted, a_core_is_ruined_by_a_fault_or_a_forbidden_instruction)
{
	static const struct {
		__u32 instruction, exception_class;
	} cases[] = { { LDUR_X0, 0x25 }, { LDP_FROM_SP, 0 }, { LDR_SCALED, 0 }, { ADD_X0_1, 0 } };

	EXPECT_EQ(FIRMWARE_BASE, evaluate(DLR_TO_X0) & ~0xffff);
	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		run(X0_IS_2_GIB);
		EXPECT_FALSE(edscr() & EDSCR_ERR);
		run(cases[i].instruction);
		EXPECT_TRUE(edscr() & EDSCR_ERR);
		board_write32(DEBUG_FRAME(CORE) + EDRCR, 4);
		EXPECT_EQ(cases[i].exception_class, evaluate(ESR_TO_X0) >> 26);
	}
	EXPECT_NE(FIRMWARE_BASE, evaluate(DLR_TO_X0) & ~0xffff);
}

TEST_F(halted, a_core_cannot_be_hurried)
{
	board_read32(DEBUG_FRAME(CORE) + DBGDTRTX);
	EXPECT_EQ(EDSCR_ERR | EDSCR_TXU, edscr() & (EDSCR_ERR | EDSCR_TXU | EDSCR_ITO));
	board_write32(DEBUG_FRAME(CORE) + EDRCR, 4);

	board_switch(CORE, A53_SLOW_DEBUG, true);
	run(NOP);
	run(NOP);
	EXPECT_EQ(EDSCR_ERR | EDSCR_ITO, edscr() & (EDSCR_ERR | EDSCR_TXU | EDSCR_ITO));
}

TEST_HARNESS_MAIN
