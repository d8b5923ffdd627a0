// SPDX-License-Identifier: GPL-2.0
/* The model alone: is it as unforgiving as the hardware is reported to be? */

#include <kselftest_harness.h>

#include "model.h"

#define CLEAR	0x2000
#define RUN	(0xc000 | UBC_A_MATCH)
#define PAUSE	(0x4000 | UBC_A_MATCH)

static void run_up_to(int counter, __u64 count)
{
	pmcr_write(counter, 0);
	pmcr_write(counter, CLEAR | RUN);
	model_inject(UBC_A_MATCH, count);
}

TEST(each_write_to_a_running_counter_has_its_effect)
{
	/* The counter holds 100 at the write. Then 10 events happen, and it is restarted. */
	static const struct {
		unsigned int switches, write, reads, after_restart;
	} cases[] = {
		{ 0, RUN, 110, 110 },
		{ 0, 0, 0, 100 },
		{ SH4_ZEROED_IS_READABLE, 0, 100, 100 },
		{ 0, CLEAR, 100, 100 },
		{ 0, PAUSE, 100, 100 },
		{ 0, RUN & ~0x4000, 100, 100 },
		{ SH4_PAUSED_READS_ZERO, PAUSE, 0, 100 },
		{ 0, CLEAR | RUN, 110, 110 },
		{ SH4_CLEAR_STOPS, CLEAR | RUN, 100, 100 },
	};

	NEEDS_MODEL();
	for (int i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
		int counter = i % 2;

		model_write(SH4_CONTROL_SWITCHES, cases[i / 2].switches);
		run_up_to(counter, 100);
		pmcr_write(counter, cases[i / 2].write);
		model_inject(UBC_A_MATCH, 10);
		EXPECT_EQ(cases[i / 2].reads, pmctr_read(counter))
			TH_LOG("case %d", i / 2);
		pmcr_write(counter, RUN);
		EXPECT_EQ(cases[i / 2].after_restart, pmctr_read(counter))
			TH_LOG("case %d", i / 2);
		pmcr_write(counter, 0);
	}
}

TEST(undefined_bits_and_pmclr_read_as_zero)
{
	NEEDS_MODEL();
	pmcr_write(0, 0xffff);
	EXPECT_EQ(0xc13f, pmcr_read(0));
	pmcr_write(0, 0);
}

TEST(the_halves_tear_and_the_count_wraps)
{
	NEEDS_MODEL();
	run_up_to(0, 0xffffffff);
	model_write(SH4_CONTROL_DELAY, 1);
	model_inject(UBC_A_MATCH, 2);
	EXPECT_EQ(1, pmctr_read(0));
	EXPECT_EQ(0x100000001, pmctr_read(0));
	model_inject(UBC_A_MATCH, 0xffff00000000);
	EXPECT_EQ(1, pmctr_read(0));
	pmcr_write(0, 0);
}

/* QEMU runs a branch again when its slot turns out to touch a device. */
TEST(a_branch_whose_slot_is_restarted_counts_once)
{
	__u32 least = -1;

	NEEDS_MODEL();
	for (int run = 0; run < 10; run++) {
		__u32 *total = model_register(SH4_CONTROL_EVENT_TOTAL + 4 * INSTRUCTION_ISSUED);
		__u32 first, second;

		asm volatile("mov.l @%2, %0\n"
			     "bra 1f\n"
			     " mov.l @%2, %1\n"
			     "1: mov.l @%2, %1\n"
			     : "=&r" (first), "=&r" (second)
			     : "r" (total));
		if (second - first < least)
			least = second - first;
	}
	EXPECT_EQ(3, least);
}

TEST_HARNESS_MAIN
