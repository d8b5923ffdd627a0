// SPDX-License-Identifier: GPL-2.0
/* Sampling: who and what each program is credited to. */

#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>

#include <kselftest_harness.h>

#include "harness.h"

/* As perf record asks by default. */
static struct perf_event_attr frequency_attr(enum event event)
{
	struct perf_event_attr attr = sampling_attr("mvp_0", event_name(event), 4000);

	attr.freq = 1;
	return attr;
}

FIXTURE(sampling)
{
	struct device device;
	struct ring ring;
	int fd;
};

FIXTURE_SETUP(sampling)
{
	self->device = open_fresh(0);
	self->fd = event_open(frequency_attr(CMD), -1);
	ASSERT_GE(self->fd, 0);
	self->ring = ring_map(self->fd);
	event_enable(self->fd);
}

FIXTURE_TEARDOWN(sampling)
{
}

static __u64 sum_of_periods(struct ring *ring)
{
	const struct sample *sample;
	__u64 sum = 0;

	while ((sample = ring_next(ring)))
		sum += sample->period;
	return sum;
}

TEST_F(sampling, each_program_names_its_submitter_address_and_count)
{
	for (int cpu = 0; cpu < 3; cpu++) {
		struct extpmu_mvp_run run = noops(10 + cpu, 1000, 1);
		const struct sample *sample;
		pid_t child;

		run.ip = 0x123400000 + cpu;
		run_on_cpu(cpu);
		child = run_in_child(&self->device, run);
		ASSERT_EQ(0, wait_for(child));

		sample = ring_next(&self->ring);
		ASSERT_NE(NULL, sample);
		EXPECT_EQ(run.ip, sample->ip);
		EXPECT_EQ(child, sample->pid);
		EXPECT_EQ(child, sample->tid);
		EXPECT_EQ(cpu, sample->cpu);
		EXPECT_EQ((10 + cpu) * 1000, sample->period);
		EXPECT_EQ(PERF_RECORD_MISC_USER,
			  sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK);
	}
	EXPECT_EQ(NULL, ring_next(&self->ring));
}

TEST_F(sampling, no_address_means_that_of_the_call)
{
	const struct sample *sample;

	must_run(&self->device, noops(1, 1, 1));
	sample = ring_next(&self->ring);
	ASSERT_NE(NULL, sample);
	EXPECT_LT(sample->ip - (__u64)ioctl, 256);
}

TEST_F(sampling, the_pid_is_the_one_that_the_recorder_knows)
{
	const struct sample *sample;
	pid_t child;

	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	child = run_in_child(&self->device, noops(1, 1, 1));
	ASSERT_EQ(0, wait_for(child));
	sample = ring_next(&self->ring);
	ASSERT_NE(NULL, sample);
	EXPECT_EQ(child, sample->pid);
}

TEST_F(sampling, periods_add_up_over_faults_and_signals)
{
	struct extpmu_mvp_run fault = { .program.instructions[3].control = OP(0x1ff) };
	int counter = enabled_event(&self->device, CMD);
	pid_t killed;

	for (int i = 1; i <= 1000; i++)
		must_run(&self->device, noops(i, 1, 1));
	ASSERT_EQ(EIO, device_run(&self->device, &fault));
	killed = run_in_child(&self->device, endless());
	kill(killed, SIGKILL);
	wait_for(killed);

	EXPECT_EQ(model_total(&self->device, CMD), event_count(counter));
	EXPECT_EQ(event_count(counter), sum_of_periods(&self->ring));
}

TEST_F(sampling, other_users_of_the_counters_cost_no_period)
{
	struct perf_event_attr pinned = event_attr("mvp_0", "mvp_run");

	pinned.pinned = 1;
	event_enable(event_open(pinned, -1));
	pinned.config = NOOPS;
	event_enable(event_open(pinned, -1));
	for (int event = STALL; event <= PIPESTALL; event++)
		enabled_event(&self->device, event);
	for (int i = 0; i < 30; i++)
		must_run(&self->device, noops_for_ms(1));

	EXPECT_EQ(30ULL * MVP_CLOCK_HZ / 1000, sum_of_periods(&self->ring));
	EXPECT_EQ(30ULL * MVP_CLOCK_HZ / 1000, event_count(self->fd));
	EXPECT_EQ(0, event_read(self->fd).lost_samples);
}

TEST_F(sampling, a_third_sampled_event_is_refused)
{
	int second = event_open(frequency_attr(RUN), -1);

	ASSERT_GE(second, 0);
	log_mark();
	EXPECT_EQ(-EBUSY, event_open(frequency_attr(STALL), -1));
	EXPECT_TRUE(log_has("sample at most two events"));

	/* The same event again needs no counter of its own. */
	EXPECT_GE(event_open(frequency_attr(CMD), -1), 0);
	close(second);
	EXPECT_GE(event_open(frequency_attr(STALL), -1), 0);
}

TEST_F(sampling, a_program_that_ignores_halt_is_a_lost_sample)
{
	struct extpmu_mvp_run run = endless();

	model_set(&self->device, MVP_CONTROL_SWITCHES, MVP_HALT_IGNORED);
	ASSERT_EQ(EINTR, run_until_signal(&self->device, &run, 1));
	EXPECT_EQ(NULL, ring_next(&self->ring));
	EXPECT_EQ(1, event_read(self->fd).lost_samples);
}

TEST_F(sampling, a_program_that_outlasts_the_recording_is_a_lost_sample)
{
	pid_t child = run_in_child(&self->device, endless());

	event_disable(self->fd);
	kill(child, SIGKILL);
	wait_for(child);
	EXPECT_EQ(NULL, ring_next(&self->ring));
	EXPECT_EQ(1, event_read(self->fd).lost_samples);
}

TEST(a_program_that_counts_nothing_has_no_sample)
{
	int fd = event_open(frequency_attr(STALL), -1);
	struct device device = open_fresh(0);
	struct ring ring = ring_map(fd);

	event_enable(fd);
	must_run(&device, noops(100, 1, 1));
	EXPECT_EQ(NULL, ring_next(&ring));
	must_run(&device, every_event());
	EXPECT_EQ(model_total(&device, STALL), sum_of_periods(&ring));
}

TEST(samples_need_a_period_and_have_no_call_chain)
{
	struct perf_event_attr attr = sampling_attr("mvp_0", "mvp_stall", 1000);

	log_mark();
	attr.sample_type = SAMPLE_TYPE & ~PERF_SAMPLE_PERIOD;
	EXPECT_EQ(-EINVAL, event_open(attr, -1));
	EXPECT_TRUE(log_has("needs PERF_SAMPLE_PERIOD"));

	attr.sample_type = SAMPLE_TYPE | PERF_SAMPLE_CALLCHAIN;
	EXPECT_EQ(-EOPNOTSUPP, event_open(attr, -1));
	EXPECT_TRUE(log_has("call chains"));
}

TEST_HARNESS_MAIN
