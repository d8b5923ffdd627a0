// SPDX-License-Identifier: GPL-2.0
/* Sampling a core that works for a part of each period, and sleeps in between. Needs -icount. */

#include <sched.h>

#include <extpmu/a53.h>
#include <kselftest_harness.h>

#include "../lib/periodic.h"
#include "linux.h"

#define READER		0
#define LOOP_NS		NS_PER_MS
#define FUNCTION_SIZE	128

#define MISSES_PER_STEP	7
#define STEPS		10
#define STEP_TURNS	1000

FIXTURE(periodic) {};

FIXTURE_SETUP(periodic)
{
	run_on_cpu(1);
	reset_board();
	log_mark();
}

FIXTURE_TEARDOWN(periodic)
{
	reset_board();
}

static __attribute__((__noinline__, __aligned__(FUNCTION_SIZE))) void miss(__u64 *inject)
{
	for (int i = 0; i < STEPS; i++) {
		__atomic_store_n(inject, MISSES_PER_STEP, __ATOMIC_RELAXED);
		spin(STEP_TURNS);
	}
}

static __attribute__((__noinline__, __aligned__(FUNCTION_SIZE))) void compute(void)
{
	spin(STEPS * STEP_TURNS);
}

/* A real-time loop of 1 kHz on the watched core, which is this process until it returns. */
static void run_loop(unsigned int ms)
{
	__u64 *inject = board_map(A53_CONTROL_BASE(OUR_CORE) + A53_CONTROL_INJECT);

	board_control_write(OUR_CORE, A53_CONTROL_INJECT_EVENT, REFILL);
	run_on_cpu(OUR_CORE);
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 80 });
	for (__u64 next = now_ns(); ms--; sleep_until(next += LOOP_NS)) {
		compute();
		miss(inject);
	}
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param) {});
	run_on_cpu(1);
}

struct tally {
	double samples, missing, asleep, lost;
};

/* Samples for so long. On Linux's core, the loop runs meanwhile. */
static struct tally sample(struct perf_event_attr attr, int core, unsigned int ms)
{
	int fd = event_open(attr, -1);
	struct ring ring = ring_map(fd);
	const struct sample *sample;
	struct tally tally = {};

	/* perf takes its time between opening an event and enabling it. This ends in a pause. */
	sleep_ms(attr.freq ? 210 : 0);
	event_enable(fd);
	if (core == OUR_CORE)
		run_loop(ms);
	else
		sleep_ms(ms);
	event_disable(fd);

	for (; (sample = ring_next(&ring)); tally.samples++) {
		tally.missing += sample->ip - (__u64)miss < FUNCTION_SIZE;
		tally.asleep += sample->ip == EXTPMU_A53_ASLEEP_IP &&
				sample->pid == (core == CORE ? EXTPMU_A53_FIRMWARE_PID(CORE) : 0);
	}
	tally.lost = event_read(fd).lost_samples;
	ring_unmap(&ring);
	close(fd);
	return tally;
}

static struct perf_event_attr at_4_khz(const char *pmu, const char *event)
{
	struct perf_event_attr attr = sampling_attr(pmu, event, 4000);

	attr.freq = 1;
	return attr;
}

TEST_F(periodic, misses_go_to_the_function_that_had_them_whatever_the_reader_does)
{
	for (int busy = 0; busy < 2; busy++) {
		pid_t child = busy ? start_spinner(READER) : 0;
		int ms = busy ? 30 : 200;
		struct perf_event_attr attr = sampling_attr(OUR_PMU, REFILL_NAME, 101);
		struct tally tally = sample(attr, OUR_CORE, ms);

		if (child)
			stop_child(child);
		EXPECT_NEAR(ms * STEPS * MISSES_PER_STEP / 101, 0, tally.samples);
		EXPECT_NEAR(100, 0, 100 * tally.missing / tally.samples);
	}
}

TEST_F(periodic, a_frequency_is_met_with_no_loss)
{
	static const unsigned int loads[][2] = { { 1000, 300 }, { 1000, 120 }, { 20000, 4000 } };

	for (int i = 0; i < ARRAY_SIZE(loads); i++) {
		struct tally tally;

		start_bursts(loads[i][0], loads[i][1]);
		tally = sample(at_4_khz(PMU, "a53_cpu_cycles"), CORE, 500);
		EXPECT_NEAR(2000, 200, tally.samples);
		EXPECT_NEAR(0, 2, tally.lost);
	}
	EXPECT_FALSE(log_has("a53"));
}

/* At 4 kHz on average, its samples would have to be 10 us apart. */
TEST_F(periodic, a_core_that_seldom_works_gets_fewer_samples_and_loses_none)
{
	struct tally tally = sample(at_4_khz(OUR_PMU, "a53_cpu_cycles"), OUR_CORE, 500);

	EXPECT_NEAR(1400, 300, tally.samples);
	EXPECT_NEAR(0, 2, tally.lost);
	EXPECT_FALSE(log_has("a53"));
}

TEST_F(periodic, linux_with_a_hidden_pc_is_idle_and_not_lost)
{
	struct perf_event_attr attr = sampling_attr(OUR_PMU, "a53_pc", 20000);
	struct tally tally;

	board_switch(OUR_CORE, A53_WFI_HIDES_PC, true);
	tally = sample(attr, OUR_CORE, 100);
	EXPECT_NEAR(5000, 100, tally.samples);
	EXPECT_NEAR(94, 2, 100 * tally.asleep / tally.samples);
	EXPECT_NEAR(0, 10, tally.lost);

	/* The idle task is part of the kernel. */
	attr.exclude_kernel = 1;
	tally = sample(attr, OUR_CORE, 100);
	EXPECT_NEAR(220, 60, tally.samples);
	EXPECT_NEAR(0, 0, tally.asleep);
	EXPECT_NEAR(0, 10, tally.lost);
	EXPECT_FALSE(log_has("a53"));
}

TEST_F(periodic, cycles_that_run_on_behind_a_hidden_pc_are_sleep)
{
	struct tally tally;

	board_switch(CORE, A53_WFI_HIDES_PC | A53_WFI_CYCLES_RUN, true);
	start_bursts(1000, 100);
	tally = sample(sampling_attr(PMU, "a53_cpu_cycles", 70001), CORE, 100);
	EXPECT_NEAR(90, 3, 100 * tally.asleep / tally.samples);
	EXPECT_NEAR(0, 0, tally.lost);
	EXPECT_FALSE(log_has("a53"));
}

TEST_F(periodic, only_a_halted_core_is_blamed_on_a_debugger)
{
	struct tally tally;

	board_switch(CORE, A53_WFI_HIDES_PC, true);
	rig_start(CORE, 1);
	board_command(CORE, A53_HALT);
	tally = sample(sampling_attr(PMU, "a53_pc", 100000), CORE, 10);
	EXPECT_NEAR(0, 0, tally.samples);
	EXPECT_NEAR(100, 15, tally.lost);
	EXPECT_TRUE(log_has("debugger"));
}

TEST_HARNESS_MAIN
