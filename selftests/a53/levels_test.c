// SPDX-License-Identifier: GPL-2.0
/* Firmware at each exception level, with Secure debug on and off. */

#include <kselftest_harness.h>

#include "rig.h"

#define SAMPLE_NS 100000

FIXTURE(level) {};

FIXTURE_VARIANT(level) {
	int el;
	enum a53_auth debug;
};

FIXTURE_VARIANT_ADD(level, el1) { 1, A53_AUTH_ALL };
FIXTURE_VARIANT_ADD(level, el2) { 2, A53_AUTH_ALL };
FIXTURE_VARIANT_ADD(level, el3) { 3, A53_AUTH_ALL };
FIXTURE_VARIANT_ADD(level, el1_without_secure_debug) { 1, A53_AUTH_NON_SECURE };
FIXTURE_VARIANT_ADD(level, el2_without_secure_debug) { 2, A53_AUTH_NON_SECURE };

FIXTURE_SETUP(level)
{
	reset_board();
	set_debug(variant->debug);
	rig_start(CORE, variant->el);
	log_mark();
}

FIXTURE_TEARDOWN(level)
{
	reset_board();
}

static struct perf_event_attr excluding(struct perf_event_attr attr, int bits)
{
	attr.exclude_user = !!(bits & 1);
	attr.exclude_kernel = !!(bits & 2);
	attr.exclude_hv = !!(bits & 4);
	return attr;
}

/* EL1 and EL3 are "kernel", and EL2 is "hv". */
static bool excludes(int bits, int el)
{
	return bits & (el == 2 ? 4 : 2);
}

TEST_F(level, exclude_bits_select_what_is_counted)
{
	for (int bits = 0; bits < 8; bits++) {
		__u64 wanted = excludes(bits, variant->el) ? 0 : RIG_LOOP_INSTRUCTIONS(100);
		int fd = event_open(excluding(event_attr(PMU, "a53_inst_retired"), bits), -1);
		int cycles = event_open(excluding(event_attr(PMU, "a53_cpu_cycles"), bits), fd);

		event_enable(fd);
		rig_call(CORE, RIG_LOOP, 100);
		sleep_ms(10);
		EXPECT_EQ(wanted, event_count(fd));
		EXPECT_EQ(wanted, event_count(cycles));
		close(cycles);
		close(fd);
	}
	EXPECT_FALSE(log_has("a53"));
}

TEST_F(level, exclude_bits_select_what_is_sampled)
{
	for (int bits = 0; bits < 8; bits++) {
		int fd = event_open(excluding(sampling_attr(PMU, "a53_pc", SAMPLE_NS), bits), -1);
		const struct sample *sample;
		struct ring ring;

		if (!(bits & 1) != !(bits & 2)) {
			EXPECT_EQ(-EOPNOTSUPP, fd);
			EXPECT_TRUE(log_has("EL0 from EL1"));
			continue;
		}
		ring = ring_map(fd);
		event_enable(fd);
		sleep_ms(2);
		sample = ring_next(&ring);
		EXPECT_EQ(excludes(bits, variant->el), !sample);
		if (sample)
			EXPECT_EQ(FIRMWARE_BASE, sample->ip & -FIRMWARE_SIZE);
		ring_unmap(&ring);
		close(fd);
	}
}

TEST(exclude_user_means_el0)
{
	int user, kernel;

	reset_board();
	rig_start(CORE, 1);
	user = event_open(excluding(event_attr(PMU, "a53_inst_retired"), 6), -1);
	kernel = event_open(excluding(event_attr(PMU, "a53_inst_retired"), 5), user);
	event_enable(user);
	rig_call(CORE, RIG_USER_SPIN, 5000);
	EXPECT_EQ(2 * 5000 + 1, event_count(user));
	EXPECT_GT(event_count(kernel), 0);
	EXPECT_LT(event_count(kernel), 30);
}

FIXTURE(secure) {};

FIXTURE_SETUP(secure)
{
	reset_board();
	set_debug(A53_AUTH_NON_SECURE);
	log_mark();
}

FIXTURE_TEARDOWN(secure)
{
	reset_board();
}

TEST_F(secure, busy_firmware_is_refused_with_the_remedy)
{
	board_start_firmware(CORE, "shares.elf", 3);
	EXPECT_EQ(-EOPNOTSUPP, event_open(event_attr(PMU, "a53_inst_retired"), -1));
	EXPECT_TRUE(log_has("counting is prohibited in Secure state; enable Secure debug"));
	EXPECT_EQ(-EOPNOTSUPP, event_open(sampling_attr(PMU, "a53_pc", SAMPLE_NS), -1));
	EXPECT_TRUE(log_has("sampling is prohibited in Secure state; enable Secure debug"));
	EXPECT_STREQ("secure", pmu_file(PMU, "status"));
}

TEST_F(secure, timer_driven_firmware_is_refused_with_the_remedy)
{
	board_start_firmware(CORE, "control.elf", 3);
	for (int i = 0; i < 20; i++) {
		EXPECT_EQ(-EOPNOTSUPP, event_open(event_attr(PMU, "a53_inst_retired"), -1));
		EXPECT_EQ(-EOPNOTSUPP, event_open(sampling_attr(PMU, "a53_pc", SAMPLE_NS), -1));
		EXPECT_STREQ("secure", pmu_file(PMU, "status"));
	}
}

TEST_F(secure, firmware_that_starts_later_is_reported)
{
	int instructions = start_counting("a53_inst_retired");
	int lost = start_counting("a53_lost_time");

	board_start_firmware(CORE, "shares.elf", 3);
	sleep_ms(100);
	EXPECT_EQ(0, event_count(instructions));
	EXPECT_NEAR(100, 7, event_count(lost) / 1e6);
	EXPECT_TRUE(log_has("counting is prohibited in Secure state; enable Secure debug"));
}

TEST_F(secure, hidden_pcs_are_lost_samples_and_never_addresses)
{
	int fd = event_open(sampling_attr(PMU, "a53_pc", SAMPLE_NS), -1);
	struct ring ring = ring_map(fd);

	event_enable(fd);
	board_start_firmware(CORE, "shares.elf", 3);
	sleep_ms(20);
	EXPECT_EQ(NULL, ring_next(&ring));
	EXPECT_GT(event_read(fd).lost_samples, 150);
	EXPECT_TRUE(log_has("sampling is prohibited in Secure state; enable Secure debug"));
}

TEST_F(secure, spme_allows_counting_even_of_an_event_that_never_happens)
{
	int refills, lost;

	rig_start(CORE, 3);
	rig_call(CORE, RIG_WRITE_MDCR_EL3, MDCR_EL3_SPME);
	refills = start_counting(REFILL_NAME);
	lost = start_counting("a53_lost_time");
	rig_call(CORE, RIG_LOOP, 2000000);
	sleep_ms(20);
	board_inject(CORE, REFILL, 3);
	EXPECT_EQ(3, event_count(refills));
	EXPECT_EQ(0, event_count(lost));
	EXPECT_FALSE(log_has("a53"));
}

TEST_HARNESS_MAIN
