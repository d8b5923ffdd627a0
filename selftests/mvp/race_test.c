// SPDX-License-Identifier: GPL-2.0
/* Programs from several CPUs at once, while perf is busy too. Best without --icount. */

#include <kselftest_harness.h>

#include "harness.h"
#include "layers.h"

#define SUBMITTERS	3
#define ROUNDS		300

/* Return: the exit status. */
static int submit_layers(int seed)
{
	struct device device = device_open(0, BUFFER_SIZE);

	srandom(seed);
	for (int round = 0; round < ROUNDS; round++) {
		struct fc_layer layer;

		device.used = 0;
		layer = fc_make(&device, random_tensor(&device, 2 + 2 * (random() % 16)), 1 + seed);
		fc_run(&device, &layer);
		if (fc_errors(&device, &layer))
			return 1;
	}
	return 0;
}

TEST(processes_take_turns)
{
	struct device device = open_fresh(0);
	int noop = enabled_event(&device, NOOPS), cycles = enabled_event(&device, RUN);
	pid_t children[SUBMITTERS];

	for (int i = 0; i < SUBMITTERS; i++) {
		children[i] = fork();
		if (!children[i]) {
			run_on_cpu(i);
			_exit(submit_layers(i));
		}
	}
	for (int i = 0; i < SUBMITTERS; i++)
		EXPECT_EQ(0, wait_for(children[i]));
	EXPECT_EQ(ROUNDS * (1 + 2 + 3), event_count(noop));
	EXPECT_EQ(model_total(&device, RUN), event_count(cycles));
}

/* A child that submits from CPU 2 until it is killed. */
FIXTURE(busy)
{
	struct device device;
	int fd;
	pid_t child;
};

FIXTURE_SETUP(busy)
{
	self->device = open_fresh(0);
	self->fd = enabled_event(&self->device, CMD);
	self->child = fork();
	if (!self->child) {
		run_on_cpu(2);
		for (;;)
			must_run(&self->device, noops(3, 1, 1));
	}
	run_on_cpu(0);
}

FIXTURE_TEARDOWN(busy)
{
	kill(self->child, SIGKILL);
	EXPECT_EQ(128 + SIGKILL, wait_for(self->child));
	EXPECT_EQ(model_total(&self->device, CMD), event_count(self->fd));
	EXPECT_EQ(0, write_file(PMU_FOLDER "/mvp_0/cpumask", "0"));
}

static bool has_run(const struct device *device, __u64 programs)
{
	return model_tally(device, MVP_TALLY_PROGRAMS) >= programs;
}

/* To enable a pinned event, perf takes the others off and puts them back. */
TEST_F(busy, no_program_is_missed_while_perf_reschedules)
{
	struct perf_event_attr attr = event_attr("mvp_0", "mvp_run");
	int other;

	attr.pinned = 1;
	other = event_open(attr, -1);
	ASSERT_GE(other, 0);
	while (!has_run(&self->device, 5000)) {
		event_enable(other);
		event_disable(other);
	}
}

TEST_F(busy, no_program_is_missed_while_the_owner_changes)
{
	for (int i = 0; i < 4 || !has_run(&self->device, 1000); i++)
		ASSERT_EQ(0, write_file(PMU_FOLDER "/mvp_0/cpumask", i % 2 ? "0" : "1"));
}

TEST_F(busy, a_submitter_that_never_rests_starves_no_other)
{
	struct device device = device_open(0, BUFFER_SIZE);

	while (!has_run(&device, 100))
		sleep_ms(1);
	for (int i = 0; i < 100; i++)
		must_run(&device, noops(5, 1, 1));
}

TEST_F(busy, sampling_events_come_and_go)
{
	struct perf_event_attr attr = sampling_attr("mvp_0", "mvp_cmd", 1);

	for (int i = 0; i < 10; i++) {
		int fd = event_open(attr, -1);
		struct ring ring = ring_map(fd);
		const struct sample *sample;

		event_enable(fd);
		while (!(sample = ring_next(&ring)))
			sleep_ms(1);
		EXPECT_EQ(3, sample->period);
		ring_unmap(&ring);
		close(fd);
	}
}

TEST_HARNESS_MAIN
