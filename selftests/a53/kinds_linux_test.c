// SPDX-License-Identifier: GPL-2.0
/* Linux on any kind of core. On those of Armv8.2 its kernel runs at EL2, with VHE. */

#include <sys/prctl.h>

#include <extpmu/a53.h>
#include <kselftest_harness.h>

#include "kinds.h"

#define SAMPLE_NS 20000

enum { USER = 1, KERNEL = 2, HV = 4 };

struct seen {
	unsigned int user, kernel, guest;
};

static struct perf_event_attr excluding(struct perf_event_attr attr, int bits)
{
	attr.exclude_user = !!(bits & USER);
	attr.exclude_kernel = !!(bits & KERNEL);
	attr.exclude_hv = !!(bits & HV);
	return attr;
}

/* Sorts the samples of 4 ms in which @child has the core. */
static struct seen watch(struct __test_metadata *_metadata, int core, pid_t child,
			 struct perf_event_attr attr)
{
	int fd = event_open(attr, -1);
	struct ring ring = ring_map(fd);
	const struct sample *sample;
	struct seen seen = {};

	event_enable(fd);
	sleep_ms(4);
	event_disable(fd);
	while ((sample = ring_next(&ring))) {
		bool kernel = sample->header.misc == PERF_RECORD_MISC_KERNEL;

		EXPECT_EQ(core, sample->cpu);
		EXPECT_EQ(kernel ? 0xffff : 0, sample->ip >> 48);
		seen.guest += sample->pid == EXTPMU_A53_FIRMWARE_PID(number_of(core));
		seen.kernel += sample->pid == child && kernel;
		seen.user += sample->pid == child && !kernel;
	}
	/* The ring stays mapped, because freeing it would stall the reader in a later window. */
	close(fd);
	return seen;
}

TEST(samples_have_their_task_and_mode_and_obey_the_exclude_bits)
{
	reset_board();
	run_on_cpu(0);
	for (int core = 1; core <= OUR_CORE; core++) {
		pid_t child = start_syscaller(core);

		for (int bits = 0; bits <= HV; bits += bits ?: 1) {
			struct perf_event_attr attr = sampling_on(core, "pc", SAMPLE_NS);
			struct seen seen = watch(_metadata, core, child, excluding(attr, bits));

			TH_LOG("excluding %d: %u user, %u kernel", bits, seen.user, seen.kernel);
			EXPECT_EQ(!!(bits & USER), !seen.user);
			EXPECT_EQ(!!(bits & KERNEL), !seen.kernel);
			EXPECT_EQ(0, seen.guest);
			if (!(bits & (USER | KERNEL)))
				EXPECT_GT(seen.user + seen.kernel, 190);
		}
		stop_child(child);
	}
}

static __u64 count_while_calling(int bits)
{
	int fd = event_open(excluding(counting_on(OUR_CORE, "inst_retired"), bits), -1);
	__u64 count;

	event_enable(fd);
	sleep_ms(2);
	count = event_count(fd);
	close(fd);
	return count;
}

TEST(counts_are_exact_and_the_kernel_is_never_taken_for_a_hypervisor)
{
	const char *event = kind_of(OUR_CORE)->loads ?: "mem_access";
	int fd = event_open(excluding(counting_on(OUR_CORE, event), KERNEL), -1);
	pid_t child;

	event_enable(fd);
	EXPECT_EQ(100000, count_user_loads(fd, OUR_CORE, 100000));

	run_on_cpu(0);
	child = start_syscaller(OUR_CORE);
	EXPECT_GT(count_while_calling(USER | HV), 500000);
	EXPECT_EQ(0, count_while_calling(USER | KERNEL));
	stop_child(child);
}

static void check_guest(struct __test_metadata *_metadata, int el)
{
	struct perf_event_attr attr = sampling_on(OUR_CORE, "pc", SAMPLE_NS);
	pid_t child = fork();
	struct seen seen;

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		run_on_cpu(OUR_CORE);
		run_kvm_guest(el, 900);
		_exit(0);
	}
	sleep_ms(30);
	seen = watch(_metadata, OUR_CORE, child, attr);
	EXPECT_GT(seen.guest, 180);
	EXPECT_EQ(0, seen.user);
	attr_add_terms(&attr, pmu_for(OUR_CORE), "by_vmid=1");
	EXPECT_EQ(0, watch(_metadata, OUR_CORE, child, attr).guest);
	stop_child(child);
}

TEST(a_kvm_guest_never_passes_for_linux)
{
	run_on_cpu(0);
	check_guest(_metadata, 1);
	check_guest(_metadata, 0);
}

TEST_HARNESS_MAIN
