// SPDX-License-Identifier: GPL-2.0
/* A reader that runs a KVM guest. Of the guests' kernels, only Debian's has KVM. */

#include <kselftest_harness.h>

#include "linux.h"

TEST(a_guest_on_the_reader_costs_samples_and_never_lends_them_its_address)
{
	const struct sample *sample;
	struct ring ring;
	int fd;

	run_on_cpu(0);
	reset_board();
	rig_start(CORE, 1);
	log_mark();
	fd = event_open(sampling_attr(PMU, "a53_pc", NS_PER_MS), -1);
	ring = ring_map(fd);
	event_enable(fd);
	run_kvm_guest(1, 50);
	sleep_ms(10);
	event_disable(fd);

	while ((sample = ring_next(&ring))) {
		ASSERT_EQ(PERF_RECORD_MISC_USER, sample->header.misc);
		ASSERT_EQ(FIRMWARE_BASE, sample->ip & -FIRMWARE_SIZE);
	}
	EXPECT_NEAR(50, 10, event_read(fd).lost_samples);
	EXPECT_TRUE(log_has("KVM guest"));
}

TEST_HARNESS_MAIN
