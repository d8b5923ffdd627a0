// SPDX-License-Identifier: GPL-2.0
/* 32-bit Arm and Thumb firmware. The shares need -icount. */

#include <kselftest_harness.h>

#include "reads.h"

#define SAMPLES		10000
#define POINTS		1.5

FIXTURE(aarch32) {};

FIXTURE_VARIANT(aarch32) {
	const char *elf;
	int el, task_source;
};

FIXTURE_VARIANT_ADD(aarch32, at_el1) { "arm/aarch32.elf", 1, EXTPMU_A53_TASK_POINTER };
FIXTURE_VARIANT_ADD(aarch32, in_hyp_mode) { "arm/aarch32.elf", 2, EXTPMU_A53_TASK_CONTEXTIDR };
FIXTURE_VARIANT_ADD(aarch32, secure) { "thumb/aarch32.elf", 3, EXTPMU_A53_TASK_CONTEXTIDR };

FIXTURE_SETUP(aarch32)
{
	reset_board();
	/* So that a high word left from 64-bit code would show. */
	board_start_firmware(CORE, "at-top/shares.elf", 1);
	take_profile(sampling_attr(PMU, "a53_pc", 50000), 5);
	board_start_firmware(CORE, variant->elf, variant->el);
	sleep_ms(1);
}

FIXTURE_TEARDOWN(aarch32)
{
	reset_board();
}

TEST_F(aarch32, functions_and_tasks_have_their_true_shares)
{
	static const struct {
		const char *function, *task;
		double share;
	} truths[] = {
		{ "first", "arm", 70 }, { "second", "thumb", 20 }, { "third", "conditional", 10 },
	};
	struct extpmu_a53_reads reads = {
		.task_source = variant->task_source,
		.flags = EXTPMU_A53_NAME_IS_POINTER,
		.pointer_size = 4,
		.task_pointer = address_of(variant->elf, "current_task"),
		.name_offset = 4,
		.name_size = 32,
	};
	static struct profile all, by_task[ARRAY_SIZE(truths)];
	__u64 before = disturbances(CORE);
	int id = define_reads(PMU, &reads, NULL), period_us = 15 * slowdown();
	struct sampler sampler = start_sampler(reading_attr(PMU, "a53_pc", period_us * 1000, id));
	double sum = 0;

	event_enable(sampler.fd);
	sleep_ms(SAMPLES * period_us / 1000);
	while (all.samples < SAMPLES) {
		struct seen seen = next_seen(&sampler);

		ASSERT_EQ(variant->el == 3, !!(seen.record.flags & EXTPMU_A53_RECORD_SECURE));
		ASSERT_EQ(0, seen.ip % 2);
		all.ip[all.samples++] = seen.ip;
		for (int i = 0; i < ARRAY_SIZE(truths); i++)
			if (!strcmp(seen.name, truths[i].task))
				by_task[i].ip[by_task[i].samples++] = seen.ip;
	}
	stop_sampler(&sampler);

	for (int i = 0; i < ARRAY_SIZE(truths); i++) {
		double share = share_of(&all, variant->elf, truths[i].function);

		sum += share;
		EXPECT_NEAR(truths[i].share, POINTS, share);
		EXPECT_NEAR(truths[i].share, POINTS, 100.0 * by_task[i].samples / SAMPLES);
		EXPECT_NEAR(100, 0.001, share_of(&by_task[i], variant->elf, truths[i].function) +
					share_of(&by_task[i], variant->elf, "_start"));
	}
	EXPECT_NEAR(100, 0.001, sum + share_of(&all, variant->elf, "_start"));
	EXPECT_EQ(before, disturbances(CORE));
}

/* Return: whether the event gives any sample. */
static bool sees_the_firmware(const char *event, bool exclude_hv)
{
	struct perf_event_attr attr = sampling_attr(PMU, event, 50000);
	struct sampler sampler;
	bool seen;

	attr.exclude_hv = exclude_hv;
	attr.exclude_kernel = !exclude_hv;
	attr.exclude_user = !exclude_hv;
	sampler = start_sampler(attr);
	event_enable(sampler.fd);
	sleep_ms(1);
	seen = count_samples(&sampler.ring);
	stop_sampler(&sampler);
	return seen;
}

TEST_F(aarch32, timer_and_counter_agree_on_the_exclude_bits)
{
	for (int exclude_hv = 0; exclude_hv < 2; exclude_hv++) {
		bool wanted = exclude_hv != (variant->el == 2);

		EXPECT_EQ(wanted, sees_the_firmware("a53_pc", exclude_hv));
		EXPECT_EQ(wanted, sees_the_firmware("a53_inst_retired", exclude_hv));
	}
}

TEST_HARNESS_MAIN
