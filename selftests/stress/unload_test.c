// SPDX-License-Identifier: GPL-2.0
/* Unloading and unbinding, with events open and again and again. */

#include <glob.h>

#include <kselftest_harness.h>

#include "stress.h"

/* On the SH-4, perf's clock moves only at a tick. */
static bool keeps_running(int fd)
{
	__u64 before = event_read(fd).running_ns, limit = now_ns() + 1000 * NS_PER_MS;

	while (event_read(fd).running_ns == before)
		if (now_ns() > limit)
			return false;
	return true;
}

TEST(unloading_under_an_open_event_is_refused)
{
	for_each_pmu() {
		int fd;

		prepare_pmu(pmu);
		fd = open_usual(pmu);
		ASSERT_GE(fd, 0);
		release_pmus();

		EXPECT_EQ(EWOULDBLOCK, unload_module(pmu->module));
		EXPECT_TRUE(keeps_running(fd));
		close(fd);
		release_pmus();
		EXPECT_EQ(EEXIST, load_module(pmu->module));
	}
	EXPECT_EQ(EWOULDBLOCK, unload_module("extpmu_core"));
}

/* Only this architecture has PMUs that do not follow tasks. */
#ifdef __aarch64__

/* Return: a child that exits with unload_when_idle()'s result. It gives up @fd. */
static pid_t unload_in_child(const char *module, int fd)
{
	pid_t child = fork();

	if (!child) {
		close(fd);
		_exit(unload_when_idle(module));
	}
	return child;
}

/* Such an event does not pin our module, but perf goes on scheduling it through our PMU. */
TEST(unloading_waits_for_a_software_event_that_outlives_its_group)
{
	for_each_pmu() {
		struct perf_event_attr software = usual_attr(pmu);
		int leader, member, status;
		pid_t child;

		if (pmu->per_task)
			continue;
		software.type = PERF_TYPE_SOFTWARE;
		software.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
		leader = open_usual(pmu);
		member = event_open_on(software, -1, atoi(pmu_file(pmu->name, "cpumask")), leader);
		ASSERT_GE(member, 0);
		close(leader);

		log_mark();
		child = unload_in_child(pmu->module, member);
		while (!log_has("removal waits for the software events")) {
			ASSERT_EQ(0, waitpid(child, NULL, WNOHANG));
			sleep_ms(100);
		}
		EXPECT_TRUE(keeps_running(member));
		close(member);
		ASSERT_EQ(child, waitpid(child, &status, 0));
		EXPECT_EQ(0, status);
		ASSERT_EQ(0, load_module(pmu->module));
	}
}

/* perf leaves its timer running after the last event has closed. */
TEST(unloading_stops_the_multiplexing_timer)
{
	for_each_pmu() {
		struct perf_event_attr attr;
		char interval[96];
		int fds[8];

		if (pmu->per_task)
			continue;
		snprintf(interval, sizeof(interval), PMU_FOLDER "/%s/perf_event_mux_interval_ms",
			 pmu->name);
		ASSERT_EQ(0, write_file(interval, "1500"));
		/* Otherwise the A53 driver would give the turns itself, without perf's timer. */
		attr = usual_attr(pmu);
		attr.exclusive = 1;
		for (int i = 0; i < ARRAY_SIZE(fds); i++)
			fds[i] = event_open(attr, -1);
		EXPECT_EQ(pmu->gives_all_turns, !!event_read(fds[ARRAY_SIZE(fds) - 1]).running_ns);
		for (int i = 0; i < ARRAY_SIZE(fds); i++)
			close(fds[i]);

		ASSERT_EQ(0, unload_when_idle(pmu->module));
		/* Into the timer's freed memory, which then crashes the kernel if it is in use. */
		ASSERT_EQ(0, load_module(pmu->module));
		sleep_ms(1600);
	}
}

#endif

/* A PC has no platform driver of ours. */
#ifndef __x86_64__
TEST(no_driver_offers_to_unbind)
{
	glob_t found;

	ASSERT_EQ(0, glob("/sys/module/extpmu_*/drivers/*/uevent", 0, NULL, &found));
	EXPECT_EQ(GLOB_NOMATCH, glob("/sys/module/extpmu_*/drivers/*/unbind", 0, NULL, &found));
}
#endif

/* In a child, because a task's perf context can outlive its events. */
static int use_each_pmu(void)
{
	int status;

	if (!fork()) {
		for_each_pmu() {
			prepare_pmu(pmu);
			if (open_usual(pmu) < 0)
				_exit(1);
			stir_pmu(pmu);
		}
		_exit(0);
	}
	wait(&status);
	release_pmus();
	return status;
}

TEST(every_module_unloads_and_loads_again_and_again)
{
	unsigned int cycles = amount(1, 200);

	seed();
	release_pmus();
	for (unsigned int cycle = 0; cycle < cycles; cycle++) {
		for_each_pmu() {
			ASSERT_EQ(0, unload_when_idle(pmu->module));
			ASSERT_EQ(NULL, pmu_file(pmu->name, "type"));
		}
		ASSERT_EQ(0, unload_module("extpmu_core"));
		ASSERT_EQ(0, load_module("extpmu_core"));
		for_each_pmu()
			load_module(pmu->module);
		if (cycle % 10 && cycle < cycles - 1)
			continue;
		ASSERT_EQ(0, use_each_pmu());
	}
}

TEST_HARNESS_MAIN
