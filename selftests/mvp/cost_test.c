// SPDX-License-Identifier: GPL-2.0
/* What counting adds to the instructions of submitting the shortest program. */

#include <math.h>
#include <kselftest_harness.h>

#include "harness.h"

#define BATCHES		5
#define PROGRAMS	1000
#define INST_RETIRED	0x08

/* Of every core, so that interrupts and kernel threads count too. */
static __u64 instructions_so_far(void)
{
	__u64 total = 0;

	for (int core = 0; core < BOARD_CORES; core++)
		total += board_event_total(core, INST_RETIRED);
	return total;
}

static double measure_batch(const struct device *device)
{
	struct extpmu_mvp_run shortest = { .program.instructions[0].control = ENDPROG };
	__u64 before = instructions_so_far();
	int failures = 0;

	for (int i = 0; i < PROGRAMS; i++)
		failures += !!device_run(device, &shortest);
	return failures ? -1 : (double)(instructions_so_far() - before) / PROGRAMS;
}

/* Of the cheapest batch, because Linux's own housekeeping can add a fifth to one. */
static double instructions_per_program(const struct device *device)
{
	double least = INFINITY;

	for (int i = 0; i < BATCHES; i++)
		least = fmin(least, measure_batch(device));
	return least;
}

TEST(counting_adds_at_most_a_tenth)
{
	struct device device = open_fresh(0);
	double plain = instructions_per_program(&device), counted;
	int instructions = enabled_event(&device, CMD);

	enabled_event(&device, RUN);
	counted = instructions_per_program(&device);
	printf("# Instructions to submit the shortest MVP program: %.0f\n", plain);
	printf("# The same while counting two events: %.0f (+%.1f%%)\n", counted,
	       100 * (counted / plain - 1));

	EXPECT_EQ(BATCHES * PROGRAMS, event_count(instructions));
	EXPECT_TRUE(plain > 0 && counted > plain);
	EXPECT_TRUE(counted <= 1.10 * plain);
}

TEST_HARNESS_MAIN
