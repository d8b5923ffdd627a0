// SPDX-License-Identifier: GPL-2.0
/* Hyper-Threading: two logical CPUs that share one set of registers. */

#include <kselftest_harness.h>

#include "harness.h"

#define MISPREDICTED "retired_mispred_branch_type"

static const char *no_threads(void)
{
	return no_pmu() ?: is_second_thread(1) ? NULL : "CPU 1 is not a second thread";
}

static const char *no_model_threads(void)
{
	return no_model() ?: no_threads();
}

TEST_UNLESS(no_threads, the_miscounted_event_is_refused_wherever_it_could_reach_thread_1)
{
	struct perf_event_attr attr = event_attr(PMU, MISPREDICTED);

	log_mark();
	EXPECT_EQ(-EOPNOTSUPP, event_open_on(attr, -1, 1, -1));
	EXPECT_TRUE(log_has("miscounts " MISPREDICTED " on a core's second thread"));
	EXPECT_EQ(-EOPNOTSUPP, event_open_on(attr, 0, 1, -1));
	EXPECT_EQ(-EOPNOTSUPP, event_open_on(attr, 0, -1, -1));
	EXPECT_GE(event_open_on(attr, -1, 0, -1), 0);
	EXPECT_GE(event_open_on(attr, 0, 0, -1), 0);
}

/* When this fails, the p4 driver has been fixed and the refusal can go. */
TEST_UNLESS(no_model_threads, as_a_raw_event_it_does_miscount)
{
	struct perf_event_attr attr = event_attr(PMU, MISPREDICTED);
	int fd;

	attr.type = PERF_TYPE_RAW;
	attr.config = 0x3600040000000000;
	fd = start_on_self(attr, -1);
	for (int cpu = 0; cpu < 2; cpu++) {
		run_on_cpu(cpu);
		model_inject(MISPREDICTED, 0x02, 1000000000);
	}
	/* In place of its own events, thread 1 counts what its ESCR was last set to. */
	EXPECT_EQ(1, event_count(fd) / 1000000000);
}

TEST_UNLESS(no_model_threads, each_thread_counts_its_own_events)
{
	int fd[2];

	for (int cpu = 0; cpu < 2; cpu++) {
		fd[cpu] = event_open_on(event_attr(PMU, "itlb_reference"), -1, cpu, -1);
		event_enable(fd[cpu]);
	}
	for (int cpu = 0; cpu < 2; cpu++) {
		run_on_cpu(cpu);
		model_inject("itlb_reference", 0x02, 10 + cpu);
	}
	EXPECT_EQ(10, event_count(fd[0]));
	EXPECT_EQ(11, event_count(fd[1]));
}

TEST_UNLESS(no_model_threads, with_thread_1_offline_a_task_can_have_the_event)
{
	int fd;

	set_cpu_online(1, false);
	fd = start_on_self(event_attr(PMU, MISPREDICTED), -1);
	model_inject(MISPREDICTED, 0x02, 10);
	EXPECT_EQ(10, event_count(fd));
	close(fd);
	set_cpu_online(1, true);
}

TEST_UNLESS(no_threads, thread_1_stays_offline_while_the_event_could_reach_it)
{
	/* On any CPU, on thread 0 alone, and on thread 1 alone. */
	for (int cpu = -1; cpu <= 1; cpu++) {
		int fd;

		set_cpu_online(1, false);
		fd = event_open_on(event_attr(PMU, MISPREDICTED), 0, cpu, -1);
		EXPECT_GE(fd, 0);
		log_mark();
		EXPECT_EQ(cpu ? EBUSY : 0, write_file("/sys/devices/system/cpu/cpu1/online", "1"));
		EXPECT_EQ(!!cpu, log_has("CPU 1 stays offline"));
		close(fd);
		set_cpu_online(1, true);
	}
}

TEST_HARNESS_MAIN
