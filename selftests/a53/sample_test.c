// SPDX-License-Identifier: GPL-2.0
/* Sampling by timer. The shares need -icount, where time follows the guest's work. */

#include <sys/ioctl.h>
#include <time.h>

#include <extpmu/a53.h>
#include <kselftest_harness.h>

#include "rig.h"

#define PERIOD_NS	100000
#define SAMPLES		10000
#define POINTS		1.5

static struct perf_event_attr pc_attr(void)
{
	return sampling_attr(PMU, "a53_pc", PERIOD_NS);
}

FIXTURE(pc) {};

FIXTURE_SETUP(pc)
{
	reset_board();
	log_mark();
}

FIXTURE_TEARDOWN(pc)
{
	reset_board();
}

static void expect_known_shares(struct __test_metadata *_metadata, const char *elf)
{
	const struct profile *profile;
	double first, second, third;

	board_start_firmware(CORE, elf, 1);
	sleep_ms(1);
	profile = take_profile(pc_attr(), SAMPLES);
	first = share_of(profile, elf, "first");
	second = share_of(profile, elf, "second");
	third = share_of(profile, elf, "third");
	EXPECT_NEAR(70, POINTS, first);
	EXPECT_NEAR(20, POINTS, second);
	EXPECT_NEAR(10, POINTS, third);
	EXPECT_NEAR(100, 0.001, first + second + third + share_of(profile, elf, "main"));
	EXPECT_FALSE(log_has("a53"));
}

TEST_F(pc, shares_are_true_at_64_bit_addresses)
{
	expect_known_shares(_metadata, "at-top/shares.elf");
}

TEST_F(pc, shares_are_true_of_a_loop_at_the_sampling_rate)
{
	expect_known_shares(_metadata, "locked.elf");
}

TEST_F(pc, samples_come_at_the_rate_and_describe_the_firmware)
{
	struct perf_event_attr attr = sampling_attr(PMU, "a53_pc", 5000);
	const struct sample *sample;
	__u64 start, last;
	struct ring ring;
	int fd, count = 0;

	attr.freq = 1;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	rig_start(CORE, 1);
	fd = event_open(attr, -1);
	ring = ring_map(fd);
	start = now_ns();
	event_enable(fd);
	sleep_ms(1000);
	event_disable(fd);

	for (last = start; (sample = ring_next(&ring)); last = sample->time, count++) {
		ASSERT_EQ(PERF_RECORD_MISC_USER, sample->header.misc);
		ASSERT_EQ(EXTPMU_A53_FIRMWARE_PID(CORE), sample->pid);
		/* Linux has no CPU for the core, and perf would look the number up. */
		ASSERT_EQ(0, sample->cpu);
		ASSERT_EQ(200000, sample->period);
		ASSERT_GT(sample->time, last);
	}
	EXPECT_LT(last, now_ns());
	EXPECT_NEAR(5000, 100, count);
	EXPECT_NEAR(1000, 1, event_count(fd) / 1e6);
}

TEST_F(pc, the_period_can_change_but_not_below_its_limit)
{
	__u64 period = 9999;
	int fd;

	rig_start(CORE, 1);
	EXPECT_EQ(-EINVAL, event_open(sampling_attr(PMU, "a53_pc", period), -1));
	EXPECT_TRUE(log_has("at least 10000"));
	fd = event_open(pc_attr(), -1);
	event_enable(fd);
	EXPECT_EQ(-1, ioctl(fd, PERF_EVENT_IOC_PERIOD, &period));
	period = 10000;
	EXPECT_EQ(0, ioctl(fd, PERF_EVENT_IOC_PERIOD, &period));
	period = 1ULL << 62;
	EXPECT_EQ(0, ioctl(fd, PERF_EVENT_IOC_PERIOD, &period));
}

TEST_F(pc, no_sample_is_never_an_address)
{
	const struct sample *sample;
	struct ring ring;
	int fd, count = 0;

	board_switch(CORE, A53_UNKNOWN_IS_JUNK, true);
	board_start_firmware(CORE, "shares.elf", 1);
	fd = event_open(pc_attr(), -1);
	ring = ring_map(fd);
	event_enable(fd);

	/* A reader cannot race with its own CPU. */
	run_on_cpu(0);
	board_command(CORE, A53_HALT);
	sleep_ms(10);
	EXPECT_NEAR(100, 15, event_read(fd).lost_samples);
	EXPECT_TRUE(log_has("gave no PC"));
	board_command(CORE, A53_HOLD_RESET);
	sleep_ms(10);
	board_command(CORE, A53_START);
	sleep_ms(10);

	for (; (sample = ring_next(&ring)); count++)
		ASSERT_EQ(FIRMWARE_BASE, sample->ip & -FIRMWARE_SIZE);
	EXPECT_NEAR(100, 15, count);
}

TEST_F(pc, a_wfi_that_hides_the_pc_shows_as_sleep)
{
	const struct profile *profile;
	int asleep = 0;

	set_debug(A53_AUTH_NON_SECURE);
	board_switch(CORE, A53_WFI_HIDES_PC, true);
	board_start_firmware(CORE, "control.elf", 1);
	profile = take_profile(pc_attr(), SAMPLES);
	for (int i = 0; i < SAMPLES; i++)
		asleep += profile->ip[i] == EXTPMU_A53_ASLEEP_IP;
	EXPECT_NEAR(70, POINTS, 100.0 * asleep / SAMPLES);
	EXPECT_NEAR(20, POINTS, share_of(profile, "control.elf", "filter"));
	EXPECT_FALSE(log_has("prohibited"));
}

/* Return: how often the core was disturbed while counted and sampled in every way. */
static __u64 measure_watched_core(struct __test_metadata *_metadata, bool send_sgi)
{
	__u64 before;
	int cycles, busy;

	board_start_firmware(CORE, "phases.elf", 1);
	sleep_ms(1);
	before = disturbances(CORE);
	cycles = start_counting("a53_cpu_cycles");
	busy = start_counting("a53_busy_time");
	take_profile(pc_attr(), 200);
	if (send_sgi)
		board_send_sgi(CORE);
	take_profile(sampling_attr(PMU, "a53_ld_retired", 50000), 100);
	EXPECT_GT(event_count(cycles), 0);
	close(cycles);
	close(busy);
	return disturbances(CORE) - before;
}

TEST_F(pc, the_watched_core_is_never_disturbed)
{
	EXPECT_EQ(0, measure_watched_core(_metadata, false));
}

TEST_F(pc, one_sgi_would_show_as_a_disturbance)
{
	EXPECT_EQ(1, measure_watched_core(_metadata, true));
	/* The rig acknowledges it, which this firmware never would. */
	rig_start(CORE, 1);
}

FIXTURE(wfi) {};

FIXTURE_VARIANT(wfi) {
	bool cycles_run;
};

FIXTURE_VARIANT_ADD(wfi, cycles_stop) { false };
FIXTURE_VARIANT_ADD(wfi, cycles_run) { true };

FIXTURE_SETUP(wfi)
{
	reset_board();
	board_switch(CORE, A53_WFI_CYCLES_RUN, variant->cycles_run);
	board_start_firmware(CORE, "control.elf", 1);
}

FIXTURE_TEARDOWN(wfi)
{
	reset_board();
}

TEST_F(wfi, timer_driven_firmware_is_measured_right)
{
	int busy = start_counting("a53_busy_time"), irqs = start_counting("a53_exc_irq");
	int cycles = start_counting("a53_cpu_cycles");
	const struct profile *profile = take_profile(sampling_attr(PMU, "a53_pc", 250000), SAMPLES);
	double ns = event_read(busy).enabled_ns;

	EXPECT_NEAR(70, POINTS, share_of(profile, "control.elf", "idle"));
	EXPECT_NEAR(20, POINTS, share_of(profile, "control.elf", "filter"));
	EXPECT_NEAR(10, POINTS, share_of(profile, "control.elf", "actuate"));
	EXPECT_NEAR(30, 2, 100 * event_count(busy) / ns);
	EXPECT_NEAR(1000, 3, event_count(irqs) / (ns / 1e9));
	/* Under -icount, the cores share each ns, and Linux takes a few percent. */
	EXPECT_NEAR(variant->cycles_run ? 100 : 30, 3, 100 * event_count(cycles) / ns);
}

TEST_HARNESS_MAIN
