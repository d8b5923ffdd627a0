// SPDX-License-Identifier: GPL-2.0
/* A reader that runs a KVM guest. Of the guests' kernels, only Debian's has KVM. */

#include <fcntl.h>
#include <linux/kvm.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <kselftest_harness.h>

#include "rig.h"

static void ignore_signal(int number)
{
}

/* Runs a guest that only spins, until a signal comes. */
static void run_kvm_guest(struct __test_metadata *_metadata, unsigned int ms)
{
	const __u32 spin_for_ever = 0x14000000;
	struct kvm_userspace_memory_region memory = { .memory_size = 4096 };
	int vm = ioctl(open("/dev/kvm", O_RDWR), KVM_CREATE_VM, 0), cpu;
	__u32 *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kvm_vcpu_init init;

	ASSERT_GE(vm, 0);
	*code = spin_for_ever;
	memory.userspace_addr = (unsigned long)code;
	ASSERT_EQ(0, ioctl(vm, KVM_SET_USER_MEMORY_REGION, &memory));
	cpu = ioctl(vm, KVM_CREATE_VCPU, 0);
	ASSERT_EQ(0, ioctl(vm, KVM_ARM_PREFERRED_TARGET, &init));
	ASSERT_EQ(0, ioctl(cpu, KVM_ARM_VCPU_INIT, &init));

	signal(SIGALRM, ignore_signal);
	ualarm(ms * 1000, 0);
	ASSERT_EQ(-1, ioctl(cpu, KVM_RUN, 0));
	ASSERT_EQ(EINTR, errno);
}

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
	run_kvm_guest(_metadata, 50);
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
