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

TEST(unloading_under_an_open_event_is_refused_or_harmless)
{
	for_each_pmu() {
		int fd;

		prepare_pmu(pmu);
		fd = open_usual(pmu);
		ASSERT_GE(fd, 0);
		release_pmus();

		EXPECT_EQ(pmu->forwards ? 0 : EWOULDBLOCK, unload_module(pmu->module));
		EXPECT_TRUE(keeps_running(fd));
		close(fd);
		release_pmus();
		EXPECT_EQ(pmu->forwards ? 0 : EEXIST, load_module(pmu->module));
	}
	EXPECT_EQ(EWOULDBLOCK, unload_module("extpmu_core"));
}

TEST(no_driver_offers_to_unbind)
{
	glob_t found;

	EXPECT_EQ(GLOB_NOMATCH, glob("/sys/module/extpmu_*/drivers/*/unbind", 0, NULL, &found));
}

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
