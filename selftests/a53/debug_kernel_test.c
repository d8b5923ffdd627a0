// SPDX-License-Identifier: GPL-2.0
/*
 * On the debug kernel and the board of coresight.dts. A finding of lockdep or
 * KASAN fails the whole guest.
 */

#include <kselftest_harness.h>

#include "batches.h"
#include "halts.h"
#include "linux.h"

#define TIMEOUT_S 120
#define LOAD_CPU_DEBUG "insmod /lib/modules/kernel/coresight-cpu-debug.ko enable=1"

FIXTURE(debug) {};

FIXTURE_SETUP(debug)
{
	run_on_cpu(0);
	reset_board();
}

FIXTURE_TEARDOWN(debug)
{
}

TEST_F_TIMEOUT(debug, coresight_cpu_debug_can_claim_and_lock_the_frame_at_any_time, TIMEOUT_S)
{
	int pc = event_open(sampling_attr(OUR_PMU, "a53_pc", 2 * NS_PER_MS), -1);
	int loads = event_open(user_loads_attr(OUR_PMU), -1);
	struct ring ring = ring_map(pc);
	const struct sample *sample;
	int total = 0, right = 0;
	pid_t child;

	ASSERT_EQ(0, system(LOAD_CPU_DEBUG));
	ASSERT_EQ(0, system("grep -q fee10000.debug /proc/iomem"));
	ASSERT_EQ(3, board_read32(DEBUG_FRAME(OUR_CORE) + LSR));
	/* Once more during a count, whose poll opens the lock again too soon for us to see it. */
	event_enable(loads);
	ASSERT_EQ(0, system("rmmod coresight_cpu_debug && " LOAD_CPU_DEBUG));

	child = start_spinner(OUR_CORE);
	event_enable(pc);
	sleep_ms(40);
	event_disable(pc);
	stop_child(child);
	for (; (sample = ring_next(&ring)); total++)
		right += sample->pid == child;
	EXPECT_GT(total, 10);
	EXPECT_GT(right, total * 3 / 4);
	EXPECT_EQ(1000, count_user_loads(loads, OUR_CORE, 1000));

	ring_unmap(&ring);
	close(pc);
	close(loads);
	ASSERT_EQ(0, system("rmmod extpmu_a53 && insmod /lib/modules/extpmu_a53.ko"));
	EXPECT_STREQ("ready", pmu_file(OUR_PMU, "status"));
}

TEST_F_TIMEOUT(debug, every_path_keeps_the_locking_rules, TIMEOUT_S)
{
	int pc, overflow, refills, busy, lost;
	struct ring ring;

	rig_start(CORE, 1);
	pc = event_open(sampling_attr(PMU, "a53_pc", 5 * NS_PER_MS), -1);
	refills = event_open(event_attr(PMU, REFILL_NAME), pc);
	lost = event_open(event_attr(PMU, "a53_lost_time"), pc);
	overflow = event_open(sampling_attr(PMU, "a53_tlb_err", 10), -1);
	ring = ring_map(overflow);
	event_enable(pc);
	event_enable(overflow);
	start_counting_on(OUR_PMU, REFILL_NAME);

	rig_restart(CORE);
	sleep_ms(20);
	ASSERT_EQ(0, write_file(PMU_FOLDER "/" PMU "/cpumask", "2"));
	set_cpu_online(2, false);
	set_cpu_online(2, true);

	busy = start_counting("a53_busy_time");
	board_inject(CORE, REFILL, 7);
	board_inject(CORE, 0xd2, 10);
	sleep_ms(5);
	EXPECT_EQ(0, event_count(busy));
	EXPECT_EQ(7, event_count(refills));
	EXPECT_GT(event_count(lost), 0);
	EXPECT_NE(NULL, ring_next(&ring));
}

TEST_F_TIMEOUT(debug, a_core_can_be_halted_for_its_stack, TIMEOUT_S)
{
	struct perf_event_attr attr = stack_attr(PMU);
	struct sampler sampler;

	start_checksum(1);
	attr.sample_period = 2 * NS_PER_MS;
	sampler = start_sampler(attr);
	halt_for(sampler.fd, 8);
	EXPECT_TRUE(checksum_holds());
	board_command(CORE, A53_HOLD_RESET);
	EXPECT_GE(count_samples(&sampler.ring), 8);
}

/* perf waits for a grace period when it moves an event to another CPU. */
static __u64 wait_for_rcu_ms(const char *cpu)
{
	__u64 start = now_ns();

	if (write_file(PMU_FOLDER "/" OUR_PMU "/cpumask", cpu))
		abort();
	return (now_ns() - start) / NS_PER_MS;
}

TEST_F_TIMEOUT(debug, the_reader_stays_usable_at_1_mhz, TIMEOUT_S)
{
	struct extpmu_a53_reads reads = make_up_rtos();
	struct perf_event_attr attr = batch_attr(PMU, MEGAHERTZ_NS);
	const struct batches *all;
	struct sampler sampler;

	run_on_cpu(1);
	rig_start(CORE, 1);
	ASSERT_EQ(0, write_file(PMU_FOLDER "/" PMU "/cpumask", "0"));
	start_counting_on(OUR_PMU, "a53_lost_time");
	attr.config2 = define_reads(PMU, &reads, NULL);
	sampler = start_sampler(attr);
	event_enable(sampler.fd);
	sleep_ms(20);
	EXPECT_NEAR(0, 60, wait_for_rcu_ms("1"));
	wait_for_rcu_ms("0");

	/* These have to run on the reader. */
	run_on_cpu(0);
	spin(100000);
	rig_restart(CORE);
	ASSERT_EQ(0, write_file(PMU_FOLDER "/" PMU "/cpumask", "2"));
	sleep_ms(5);
	set_cpu_online(2, false);
	set_cpu_online(2, true);

	count_samples(&sampler.ring);
	run_on_cpu(1);
	all = sample_for(&sampler, 20);
	TH_LOG("%u samples in 20 ms, at most %llu ns apart", all->count, all->longest_ns);
	EXPECT_GT(all->count, 200);
	stop_sampler(&sampler);
}

TEST_HARNESS_MAIN
