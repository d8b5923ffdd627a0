// SPDX-License-Identifier: GPL-2.0
/* The cores that Linux runs: 0 and 1 under armv8_pmuv3, and 2 with its counters ours. */

#include <glob.h>
#include <pthread.h>
#include <sched.h>

#include <extpmu/a53.h>
#include <kselftest_harness.h>

#include "linux.h"

#define PERIOD_NS (50000 * slowdown())

FIXTURE(linux_core) {};

FIXTURE_SETUP(linux_core)
{
	run_on_cpu(0);
	reset_board();
	/* Linux frees the last test's ring a little later, with interrupts off for 300 us. */
	sleep_ms(250 * slowdown());
	log_mark();
}

FIXTURE_TEARDOWN(linux_core)
{
	for (int cpu = 0; cpu < 3; cpu++)
		set_cpu_online(cpu, true);
	write_file(PMU_FOLDER "/" OUR_PMU "/cpumask", "0");
	write_file(PMU_FOLDER "/" PMU "/cpumask", "0");
	reset_board();
}

struct census {
	int total, kernel, of_task, of_firmware, misfits;
};

static struct census take_census(struct ring *ring, int core, __u32 pid, __u32 tid)
{
	const struct sample *sample;
	struct census census = {};

	while ((sample = ring_next(ring))) {
		bool kernel = sample->header.misc == PERF_RECORD_MISC_KERNEL;

		census.total++;
		census.kernel += kernel;
		census.of_task += sample->pid == pid && sample->tid == tid;
		census.of_firmware += sample->pid == EXTPMU_A53_FIRMWARE_PID(core);
		census.misfits += sample->cpu != core || kernel != sample->ip >> 63;
	}
	return census;
}

static struct census sample_for(int ms, struct perf_event_attr attr, int core, __u32 pid, __u32 tid)
{
	int fd = event_open(attr, -1);
	struct ring ring = ring_map(fd);
	struct census census;

	event_enable(fd);
	sleep_ms(ms * slowdown());
	event_disable(fd);
	census = take_census(&ring, core, pid, tid);
	ring_unmap(&ring);
	close(fd);
	return census;
}

static struct perf_event_attr pc_attr(void)
{
	return sampling_attr(OUR_PMU, "a53_pc", PERIOD_NS);
}

TEST_F(linux_core, under_armv8_pmuv3_lists_no_counter_and_refuses_one_by_number)
{
	glob_t found;

	ASSERT_EQ(0, glob(PMU_FOLDER "/a53_pmu_[01]/events/*[!t]", 0, NULL, &found));
	EXPECT_EQ(4, found.gl_pathc);
	EXPECT_NE(NULL, pmu_file("a53_pmu_0", "events/a53_pc"));
	EXPECT_NE(NULL, pmu_file("a53_pmu_1", "events/a53_lost_time"));

	EXPECT_EQ(-EBUSY, event_open(event_attr("a53_pmu_1", "event=0x11"), -1));
	EXPECT_TRUE(log_has("remove the core from the device tree's /pmu node"));
}

TEST_F(linux_core, under_armv8_pmuv3_keeps_that_drivers_counts_while_sampled)
{
	struct perf_event_attr loads = user_loads_attr("armv8_cortex_a53");
	int theirs = event_open_on(loads, -1, 1, -1);
	int ours = event_open(sampling_attr("a53_pmu_1", "a53_pc", PERIOD_NS), -1);
	struct ring ring = ring_map(ours);
	__u64 loop = 3000000 * slowdown();

	event_enable(theirs);
	event_enable(ours);
	EXPECT_EQ(loop, count_user_loads(theirs, 1, loop));
	EXPECT_GT(take_census(&ring, 1, getpid(), getpid()).of_task, 100);
	ring_unmap(&ring);
	close(ours);
	EXPECT_EQ(1000, count_user_loads(theirs, 1, 1000));
}

TEST_F(linux_core, of_ours_counts_exactly_and_armv8_pmuv3_keeps_off)
{
	int fd = event_open(user_loads_attr(OUR_PMU), -1);

	event_enable(fd);
	EXPECT_EQ(3000000, count_user_loads(fd, OUR_CORE, 3000000));
	EXPECT_LT(event_open_on(user_loads_attr("armv8_cortex_a53"), -1, OUR_CORE, -1), 0);
	EXPECT_FALSE(log_has("a53"));
}

static void *report_and_spin(void *tid)
{
	run_on_cpu(OUR_CORE);
	__atomic_store_n((pid_t *)tid, gettid(), __ATOMIC_RELEASE);
	spin(-1);
	return NULL;
}

TEST_F(linux_core, samples_name_the_process_and_the_thread)
{
	struct census census = sample_for(10, pc_attr(), OUR_CORE, 0, 0);
	pthread_t thread;
	pid_t tid = 0;

	/* First the idle task. */
	EXPECT_NEAR(census.total, 5, census.of_task);
	EXPECT_EQ(census.total, census.kernel);

	ASSERT_EQ(0, pthread_create(&thread, NULL, report_and_spin, &tid));
	while (!__atomic_load_n(&tid, __ATOMIC_ACQUIRE))
		sleep_ms(1);
	census = sample_for(20, pc_attr(), OUR_CORE, getpid(), tid);
	EXPECT_NEAR(400, 40, census.total);
	EXPECT_NEAR(census.total, 5, census.of_task);
	EXPECT_EQ(0, census.misfits);

	census = sample_for(20, sampling_attr(OUR_PMU, "a53_inst_retired", 2 * PERIOD_NS),
			    OUR_CORE, getpid(), tid);
	EXPECT_GT(census.total, 100);
	EXPECT_NEAR(census.total, 5, census.of_task);
}

TEST_F(linux_core, samples_use_the_events_pid_namespace)
{
	pid_t outsider = start_spinner(OUR_CORE), init;
	int status;

	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	init = fork();
	if (!init) {
		struct census outside = sample_for(10, pc_attr(), OUR_CORE, -1, -1), inside;

		/* The first child of a namespace's init has PID 2 there. */
		start_spinner(1);
		inside = sample_for(10, sampling_attr("a53_pmu_1", "a53_pc", PERIOD_NS), 1, 2, 2);
		_exit((outside.of_task > 150) + 2 * (inside.of_task > 150));
	}
	waitpid(init, &status, 0);
	stop_child(outsider);
	EXPECT_EQ(3, WEXITSTATUS(status));
}

TEST_F(linux_core, exclude_bits_split_user_from_kernel)
{
	pid_t child = start_syscaller(OUR_CORE);
	struct perf_event_attr attr = pc_attr();
	struct census all, user, kernel;

	all = sample_for(50, attr, OUR_CORE, child, child);
	attr.exclude_kernel = 1;
	user = sample_for(50, attr, OUR_CORE, child, child);
	attr.exclude_kernel = 0;
	attr.exclude_user = 1;
	kernel = sample_for(50, attr, OUR_CORE, child, child);
	stop_child(child);

	EXPECT_EQ(0, all.misfits);
	EXPECT_GT(user.total, 0);
	EXPECT_EQ(0, user.kernel);
	EXPECT_EQ(kernel.total, kernel.kernel);
	EXPECT_NEAR(all.total, 80, user.total + kernel.total);
}

TEST_F(linux_core, a_term_selects_one_vmid)
{
	static const struct {
		const char *terms;
		/* Samples of the hypervisor, and of its guest 5. */
		bool passes[2];
	} cases[] = {
		{ "vmid=0", { true, true } },
		{ "vmid=5", { false, true } },
		{ "vmid=6", { false, false } },
		{ "by_vmid", { false, false } },
	};

	for (int in_guest = 0; in_guest < 2; in_guest++) {
		rig_start(CORE, 2);
		if (in_guest)
			rig_call(CORE, RIG_ENTER_GUEST, 5);
		for (int i = 0; i < ARRAY_SIZE(cases); i++) {
			struct perf_event_attr attr = sampling_attr(PMU, "a53_pc", PERIOD_NS);

			attr_add_terms(&attr, PMU, cases[i].terms);
			EXPECT_EQ(cases[i].passes[in_guest],
				  sample_for(1, attr, CORE, 0, 0).of_firmware > 0)
				TH_LOG("%s", cases[i].terms);
		}
	}
	EXPECT_EQ(-EOPNOTSUPP, event_open(event_attr(PMU, "event=8,vmid=5"), -1));
	EXPECT_TRUE(log_has("VMID"));
}

TEST_F(linux_core, a_relocked_debug_frame_never_blames_the_wrong_task)
{
	pid_t first = start_spinner(OUR_CORE), second;
	int fd = event_open(pc_attr(), -1);
	struct ring ring = ring_map(fd);
	const struct sample *sample;
	int stale = 0, fresh = 0;

	event_enable(fd);
	sleep_ms(5 * slowdown());
	event_disable(fd);
	stop_child(first);
	second = start_syscaller(OUR_CORE);
	take_census(&ring, OUR_CORE, 0, 0);

	board_write32(DEBUG_FRAME(OUR_CORE) + LAR, 0);
	event_enable(fd);
	sleep_ms(20 * slowdown());
	event_disable(fd);
	stop_child(second);

	/* Kernel threads have their true share. A dead task may have lost its name. */
	while ((sample = ring_next(&ring))) {
		stale += sample->pid == first || sample->pid == (__u32)-1;
		fresh += sample->pid == second;
	}
	printf("# %d samples name the dead task, and %d the live one\n", stale, fresh);
	EXPECT_EQ(0, stale);
	EXPECT_GT(fresh, 300);
}

TEST_F(linux_core, is_never_its_own_reader_while_another_is_online)
{
	pid_t child;

	EXPECT_STRNE("0", pmu_file("a53_pmu_0", "cpumask"));
	EXPECT_STRNE("1", pmu_file("a53_pmu_1", "cpumask"));
	EXPECT_EQ(EINVAL, write_file(PMU_FOLDER "/" OUR_PMU "/cpumask", "2"));
	EXPECT_TRUE(log_has("the one being watched"));

	set_cpu_online(1, false);
	EXPECT_STREQ("2", pmu_file("a53_pmu_0", "cpumask"));
	set_cpu_online(2, false);
	EXPECT_STREQ("0", pmu_file("a53_pmu_0", "cpumask"));
	set_cpu_online(1, true);
	EXPECT_STREQ("1", pmu_file("a53_pmu_0", "cpumask"));

	child = start_spinner(0);
	EXPECT_GT(sample_for(10, sampling_attr("a53_pmu_0", "a53_pc", PERIOD_NS), 0, child,
			     child).of_task, 150);
	stop_child(child);
}

TEST_F(linux_core, can_be_lent_to_firmware_and_taken_back)
{
	int loads = event_open(user_loads_attr(OUR_PMU), -1);
	int instructions = start_counting_on(OUR_PMU, "a53_inst_retired");
	__u64 before;
	pid_t child;

	event_enable(loads);
	set_cpu_online(OUR_CORE, false);
	rig_start(OUR_CORE, 2);
	sleep_ms(5);
	EXPECT_STREQ("firmware", pmu_file(OUR_PMU, "runs"));
	before = event_count(instructions);
	rig_call(OUR_CORE, RIG_LOOP, 1000);
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(1000), event_count(instructions) - before);
	EXPECT_GT(sample_for(1, pc_attr(), OUR_CORE, 0, 0).of_firmware, 10);

	rig_call(OUR_CORE, RIG_PSCI_CPU_OFF, 0);
	set_cpu_online(OUR_CORE, true);
	EXPECT_STREQ("linux", pmu_file(OUR_PMU, "runs"));
	EXPECT_EQ(1000, count_user_loads(loads, OUR_CORE, 1000));
	child = start_spinner(OUR_CORE);
	EXPECT_GT(sample_for(10, pc_attr(), OUR_CORE, child, child).of_task, 150);
	stop_child(child);
}

TEST_F(linux_core, four_at_10_khz_lose_no_sample)
{
	struct ring rings[BOARD_CORES];
	int fds[BOARD_CORES];
	pid_t child;

	child = start_spinner(OUR_CORE);
	board_start_firmware(CORE, "shares.elf", 1);
	for (int core = 0; core < BOARD_CORES; core++) {
		char pmu[16];

		snprintf(pmu, sizeof(pmu), "a53_pmu_%d", core);
		fds[core] = event_open(sampling_attr(pmu, "a53_pc", 2 * PERIOD_NS), -1);
		rings[core] = ring_map(fds[core]);
	}
	for (int core = 0; core < BOARD_CORES; core++)
		event_enable(fds[core]);
	sleep_ms(300 * slowdown());
	for (int core = 0; core < BOARD_CORES; core++)
		event_disable(fds[core]);
	stop_child(child);

	for (int core = 0; core < BOARD_CORES; core++) {
		int samples = take_census(&rings[core], core, 0, 0).total;
		struct reading reading = event_read(fds[core]);

		EXPECT_EQ(0, reading.lost_samples);
		/* The dither leaves a standard deviation of 16. */
		EXPECT_NEAR(reading.enabled_ns / (2.0 * PERIOD_NS), 80, samples);
	}
}

TEST_HARNESS_MAIN
