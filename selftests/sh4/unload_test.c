// SPDX-License-Identifier: GPL-2.0
/*
 * When the module binds, and what perf still holds when it is unloaded. Boot with
 * init_on_free=1, or freed memory keeps its contents and hides a stale pointer.
 */

#include <fcntl.h>
#include <sys/syscall.h>

#include <kselftest_harness.h>

#include "loops.h"
#include "model.h"

#define MODULE_FILE	"/lib/modules/extpmu_sh4.ko"

static int unload(void)
{
	return syscall(SYS_delete_module, "extpmu_sh4", O_NONBLOCK) ? errno : 0;
}

static int load(const char *parameters)
{
	int fd = open(MODULE_FILE, O_RDONLY);
	int error = syscall(SYS_finit_module, fd, parameters, 0) ? errno : 0;

	close(fd);
	return error;
}

static bool counts_right(void)
{
	int fd = start_event(TRAPA, 0);
	__u64 before = event_count(fd), after;

	loop_of_yields(100);
	usleep(1000);
	after = event_count(fd);
	close(fd);
	return after - before == 102;
}

TEST(it_binds_unasked_only_if_the_cpu_or_the_device_tree_vouches)
{
	bool vouched = mainline_is_active() ||
		       !access("/sys/firmware/devicetree/base/pmu@ff000084", F_OK);
	__u32 accesses;

	NEEDS_MODEL();
	accesses = model_read(SH4_CONTROL_ACCESSES);
	ASSERT_EQ(0, unload());
	log_mark();
	EXPECT_EQ(vouched ? 0 : ENODEV, load(""));
	EXPECT_EQ(vouched, !!pmu_file("sh4", "type"));
	EXPECT_EQ(!vouched, log_has("force=1"));
	if (!vouched)
		EXPECT_EQ(0, load("force=1"));

	/* Mainline's driver touches the registers whenever perf schedules. */
	if (!mainline_is_active())
		EXPECT_EQ(accesses, model_read(SH4_CONTROL_ACCESSES));
	EXPECT_TRUE(counts_right());
}

TEST(an_open_event_keeps_it_loaded)
{
	start_event(TRAPA, 0);
	EXPECT_EQ(EWOULDBLOCK, unload());
}

TEST(a_task_that_was_counted_outlives_it)
{
	int sleeper;

	NEEDS_MODEL();
	sleeper = fork();
	if (!sleeper) {
		pause();
		_exit(0);
	}
	/* It will not be scheduled again before the module has gone. */
	sleep_ms(5);
	close(start_event(TRAPA, sleeper));

	for (int round = 0; round < 3; round++) {
		EXPECT_TRUE(counts_right());
		ASSERT_EQ(0, unload());
		sleep_ms(5);
		if (!round) {
			kill(sleeper, SIGKILL);
			EXPECT_EQ(sleeper, wait(NULL));
		}
		ASSERT_EQ(0, load("force=1"));
	}
	EXPECT_TRUE(counts_right());
}

TEST(a_software_event_of_its_group_outlives_it)
{
	int leader, member, status;

	NEEDS_MODEL();
	leader = start_event(TRAPA, 0);
	member = event_open_on(CONTEXT_SWITCHES, 0, -1, leader);
	close(leader);
	if (!fork()) {
		close(member);
		_exit(unload());
	}
	for (int i = 0; i < 20; i++)
		sleep_ms(10);
	EXPECT_LE(20, event_count(member));
	close(member);
	wait(&status);
	EXPECT_EQ(0, status);
	EXPECT_EQ(0, load("force=1"));
}

TEST_HARNESS_MAIN
