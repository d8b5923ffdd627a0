// SPDX-License-Identifier: GPL-2.0
/* Sampling on counter overflow. The skid needs -icount. */

#include <kselftest_harness.h>

#include "rig.h"

/* Of firmware/phases.c. */
#define INSTRUCTIONS_PER_PHASE	1200000
#define LOADS_PER_PHASE		(INSTRUCTIONS_PER_PHASE / 3)

FIXTURE(overflow) {};

FIXTURE_SETUP(overflow)
{
	reset_board();
	board_switch(CORE, A53_UNKNOWN_IS_JUNK, true);
	board_start_firmware(CORE, "phases.elf", 1);
	log_mark();
}

FIXTURE_TEARDOWN(overflow)
{
	reset_board();
}

TEST_F(overflow, loads_blame_the_phase_that_loads)
{
	const struct profile *profile =
		take_profile(sampling_attr(PMU, "a53_ld_retired", 20011), 3000);

	EXPECT_LE(median_skid(), 4);
	EXPECT_NEAR(100, 1, share_of(profile, "phases.elf", "loading"));
	EXPECT_FALSE(log_has("a53"));
}

TEST_F(overflow, cycles_blame_both_phases)
{
	const struct profile *profile =
		take_profile(sampling_attr(PMU, "a53_cpu_cycles", 100003), 2000);

	EXPECT_NEAR(50, 2, share_of(profile, "phases.elf", "loading"));
	EXPECT_NEAR(50, 2, share_of(profile, "phases.elf", "spinning"));
}

TEST_F(overflow, a_frequency_is_met_without_shifting_the_blame)
{
	struct perf_event_attr attr = sampling_attr(PMU, "a53_ld_retired", 4000);
	const struct profile *profile;
	__u64 start = now_ns();

	attr.freq = 1;
	profile = take_profile(attr, 1500);
	EXPECT_NEAR(4000, 600, 1500 / ((now_ns() - start) / 1e9));
	EXPECT_NEAR(100, 1.5, share_of(profile, "phases.elf", "loading"));
}

TEST_F(overflow, each_period_gives_one_sample_even_a_period_of_one)
{
	int rare, common;
	struct ring rare_ring, common_ring;

	rig_start(CORE, 1);
	rare = event_open(sampling_attr(PMU, "a53_tlb_err", 1), -1);
	common = event_open(sampling_attr(PMU, REFILL_NAME, 1000), -1);
	rare_ring = ring_map(rare);
	common_ring = ring_map(common);
	event_enable(rare);
	event_enable(common);
	for (int i = 0; i < 100; i++) {
		board_inject(CORE, 0xd2, 1);
		board_inject(CORE, REFILL, 333);
		sleep_ms(1);
	}
	EXPECT_EQ(100, count_samples(&rare_ring));
	EXPECT_EQ(33, count_samples(&common_ring));
	EXPECT_EQ(33300, event_count(common));
	EXPECT_EQ(0, event_read(common).lost_samples);
}

TEST_F(overflow, a_period_can_be_longer_than_a_wrap)
{
	struct ring ring;
	int fd;

	rig_start(CORE, 1);
	fd = event_open(sampling_attr(PMU, REFILL_NAME, 5000000000), -1);
	ring = ring_map(fd);
	event_enable(fd);
	for (int i = 0; i < 300; i++) {
		board_inject(CORE, REFILL, 40000000);
		sleep_ms(10);
	}
	EXPECT_EQ(2, count_samples(&ring));
	EXPECT_EQ(12000000000, event_count(fd));
}

TEST_F(overflow, a_tiny_period_leaves_linux_most_of_its_time)
{
	int fd = event_open(sampling_attr(PMU, "a53_inst_retired", 1), -1);
	struct ring ring = ring_map(fd);
	__u64 cost[2];

	/* In instructions, because under -icount the firmware takes time from the owner. */
	run_on_cpu(0);
	for (int sampling = 0; sampling < 2; sampling++) {
		if (sampling)
			event_enable(fd);
		cost[sampling] = -board_event_total(0, INST_RETIRED);
		spin(20000000);
		cost[sampling] += board_event_total(0, INST_RETIRED);
	}
	event_disable(fd);

	TH_LOG("the owner kept %llu%% of its time", 100 * cost[0] / cost[1]);
	EXPECT_LE(3 * cost[1], 4 * cost[0]);
	EXPECT_GT(count_samples(&ring), 100);
	EXPECT_GT(event_read(fd).lost_samples, 0);
	EXPECT_TRUE(log_has("raise the period"));
}

TEST_F(overflow, an_interrupt_that_never_arrives_is_noticed)
{
	int fd = event_open(sampling_attr(PMU, "a53_ld_retired", 100000), -1);
	struct ring ring = ring_map(fd);

	board_switch(CORE, A53_OVERFLOW_IRQ_CUT, true);
	event_enable(fd);
	sleep_ms(50);
	EXPECT_TRUE(log_has("interrupt never arrived"));
	EXPECT_EQ(0, count_samples(&ring));
	EXPECT_GT(event_read(fd).lost_samples, 50);

	board_switch(CORE, A53_OVERFLOW_IRQ_CUT, false);
	sleep_ms(20);
	EXPECT_GT(count_samples(&ring), 10);
}

TEST_F(overflow, sampling_carries_on_after_a_restart)
{
	int fd = event_open(sampling_attr(PMU, "a53_ld_retired", 100000), -1);
	struct ring ring = ring_map(fd);

	run_on_cpu(0);
	event_enable(fd);
	board_command(CORE, A53_START);
	sleep_ms(10);
	count_samples(&ring);
	sleep_ms(24);
	EXPECT_NEAR(10 * LOADS_PER_PHASE / 100000, 5, count_samples(&ring));
}

TEST_HARNESS_MAIN
