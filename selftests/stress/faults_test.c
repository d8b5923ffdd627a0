// SPDX-License-Identifier: GPL-2.0
/* Each allocation that our modules cause fails in turn. It needs the debug kernel. */

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include <kselftest_harness.h>

#include "../a53/reads.h"
#include "stress.h"

#define FAILSLAB	"/sys/kernel/debug/failslab/"
#define FAIL_NTH	"/proc/thread-self/fail-nth"
#define REGION		"/sys/kernel/config/extpmu-region/fault"

FIXTURE(fault) {};

/*
 * Without KASLR, arm64 has its modules in these 2 GiB. The depth takes in the first
 * allocations of each call that a driver makes, but not one for each sysfs file.
 */
FIXTURE_SETUP(fault)
{
	seed();
	mount("debug", "/sys/kernel/debug", "debugfs", 0, NULL);
	ASSERT_EQ(0, write_file(FAILSLAB "verbose", "0"));
	ASSERT_EQ(0, write_file(FAILSLAB "ignore-gfp-wait", "0"));
	ASSERT_EQ(0, write_file(FAILSLAB "stacktrace-depth", "8"));
	ASSERT_EQ(0, write_file(FAILSLAB "require-start", "0xffff800000000000"));
	ASSERT_EQ(0, write_file(FAILSLAB "require-end", "0xffff800080000000"));
}

FIXTURE_TEARDOWN(fault)
{
	release_pmus();
}

static void fail_nth(unsigned int nth)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", nth);
	write_file(FAIL_NTH, text);
}

/* Return: whether the failure happened. */
static bool stop_failing(void)
{
	int fd = open(FAIL_NTH, O_RDONLY);
	char left = '\0';
	bool failed = read(fd, &left, 1) == 1 && left == '0';

	close(fd);
	fail_nth(0);
	return failed;
}

TEST_F(fault, while_loading_and_probing)
{
	unsigned int stride = amount(30, 1);
	const char *previous = "";

	for_each_pmu() {
		unsigned int failures = 0;

		if (!strcmp(pmu->module, previous))
			continue;
		previous = pmu->module;
		for (unsigned int nth = 1 + random() % amount(10, 1);; nth += stride, failures++) {
			ASSERT_EQ(0, unload_when_idle(pmu->module));
			fail_nth(nth);
			load_module(pmu->module);
			if (!stop_failing())
				break;
		}
		ksft_print_msg("%s: %u failures\n", pmu->module, failures);
		EXPECT_GT(failures, 0);
		EXPECT_NE(NULL, pmu_file(pmu->name, "type"));
	}
}

TEST_F(fault, while_opening_and_inheriting)
{
	unsigned int failures = 0;

	for_each_pmu() {
		int fd;

		prepare_pmu(pmu);
		for (unsigned int nth = 1;; nth++, failures++) {
			fail_nth(nth);
			fd = open_usual(pmu);
			if (!fork())
				_exit(0);
			if (!stop_failing())
				break;
			close(fd);
		}
		EXPECT_GE(fd, 0);
		while (wait(NULL) > 0)
			;
		close(fd);
	}
	EXPECT_GT(failures, 0);
}

TEST_F(fault, while_defining_a_region_or_opening_an_mvp)
{
	unsigned int nth = 0;
	int error, fd;

	do {
		fail_nth(++nth);
		fd = open("/dev/mvp0", O_RDWR);
		error = mkdir(REGION, 0755) ?: write_file(REGION "/start/path", "/proc/self/exe");
		close(fd);
		rmdir(REGION);
	} while (stop_failing());
	EXPECT_GT(nth, 3);
	EXPECT_GE(fd, 0);
	EXPECT_EQ(0, error);
}

TEST_F(fault, while_defining_reads)
{
	struct extpmu_a53_reads reads = make_up_rtos();
	unsigned int nth = 0;
	int id, fd;

	/* So that both mappings are made. */
	reads.other_mapping = 1;
	do {
		fail_nth(++nth);
		id = define_reads(PMU, &reads, &fd);
		if (id > 0)
			close(fd);
	} while (stop_failing());
	EXPECT_GT(nth, 2);
	EXPECT_GT(id, 0);
}

TEST_HARNESS_MAIN
