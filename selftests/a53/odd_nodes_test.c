// SPDX-License-Identifier: GPL-2.0
/* On the board of odd-nodes.dts. */

#include <sys/mount.h>

#include <kselftest_harness.h>

#include "halts.h"

TEST(a_disabled_node_is_never_touched)
{
	EXPECT_EQ(NULL, pmu_file("a53_pmu_2", "type"));
	EXPECT_EQ(0, board_tally(2, A53_TALLY_ACCESSES));
}

TEST(a_wrong_node_is_rejected_with_its_cause)
{
	EXPECT_EQ(NULL, pmu_file("a53_pmu_0", "type"));
	EXPECT_EQ(0, system("dmesg | grep -q 'no Cortex-A53 PMU frame at that address'"));
	EXPECT_EQ(NULL, pmu_file("a53_pmu_1", "type"));
	EXPECT_EQ(0, system("dmesg | grep -q 'frames belong to different cores'"));
}

TEST(without_an_interrupt_counters_cannot_sample)
{
	rig_start(CORE, 1);
	log_mark();
	EXPECT_EQ(-EOPNOTSUPP, event_open(sampling_attr(PMU, "a53_ld_retired", 10000), -1));
	EXPECT_TRUE(log_has("needs its overflow interrupt"));
	EXPECT_STREQ("0", pmu_file(PMU, "caps/overflow_interrupt"));
	EXPECT_EQ(10, take_profile(sampling_attr(PMU, "a53_pc", 10000), 10)->samples);
}

TEST(without_a_cti_there_are_no_stacks)
{
	log_mark();
	EXPECT_EQ(-EOPNOTSUPP, event_open(stack_attr(PMU), -1));
	EXPECT_TRUE(log_has("add a \"cti\" frame"));
}

TEST(without_an_interrupt_totals_are_exact_across_wraps)
{
	rig_start(CORE, 1);
	EXPECT_EQ(WRAPPING_TOTAL, count_through_wraps(REFILL_NAME, REFILL));
}

TEST(only_whole_pages_that_linux_does_not_map_are_the_firmwares_memory)
{
	struct extpmu_a53_reads reads = make_up_rtos();
	int fd = open_device(PMU);
	struct sampler sampler;
	char byte;

	EXPECT_EQ(0, system("dmesg | grep -q 'serial@ff000000: Linux did not reserve it'"));
	EXPECT_EQ(0, system("dmesg | grep -q 'mapped@71000000: .*give it no-map'"));
	EXPECT_EQ(0, system("dmesg | grep -q 'ragged@72000000: .*whole pages'"));
	EXPECT_EQ(-1, pread(fd, &byte, 1, 0xff000000));
	EXPECT_EQ(-1, pread(fd, &byte, 1, 0x71000000));
	EXPECT_EQ(-1, pread(fd, &byte, 1, 0x72000000));

	rig_start(CORE, 1);
	write_bytes(0x73000000 + NAME_OFFSET, "elsewhere", 10);
	board_write64(CURRENT, 0x73000000);
	sampler = sample_with(&reads);
	EXPECT_STREQ("elsewhere", see_now(&sampler).name);
}

/* Lockdown lasts, so this comes last. */
TEST(lockdown_closes_the_memory_even_to_a_file_that_is_open)
{
	struct extpmu_a53_reads reads = make_up_rtos();
	int fd = open_device(PMU), id = define_reads(PMU, &reads, NULL);
	char byte;

	ASSERT_EQ(1, pread(fd, &byte, 1, FIRMWARE_BASE));
	ASSERT_EQ(0, mount("none", "/sys/kernel/security", "securityfs", 0, NULL));
	ASSERT_EQ(0, write_file("/sys/kernel/security/lockdown", "confidentiality"));
	EXPECT_EQ(-1, pread(fd, &byte, 1, FIRMWARE_BASE));
	EXPECT_EQ(EPERM, errno);
	EXPECT_EQ(-EPERM, open_device(PMU));
	EXPECT_EQ(-EPERM, event_open(reading_attr(PMU, "a53_pc", 50000, id), -1));
}

TEST_HARNESS_MAIN
