// SPDX-License-Identifier: GPL-2.0
/* Totals across the carry, the wrap and stops, under each report of the hardware. */

#include <sched.h>

#include <kselftest_harness.h>

#include "../lib/periodic.h"
#include "model.h"

#define CARRY	0x100000000ULL
#define WRAP	0x1000000000000ULL
#define HOUR	3600

FIXTURE(counter) {
	int fd;
	__u64 opened_at;
};

FIXTURE_VARIANT(counter) {
	unsigned int switches;
	int pid;
};

FIXTURE_VARIANT_ADD(counter, task) { 0, 0 };
FIXTURE_VARIANT_ADD(counter, harsh_task) { ALL_SWITCHES, 0 };
FIXTURE_VARIANT_ADD(counter, mild_system) { SH4_ZEROED_IS_READABLE, -1 };

FIXTURE_SETUP(counter)
{
	if (!model_open())
		SKIP(return, "needs the emulated board");
	model_write(SH4_CONTROL_SWITCHES, variant->switches);
	self->fd = start_event("ubc_a_match", variant->pid);
	self->opened_at = now_ns();
}

FIXTURE_TEARDOWN(counter)
{
}

TEST_F(counter, a_carry_at_any_point_of_a_read_does_not_tear_it)
{
	__u64 total = 0;

	for (int reads = 1; reads <= 3; reads++) {
		__u64 count;

		/* Restarts the hardware's count from 0. */
		event_disable(self->fd);
		event_enable(self->fd);
		model_inject(UBC_A_MATCH, CARRY - 1);
		model_write(SH4_CONTROL_DELAY, reads);
		model_inject(UBC_A_MATCH, 2);
		total += CARRY + 1;

		count = event_count(self->fd);
		EXPECT_EQ(0, model_read(SH4_CONTROL_DELAY));
		EXPECT_TRUE(count == total || count == total - 2)
			TH_LOG("%#llx after a carry at read %d", count, reads);
		EXPECT_EQ(total, event_count(self->fd));
	}
}

TEST_F(counter, the_total_passes_the_48_bit_wrap)
{
	for (int step = 1; step <= 4; step++) {
		model_inject(UBC_A_MATCH, WRAP - 5);
		EXPECT_EQ(step * (WRAP - 5), event_count(self->fd));
	}
}

TEST_F_TIMEOUT(counter, wraps_that_nobody_reads_are_kept, 5 * HOUR)
{
	for (int step = 0; step < 3; step++) {
		model_inject(UBC_A_MATCH, WRAP - 5);
		sleep(HOUR + HOUR / 4);
	}
	EXPECT_EQ(3 * (WRAP - 5), event_count(self->fd));
}

/* The task has the CPU to itself from before the driver's hourly read until after it. */
TEST_F_TIMEOUT(counter, a_real_time_task_hides_no_wrap, 2 * HOUR)
{
	__u64 due = self->opened_at + HOUR * 1000 * NS_PER_MS;

	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 99 }));
	sleep_until(due - 5 * NS_PER_MS);
	model_inject(UBC_A_MATCH, WRAP - 5);
	while (now_ns() < due + NS_PER_MS)
		;
	model_inject(UBC_A_MATCH, WRAP - 5);
	EXPECT_EQ(2 * (WRAP - 5), event_count(self->fd));
}

TEST_F(counter, the_total_survives_switches_and_stops)
{
	for (int slice = 0; slice < 10; slice++) {
		model_inject(UBC_A_MATCH, 100);
		sleep_ms(1);
		model_inject(UBC_A_MATCH, 10);
		event_disable(self->fd);
		model_inject(UBC_A_MATCH, 1);
		event_enable(self->fd);
	}
	EXPECT_EQ(1100, event_count(self->fd));
}

TEST_F_TIMEOUT(counter, closing_stops_it_and_all_access, 3 * HOUR)
{
	__u32 accesses;

	EXPECT_NE(0, pmcr_read(1) & 0x4000);
	close(self->fd);
	EXPECT_EQ(0, pmcr_read(1) & 0x4000);
	accesses = model_read(SH4_CONTROL_ACCESSES);
	sleep(2 * HOUR);
	EXPECT_EQ(accesses, model_read(SH4_CONTROL_ACCESSES));
}

TEST_HARNESS_MAIN
