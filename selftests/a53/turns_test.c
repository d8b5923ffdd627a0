// SPDX-License-Identifier: GPL-2.0
/* More events than counters, on a periodic load. Needs -icount. */

#include <kselftest_harness.h>

#include "rig.h"

#define LD_RETIRED	0x06
#define GROUPS		5
#define GROUP_SIZE	4

/* As perf stat scales it. */
static double estimate(struct reading reading)
{
	return (double)reading.count * reading.enabled_ns / reading.running_ns;
}

/* Members alternate between loads and instructions. Six counters hold one group at a time. */
static void open_groups(int fds[GROUPS][GROUP_SIZE])
{
	for (int group = 0; group < GROUPS; group++)
		for (int i = 0; i < GROUP_SIZE; i++)
			fds[group][i] = event_open(event_attr(PMU, i % 2 ? "a53_inst_retired" :
									   "a53_ld_retired"),
						   i ? fds[group][0] : -1);
	for (int group = 0; group < GROUPS; group++)
		event_enable(fds[group][0]);
}

FIXTURE(loop) {};

FIXTURE_VARIANT(loop) {
	unsigned int period_us, work_us;
	bool cycles_run_in_wfi;
};

FIXTURE_VARIANT_ADD(loop, of_20_hz) { 50000, 4000 };
FIXTURE_VARIANT_ADD(loop, of_20_hz_in_short_bursts) { 50000, 300 };
FIXTURE_VARIANT_ADD(loop, of_50_hz_with_cycles_in_wfi) { 20000, 1000, true };
FIXTURE_VARIANT_ADD(loop, of_250_hz) { 4000, 400 };
FIXTURE_VARIANT_ADD(loop, of_1_khz) { 1000, 50 };

FIXTURE_SETUP(loop)
{
	reset_board();
	board_switch(CORE, A53_WFI_CYCLES_RUN, variant->cycles_run_in_wfi);
	start_bursts(variant->period_us, variant->work_us);
	log_mark();
}

FIXTURE_TEARDOWN(loop)
{
	reset_board();
}

TEST_F(loop, gives_every_group_the_true_rate_in_3_s)
{
	int fds[GROUPS][GROUP_SIZE];
	double instructions;

	open_groups(fds);
	instructions = -(double)board_event_total(CORE, INST_RETIRED);
	sleep_ms(3000);
	instructions += board_event_total(CORE, INST_RETIRED);

	for (int group = 0; group < GROUPS; group++) {
		struct reading loads, all;

		event_disable(fds[group][0]);
		loads = event_read(fds[group][0]);
		all = event_read(fds[group][1]);
		ASSERT_GT(loads.running_ns, 0);
		EXPECT_NEAR(25, 10, 100.0 * loads.count / all.count);
		EXPECT_NEAR(100, 10, 100 * estimate(all) / instructions);
	}
	EXPECT_FALSE(log_has("a53"));
}

FIXTURE(turns) {};

FIXTURE_SETUP(turns)
{
	reset_board();
	log_mark();
}

FIXTURE_TEARDOWN(turns)
{
	reset_board();
}

TEST_F(turns, give_single_events_their_true_totals)
{
	double loads, instructions;
	int fds[12];

	start_bursts(8000, 1000);
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = start_counting(i < 6 ? "a53_ld_retired" : "a53_inst_retired");
	loads = -(double)board_event_total(CORE, LD_RETIRED);
	instructions = -(double)board_event_total(CORE, INST_RETIRED);
	sleep_ms(3000);
	loads += board_event_total(CORE, LD_RETIRED);
	instructions += board_event_total(CORE, INST_RETIRED);

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		EXPECT_NEAR(100, 10,
			    100 * estimate(event_read(fds[i])) / (i < 6 ? loads : instructions));
}

TEST_F(turns, that_are_too_few_give_no_value_and_the_reason)
{
	int fds[GROUPS][GROUP_SIZE];

	start_bursts(10000, 500);
	open_groups(fds);
	sleep_ms(30);
	for (int group = 0; group < GROUPS; group++) {
		struct reading reading = event_read(fds[group][0]);

		EXPECT_GT(reading.enabled_ns, 30 * NS_PER_MS);
		EXPECT_EQ(0, reading.running_ns);
		EXPECT_EQ(0, reading.count);
	}
	sleep_ms(1);
	EXPECT_TRUE(log_has("too few turns"));
}

TEST_F(turns, never_scale_a_single_job)
{
	int fds[12];

	rig_start(CORE, 1);
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = start_counting("a53_inst_retired");
	sleep_ms(500);
	rig_call(CORE, RIG_LOOP, 100);
	sleep_ms(500);

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		EXPECT_EQ(0, event_read(fds[i]).running_ns);
}

/* Return: the samples of a53_pc at 120 Hz in one second, beside @others. */
static unsigned int samples_beside(struct perf_event_attr others, int count)
{
	int fds[count], pc = event_open(sampling_attr(PMU, "a53_pc", 8333333), -1);
	struct ring ring = ring_map(pc);
	unsigned int samples;

	for (int i = 0; i < count; i++) {
		fds[i] = event_open(others, -1);
		event_enable(fds[i]);
	}
	event_enable(pc);
	sleep_ms(1000);
	samples = count_samples(&ring);

	ring_unmap(&ring);
	close(pc);
	for (int i = 0; i < count; i++)
		close(fds[i]);
	return samples;
}

/* The random intervals give a standard deviation of 3 samples. */
TEST_F(turns, leave_the_pc_its_rate)
{
	rig_start(CORE, 1);
	EXPECT_NEAR(120, 13, samples_beside(event_attr(PMU, REFILL_NAME), 20));
	/* perf itself has to multiplex these. */
	EXPECT_NEAR(120, 13, samples_beside(sampling_attr(PMU, REFILL_NAME, 1000), 8));
}

TEST_F(turns, that_perf_gives_keep_a_sampled_group_in_its_period)
{
	int pc[2], samples = 0;
	struct ring rings[2];

	rig_start(CORE, 1);
	for (int group = 0; group < 2; group++) {
		pc[group] = event_open(sampling_attr(PMU, "a53_pc", 10 * NS_PER_MS), -1);
		for (int i = 0; i < 4; i++)
			ASSERT_GE(event_open(event_attr(PMU, REFILL_NAME), pc[group]), 0);
		rings[group] = ring_map(pc[group]);
		event_enable(pc[group]);
	}
	sleep_ms(2000);
	for (int group = 0; group < 2; group++) {
		samples = count_samples(&rings[group]);
		EXPECT_NEAR(event_read(pc[group]).running_ns / 1e7, 12, samples);
		EXPECT_NEAR(100, 25, samples);
	}
}

TEST_F(turns, take_no_periods_from_a_sampling_event)
{
	int fd = event_open(sampling_attr(PMU, REFILL_NAME, 10), -1);
	struct ring ring = ring_map(fd);

	rig_start(CORE, 1);
	for (int i = 0; i < 12; i++)
		start_counting("a53_inst_retired");
	event_enable(fd);
	for (int i = 0; i < 100; i++) {
		board_inject(CORE, REFILL, 10);
		sleep_ms(1);
	}
	EXPECT_EQ(100, count_samples(&ring));
}

TEST_F(turns, of_others_cost_a_pinned_event_nothing)
{
	struct perf_event_attr attr = event_attr(PMU, "a53_inst_retired");
	struct reading reading;
	__u64 truth;
	int fd;

	start_bursts(1000, 500);
	board_command(CORE, A53_HALT);
	attr.pinned = 1;
	fd = event_open(attr, -1);
	event_enable(fd);
	truth = -board_event_total(CORE, INST_RETIRED);
	board_command(CORE, A53_RESUME);

	for (int i = 0; i < 12; i++) {
		struct perf_event_attr other = event_attr(PMU, "a53_ld_retired");

		/* perf reschedules every pinned event for a new one. */
		other.pinned = i < 3;
		event_enable(event_open(other, -1));
		sleep_ms(2);
	}
	board_command(CORE, A53_HALT);
	truth += board_event_total(CORE, INST_RETIRED);
	reading = event_read(fd);
	EXPECT_EQ(truth, reading.count);
	EXPECT_EQ(reading.enabled_ns, reading.running_ns);
}

TEST_HARNESS_MAIN
