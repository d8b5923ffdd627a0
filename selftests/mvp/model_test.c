// SPDX-License-Identifier: GPL-2.0
/* The model: what programs compute, and the registers around them. */

#include <errno.h>
#include <math.h>

#include <kselftest_harness.h>

#include "harness.h"

enum {
	ALUNAN = 1 << 10, ALUOF = 1 << 12, ALUUF = 1 << 13,
	CONVERT_OF = 1 << 14, CONVERT_UF = 1 << 15, CONVERT_INF = 1 << 16, CONVERT_NAN = 1 << 17,
};

/* Computes R3 from R0 as X, R1 as Y and R2 as A, and stores it at offset 0. */
static struct extpmu_mvp_run calculation(unsigned int operation, __u32 x, __u32 y, __u32 a)
{
	return (struct extpmu_mvp_run) { .program = {
		.registers = { x, y, a, pair_of(9, 9) },
		.arrays = { { 0, { BINARY16 | PAIR } } },
		.instructions = { { OPERANDS(3, 0, 1, 2), STORE(3, 0, 0),
				    OP(operation) | ENDPROG } },
	} };
}

static __u32 result_of(const struct device *device, struct extpmu_mvp_run run)
{
	must_run(device, run);
	return *(__u32 *)device->buffer;
}

TEST(the_14_confirmed_operations)
{
	static const struct {
		enum operation operation;
		float real, imag;
	} cases[] = {
		{ NOOP, 9, 9 }, { CLEAR, 0, 0 }, { COPY, 7, -4.5 }, { ADDR, 2.5, 0 },
		{ ADDC, 8.5, -6.5 }, { MAX2A, 7, -2 }, { MULC, 14.5, 1.5 }, { MULR2A, 4.5, -10 },
		{ SQRMAGC2, 6.25, 34 }, { MACC, 21.5, -3 }, { AACC, 11.5, -1.5 }, { MAXAC2, 7, 5 },
		{ CLIP2A, 3, -2 }, { MACR2A, 11.5, -14.5 },
	};
	__u32 x = pair_of(1.5, -2), y = pair_of(3, 5), a = pair_of(7, -4.5);
	struct device device = open_fresh(0);

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(pair_of(cases[i].real, cases[i].imag),
			  result_of(&device, calculation(cases[i].operation, x, y, a)))
			TH_LOG("operation %#x", cases[i].operation);
	}
}

TEST(arithmetic_is_binary16)
{
	struct device device = open_fresh(0);
	__u32 extremes = pair_of(300, 0.0001), odd = pair_of(47, 0);
	struct extpmu_mvp_run run = calculation(MULR2A, extremes, extremes, 0);

	ASSERT_EQ(0, device_run(&device, &run));
	EXPECT_EQ(pair_of(INFINITY, 0), *(__u32 *)device.buffer);
	EXPECT_EQ(EXTPMU_MVP_PROGDONE | ALUOF | ALUUF, run.result.flags);

	run = calculation(ADDR, 0, 0, pair_of(INFINITY, -INFINITY));
	ASSERT_EQ(0, device_run(&device, &run));
	EXPECT_EQ(EXTPMU_MVP_PROGDONE | ALUNAN, run.result.flags);

	/* Ties go to even, and a multiply-add rounds once. */
	EXPECT_EQ(pair_of(2048, 2052),
		  result_of(&device, calculation(ADDC, pair_of(2048, 2050), 0, pair_of(1, 1))));
	EXPECT_EQ(pair_of(1, 0),
		  result_of(&device, calculation(MACR2A, odd, odd, pair_of(-2208, 0))));
}

TEST(inputs_can_be_zeroed_and_negated)
{
	struct extpmu_mvp_run run = calculation(AACC, pair_of(1, 2), pair_of(10, 20),
						pair_of(100, 200));
	struct device device = open_fresh(0);

	run.program.instructions[0].operands |=
		OPERANDS(0, NEGATE_REAL, ZERO_REAL | NEGATE_IMAG, ZERO_IMAG);
	EXPECT_EQ(pair_of(99, -18), result_of(&device, run));
}

TEST(every_other_operation_faults_and_30_are_logged)
{
	struct device device = open_fresh(0);
	int faults = 0;

	for (unsigned int operation = 0; operation < 512; operation++) {
		struct extpmu_mvp_run run = calculation(operation, 0, 0, 0);

		*(__u32 *)device.buffer = 1;
		if (!device_run(&device, &run))
			continue;
		faults++;
		EXPECT_EQ(EXTPMU_MVP_ALUFAULT, run.result.flags);
		EXPECT_EQ(1, *(__u32 *)device.buffer);
	}
	EXPECT_EQ(512 - 14, faults);
	EXPECT_EQ(30, model_tally(&device, MVP_TALLY_UNIMPLEMENTED));
}

TEST(streams_convert_by_value)
{
	static const struct {
		float value;
		enum element element;
		__u8 stored;
		float loaded;
		__u32 flags;
	} cases[] = {
		{ -3.5, INT8, 0xfc, -4 }, { 200, UINT8, 200, 200 },
		{ 200, INT8, 0x7f, 127, CONVERT_OF }, { -200, INT8, 0x80, -128, CONVERT_OF },
		{ 0.25, INT8, 0, 0, CONVERT_UF }, { INFINITY, INT8, 0x7f, 127, CONVERT_INF },
		{ NAN, INT8, 0, 0, CONVERT_NAN },
	};
	struct device device = open_fresh(0);

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct extpmu_mvp_run run = { .program = {
			.registers = { pair_of(cases[i].value, 5) },
			.arrays = { { 0, { BINARY16 | PAIR } }, { 5, { cases[i].element } } },
			.instructions = {
				{ 0, STORE(0, 1, 0) },
				{ 0, LOAD1(0, 1, 0) | STORE(0, 0, 0), ENDPROG },
			},
		} };

		ASSERT_EQ(0, device_run(&device, &run));
		EXPECT_EQ(cases[i].stored << 8, ((__u32 *)device.buffer)[1]);
		EXPECT_EQ(pair_of(cases[i].loaded, 0), *(__u32 *)device.buffer);
		EXPECT_EQ(EXTPMU_MVP_PROGDONE | cases[i].flags, run.result.flags);
	}
}

/* Copies a matrix of 2 rows of 3, with each row read backwards, 4 values at a time. */
static const char *walk(const struct device *device, __u32 exit_steps, __u32 exit_resets)
{
	memcpy(device->buffer, "abcdef", 6);
	must_run(device, (struct extpmu_mvp_run) { .program = {
		.arrays = { { 2, { UINT8, DIM(2, 3), DIM(3, -1) } }, { 16, { DIM(12, 1) } } },
		.loops = { { TIMES(3) }, { TIMES(4) | exit_steps, exit_resets } },
		.instructions = { { 0, LOAD0(0, 0, STEP(2)) | STORE(0, 1, STEP(0)),
				    BEGIN(0) | BEGIN(1) | END(0) | END(1) | ENDPROG } },
	} });
	return device->buffer + 16;
}

TEST(indices_wrap_without_carry_and_loop_masks_act_on_exit)
{
	struct device device = open_fresh(0);

	EXPECT_STREQ("cbacbacbacba", walk(&device, 0, 0));
	EXPECT_STREQ("cbacedfeacba", walk(&device, ON_EXIT(0, 1), 0));
	EXPECT_STREQ("cbacfedfcbac", walk(&device, ON_EXIT(0, 1), ON_EXIT(0, 2)));
}

/* In raw words, so that program.h cannot share a mistake with the model. */
TEST(a_saturating_addition)
{
	static const __s8 inputs[] = { 1, 100, -100, -7, 2, 100, -100, 7 };
	static const __s8 sums[] = { 3, 127, -128, 0 };
	struct extpmu_mvp_run run = { .program = {
		.arrays = { { 0, { 0x1000, 0, 0x10003 } }, { 4, { 0x1000, 0, 0x10003 } },
			    { 8, { 0x1000, 0, 0x10003 } } },
		.loops = { { 3, 0 } },
		.instructions = { { 0x30020001, 0x22b86a09, 0x94e00003 } },
	} };
	struct device device = open_fresh(0);
	__u64 counts[EVENTS];

	memcpy(device.buffer, inputs, sizeof(inputs));
	ASSERT_EQ(0, count_all(&device, &run, counts));
	EXPECT_EQ(0, memcmp(device.buffer + 8, sums, sizeof(sums)));
	EXPECT_EQ(4, counts[CMD]);
	EXPECT_EQ(0, counts[NOOPS]);
}

TEST(the_aliases_set_clear_and_toggle)
{
	struct device device = open_fresh(0);

	reg_write(&device, REG_ALU0, 0x0ff0);
	reg_write(&device, SET + REG_ALU0, 0x00ff);
	EXPECT_EQ(0x0fff, reg_read(&device, REG_ALU0));
	reg_write(&device, CLR + REG_ALU0, 0xf00f);
	EXPECT_EQ(0x0ff0, reg_read(&device, REG_ALU0));
	reg_write(&device, TGL + REG_ALU0, 0xff00);
	EXPECT_EQ(0xf0f0, reg_read(&device, REG_ALU0));
}

TEST(only_version_2_has_infencedis)
{
	for (int number = 0; number < MVP_INSTANCES; number++) {
		struct device device = open_fresh(number);
		__u32 cfg = reg_read(&device, REG_CFG);

		EXPECT_EQ(number + 1, reg_read(&device, REG_IPVERSION));
		EXPECT_STREQ(number ? "2" : "1", pmu_file(pmu_of(&device), "caps/ip_version"));
		reg_write(&device, REG_CFG, ~0);
		EXPECT_EQ(number ? 0xff003f : 0xff000f, reg_read(&device, REG_CFG));
		reg_write(&device, REG_CFG, cfg);
	}
}

/* The driver refuses such a program, so this goes behind its back. */
TEST(a_sixth_array_faults)
{
	struct device device = open_fresh(0);

	must_run(&device, noops(1, 1, 1));
	reg_write(&device, REG_INSTR0 + 4, LOAD0(0, 5, 0));
	reg_write(&device, REG_CMD, 0x9);
	sleep_ms(1);
	EXPECT_EQ(EXTPMU_MVP_ARRAYFAULT, reg_read(&device, REG_IF));
	EXPECT_EQ(0x500, reg_read(&device, REG_FAULTSTATUS));
	reg_write(&device, REG_INSTR0 + 4, 0);
	reg_write(&device, REG_IF, 0);
}

TEST_HARNESS_MAIN
