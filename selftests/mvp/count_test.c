// SPDX-License-Identifier: GPL-2.0
/* Counting, against the model's own totals. Needs --icount. */

#include <errno.h>
#include <sched.h>

#include <kselftest_harness.h>

#include "harness.h"

#define CFG_PMU_BITS	0x00ff0001
#define CFG_INFENCEDIS	0x00000030

/* Each runs under a different answer to what the vendor leaves open. */
FIXTURE(hardware)
{
	struct device device;
};

FIXTURE_VARIANT(hardware)
{
	int number;
	__u64 switches;
};

FIXTURE_VARIANT_ADD(hardware, version_1) { 0, 0 };
FIXTURE_VARIANT_ADD(hardware, version_2) { 1, 0 };
FIXTURE_VARIANT_ADD(hardware, read_clears) { 0, MVP_READ_CLEARS };
FIXTURE_VARIANT_ADD(hardware, other_answers) {
	1, MVP_CFG_WRITE_CLEARS | MVP_FAULT_SETS_PROGDONE | MVP_SLOW_DRAIN |
	   MVP_INIT_KEEPS_STATE | MVP_RESET_KEEPS_EN
};

FIXTURE_SETUP(hardware)
{
	struct extpmu_mvp_run fault = { .program.instructions[0].control = OP(0x1ff) };

	/* The reset after a fault clears what an earlier variant left in the counters. */
	self->device = open_fresh(variant->number);
	ASSERT_EQ(EIO, device_run(&self->device, &fault));
	self->device = open_fresh(variant->number);
	model_set(&self->device, MVP_CONTROL_SWITCHES, variant->switches);
}

FIXTURE_TEARDOWN(hardware)
{
	model_set(&self->device, MVP_CONTROL_SWITCHES, 0);
}

TEST_F(hardware, any_two_events_count_exactly)
{
	struct device *device = &self->device;
	__u64 wanted[EVENTS];

	must_run(device, every_event());
	for (int event = 0; event < EVENTS; event++) {
		wanted[event] = model_total(device, event);
		ASSERT_GT(wanted[event], 0);
		for (int other = 0; other < event; other++) {
			ASSERT_NE(wanted[event], wanted[other])
				TH_LOG("cannot tell event %d from %d", event, other);
		}
	}

	for (int a = 0; a < EVENTS; a++) {
		int first = enabled_event(device, a);

		for (int b = 0; b < EVENTS; b++) {
			int second = enabled_event(device, b);

			must_run(device, every_event());
			ASSERT_EQ(wanted[b], event_count(second));
			close(second);
			must_run(device, every_event());
		}
		ASSERT_EQ(2 * EVENTS * wanted[a], event_count(first));
		close(first);
	}
}

TEST_F(hardware, a_faulted_program_counts)
{
	struct extpmu_mvp_run run = noops(100, 3, 1);
	int cycles = enabled_event(&self->device, RUN), cmd = enabled_event(&self->device, CMD);

	run.program.instructions[0].control &= ~ENDPROG;
	run.program.instructions[1].control = OP(0x1ff);
	ASSERT_EQ(EIO, device_run(&self->device, &run));
	EXPECT_EQ(300, event_count(cmd));

	/* The reset after it has kept the selectors. */
	must_run(&self->device, noops(7, 1, 1));
	EXPECT_EQ(307, event_count(cmd));
	EXPECT_EQ(model_total(&self->device, RUN), event_count(cycles));
}

TEST_F(hardware, an_aborted_program_counts)
{
	int cycles = enabled_event(&self->device, RUN), cmd = enabled_event(&self->device, CMD);
	struct extpmu_mvp_run run = endless();

	/* The timer starts some time before the program does. */
	ASSERT_EQ(EINTR, run_until_signal(&self->device, &run, 6));
	EXPECT_GT(event_count(cmd), 5 * MVP_CLOCK_HZ / 1000);
	must_run(&self->device, noops(7, 1, 1));
	EXPECT_EQ(model_total(&self->device, CMD), event_count(cmd));
	EXPECT_EQ(model_total(&self->device, RUN), event_count(cycles));
}

TEST_F(hardware, no_other_bit_of_cfg_changes)
{
	struct device *device = &self->device;
	__u32 foreign = variant->number ? CFG_INFENCEDIS : 0;
	struct extpmu_mvp_run run = noops(1, 1, 1);

	reg_write(device, SET + REG_CFG, foreign);
	for (run.options = 0; run.options < 16; run.options += 2) {
		int first, second;

		must_run(device, run);
		EXPECT_EQ(foreign | run.options, reg_read(device, REG_CFG));

		first = enabled_event(device, BUSSTALL);
		second = enabled_event(device, PIPESTALL);
		must_run(device, run);
		EXPECT_EQ(foreign | run.options, reg_read(device, REG_CFG) & ~CFG_PMU_BITS);
		EXPECT_NE(0, reg_read(device, REG_CFG) & CFG_PMU_BITS);
		close(first);
		close(second);

		must_run(device, run);
		EXPECT_EQ(foreign | run.options, reg_read(device, REG_CFG));
	}

	run = endless();
	ASSERT_EQ(EINTR, run_until_signal(device, &run, 1));
	EXPECT_EQ(foreign, reg_read(device, REG_CFG));
	reg_write(device, CLR + REG_CFG, foreign);
}

TEST(one_program_wraps_both_counters_three_times)
{
	struct device device = open_fresh(0);
	int cycles = enabled_event(&device, RUN), cmd = enabled_event(&device, CMD);

	/* CMD ends on its third wrap exactly, and so reads 0. */
	log_mark();
	must_run(&device, noops(1024, 1024, 48));
	EXPECT_EQ(3 * COUNTER_RANGE, event_count(cmd));
	EXPECT_EQ(model_total(&device, RUN), event_count(cycles));
	EXPECT_FALSE(log_has("mvp"));

	must_run(&device, noops(5, 1, 1));
	EXPECT_EQ(3 * COUNTER_RANGE + 5, event_count(cmd));
}

/* It wraps twice while the interrupt's CPU runs nothing else. */
TEST(a_real_time_task_costs_no_wrap)
{
	struct sched_param highest = { .sched_priority = 99 };
	struct device device = open_fresh(0);
	int cmd = enabled_event(&device, CMD);
	struct reading reading;
	pid_t child;

	run_on_cpu(0);
	child = run_in_child(&device, noops(1024, 1024, 33));
	sleep_ms(200);
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &highest));
	while (reg_read(&device, REG_STATUS) == STATUS_RUNNING)
		memset(device.buffer, 0, BUFFER_SIZE);
	EXPECT_EQ(0, wait_for(child));

	reading = event_read(cmd);
	EXPECT_EQ(33 << 20, reading.count);
	EXPECT_EQ(reading.enabled_ns, reading.running_ns);
}

TEST(a_program_that_ignores_halt_is_stopped_and_its_count_withheld)
{
	struct extpmu_mvp_run run = endless();
	struct device device = open_fresh(0);
	int cmd = enabled_event(&device, CMD);
	struct reading spoilt;

	model_set(&device, MVP_CONTROL_SWITCHES, MVP_HALT_IGNORED);
	log_mark();
	ASSERT_EQ(EINTR, run_until_signal(&device, &run, 1));
	spoilt = event_read(cmd);
	EXPECT_EQ(0, spoilt.running_ns);
	EXPECT_TRUE(log_has("it ignored HALT"));

	must_run(&device, noops(7, 1, 1));
	EXPECT_EQ(7, scaled(difference(spoilt, event_read(cmd))));
}

TEST(a_count_is_held_back_until_a_long_program_ends)
{
	struct device device = open_fresh(0);
	int cmd = enabled_event(&device, CMD);
	struct reading reading;
	pid_t child;

	log_mark();
	must_run(&device, noops(7, 1, 1));
	child = run_in_child(&device, noops_for_ms(50));
	sleep_ms(10);
	EXPECT_EQ(0, event_read(cmd).running_ns);
	EXPECT_TRUE(log_has("a long program was still running"));

	ASSERT_EQ(0, wait_for(child));
	reading = event_read(cmd);
	EXPECT_EQ(7 + 50ULL * MVP_CLOCK_HZ / 1000, reading.count);
	EXPECT_EQ(reading.enabled_ns, reading.running_ns);
}

TEST(a_program_is_credited_to_the_holders_at_its_start)
{
	struct device device = open_fresh(0);
	int early = enabled_event(&device, CMD), late;
	pid_t child = run_in_child(&device, noops_for_ms(50));
	__u32 cfg = reg_read(&device, REG_CFG);
	struct reading missed_the_start;

	event_disable(early);
	late = enabled_event(&device, NOOPS);
	sleep_ms(10);
	EXPECT_EQ(cfg, reg_read(&device, REG_CFG));
	ASSERT_EQ(STATUS_RUNNING, reg_read(&device, REG_STATUS));
	ASSERT_EQ(0, wait_for(child));

	must_run(&device, noops(3, 1, 1));
	EXPECT_EQ(50ULL * MVP_CLOCK_HZ / 1000, event_count(early));
	missed_the_start = event_read(late);
	EXPECT_EQ(3, missed_the_start.count);

	/* Neither is the count of the time for which the event was enabled. */
	EXPECT_EQ(0, event_read(early).running_ns);
	EXPECT_EQ(0, missed_the_start.running_ns);
}

TEST(an_event_can_close_during_its_program)
{
	struct device device = open_fresh(0);
	/* Long enough for the debug kernel to fork, open and close meanwhile. */
	struct extpmu_mvp_run run = noops_for_ms(500);
	pid_t first = run_in_child(&device, noops_for_ms(300)), second = fork();
	int closed, successor;

	if (!second)
		_exit(device_run(&device, &run));
	/* Only now, since a child would share the descriptor and keep the event open. */
	closed = enabled_event(&device, CMD);
	ASSERT_EQ(0, wait_for(first));
	sleep_ms(5);
	ASSERT_EQ(1, reg_read(&device, REG_CFG) & 1);

	/* After a grace period, so that the successor can get the same memory. */
	close(closed);
	sleep_ms(30);
	successor = enabled_event(&device, CMD);
	ASSERT_EQ(0, wait_for(second));
	EXPECT_EQ(0, event_count(successor));
}

TEST(the_instances_count_apart)
{
	struct device one = open_fresh(0), other = open_fresh(1);
	int ones = enabled_event(&one, CMD), others = enabled_event(&other, CMD);
	pid_t child = run_in_child(&one, noops_for_ms(10));

	must_run(&other, noops(9, 1, 1));
	EXPECT_EQ(STATUS_RUNNING, reg_read(&one, REG_STATUS));
	ASSERT_EQ(0, wait_for(child));
	EXPECT_EQ(10ULL * MVP_CLOCK_HZ / 1000, event_count(ones));
	EXPECT_EQ(9, event_count(others));
}

TEST(perf_alone_touches_no_register)
{
	struct device device = open_fresh(0);
	int fds[EVENTS];

	for (int event = 0; event < EVENTS; event++)
		fds[event] = enabled_event(&device, event);
	sleep_ms(100);
	for (int event = 0; event < EVENTS; event++) {
		EXPECT_GT(event_read(fds[event]).running_ns, 0);
		event_disable(fds[event]);
		close(fds[event]);
	}
	EXPECT_EQ(0, model_tally(&device, MVP_TALLY_REGISTER_ACCESSES));
}

static bool is_refused(struct perf_event_attr attr, int leader, int error, const char *cause)
{
	log_mark();
	return event_open(attr, leader) == -error && log_has(cause);
}

TEST(refusals_name_their_cause)
{
	struct perf_event_attr attr = event_attr("mvp_0", "mvp_run");
	int leader = event_open(attr, -1);

	EXPECT_TRUE(is_refused(event_attr("mvp_0", "event=15"), -1, EINVAL, "no event 0xf"));
	EXPECT_TRUE(is_refused(event_attr("mvp_0", "event=16"), -1, EINVAL, "config bits"));
	EXPECT_TRUE(is_refused(event_attr("mvp_1", "mvp_run"), leader, EINVAL, "two PMUs"));
	ASSERT_GE(event_open(attr, leader), 0);
	EXPECT_TRUE(is_refused(attr, leader, EINVAL, "more counters"));
	attr.exclude_user = 1;
	EXPECT_TRUE(is_refused(attr, -1, EOPNOTSUPP, "drop exclude_user"));
}

TEST_HARNESS_MAIN
