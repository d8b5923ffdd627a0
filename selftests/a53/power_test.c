// SPDX-License-Identifier: GPL-2.0
/* The ways in which Linux powers a core down, on the board of idle.dts. */

#include <kselftest_harness.h>

#include "halts.h"
#include "linux.h"

#define LATENCY_LIMIT "/sys/devices/system/cpu/cpu2/power/pm_qos_resume_latency_us"

static __u64 power_downs(void)
{
	return board_tally(OUR_CORE, A53_TALLY_POWER_DOWNS);
}

static void let_the_core_switch_off(void)
{
	while (board_read32(DEBUG_FRAME(OUR_CORE) + EDPRSR) & 1) {
		/* The governor chooses anew only when the core has been woken. */
		run_on_cpu(OUR_CORE);
		run_on_cpu(0);
		sleep_ms(50);
	}
}

FIXTURE(power) {
	__u64 errors;
};

FIXTURE_VARIANT(power) {
	__u64 switches;
};

FIXTURE_VARIANT_ADD(power, requests_honoured) { A53_UNKNOWN_IS_JUNK | A53_HONOUR_POWER_REQUESTS };
FIXTURE_VARIANT_ADD(power, requests_ignored) { A53_UNKNOWN_IS_JUNK };

FIXTURE_SETUP(power)
{
	run_on_cpu(0);
	reset_board();
	board_switch(OUR_CORE, variant->switches, true);
	outwait_log_limit();
	self->errors = board_tally(OUR_CORE, A53_TALLY_ERRORS);
}

FIXTURE_TEARDOWN(power)
{
	EXPECT_EQ(self->errors, board_tally(OUR_CORE, A53_TALLY_ERRORS));
	set_cpu_online(OUR_CORE, true);
	write_file(LATENCY_LIMIT, "0");
	reset_board();
}

TEST_F(power, deep_idle_is_blocked_while_events_are_open)
{
	int loads, lost;
	__u64 before;

	let_the_core_switch_off();
	EXPECT_TRUE(read_aborts(PMU_FRAME(OUR_CORE) + PMCR));
	self->errors++;

	loads = event_open(user_loads_attr(OUR_PMU), -1);
	lost = event_open(event_attr(OUR_PMU, "a53_lost_time"), loads);
	event_enable(loads);
	before = power_downs() + board_tally(OUR_CORE, A53_TALLY_RESETS);
	EXPECT_EQ(0x9, board_read32(DEBUG_FRAME(OUR_CORE) + EDPRCR));
	for (int i = 0; i < 5; i++) {
		EXPECT_EQ(1000, count_user_loads(loads, OUR_CORE, 1000));
		sleep_ms(200);
	}
	EXPECT_EQ(before, power_downs() + board_tally(OUR_CORE, A53_TALLY_RESETS));
	EXPECT_EQ(0, event_count(lost));
	EXPECT_FALSE(log_has("a53"));

	close(lost);
	close(loads);
	EXPECT_EQ(0, board_read32(DEBUG_FRAME(OUR_CORE) + EDPRCR));
	before = power_downs();
	let_the_core_switch_off();
	EXPECT_GT(power_downs(), before);
}

static __u64 sum_of_interrupts(const char *command)
{
	FILE *sum = popen(command, "r");
	__u64 count = -1;

	if (fscanf(sum, "%llu", &count) != 1)
		abort();
	pclose(sum);
	return count;
}

/* Return: the IPIs that the core has had. Its own ticks are none of our doing. */
static __u64 ipis(void)
{
	return sum_of_interrupts("awk '/^IPI/ { sum += $4 } END { print sum }' /proc/interrupts");
}

TEST_F(power, a_real_time_core_gets_no_interrupt_even_at_open)
{
	__u64 before;
	pid_t child;
	int fd;

	ASSERT_EQ(0, write_file(LATENCY_LIMIT, "n/a"));
	child = start_spinner(OUR_CORE);
	before = ipis();
	fd = start_counting_on(OUR_PMU, "a53_inst_retired");
	take_profile(sampling_attr(OUR_PMU, "a53_pc", 100000), 100);
	EXPECT_GT(event_count(fd), 0);
	close(fd);
	EXPECT_EQ(before, ipis());
	stop_child(child);
}

/* A timer that wakes a core from deep idle is an IPI too. */
static __u64 function_calls(void)
{
	return sum_of_interrupts("awk '/Function call/ { print $4 }' /proc/interrupts");
}

static void expect_quiet_open(struct __test_metadata *_metadata, pid_t child)
{
	__u64 calls = 1;

	/* The core is not isolated, so now and then Linux calls it too. The driver always would. */
	for (int try = 0; calls && try < 4; try++) {
		sleep_ms(100);
		calls = function_calls();
		close(start_counting_on(OUR_PMU, "a53_inst_retired"));
		calls = function_calls() - calls;
	}
	EXPECT_EQ(0, calls);
	stop_child(child);
}

TEST_F(power, a_core_that_is_busy_or_wakes_by_itself_gets_no_interrupt_at_open)
{
	pid_t sleeper = fork();

	if (!sleeper)
		for (run_on_cpu(OUR_CORE);;)
			sleep_ms(20);
	expect_quiet_open(_metadata, sleeper);
	expect_quiet_open(_metadata, start_spinner(OUR_CORE));
}

TEST_F(power, a_core_that_is_offline_at_first_is_waited_for)
{
	int loads;

	set_cpu_online(OUR_CORE, false);
	EXPECT_TRUE(read_aborts(PMU_FRAME(OUR_CORE) + PMCR));
	self->errors++;
	loads = event_open(user_loads_attr(OUR_PMU), -1);
	event_enable(loads);
	sleep_ms(50);
	EXPECT_TRUE(log_has("waiting for it"));

	set_cpu_online(OUR_CORE, true);
	sleep_ms(200);
	EXPECT_EQ(1000, count_user_loads(loads, OUR_CORE, 1000));
}

TEST_F(power, hotplug_during_a_run_is_lost_time_and_no_more)
{
	int refills = start_counting_on(OUR_PMU, REFILL_NAME);
	int lost = start_counting_on(OUR_PMU, "a53_lost_time");
	/* As fast as can be, so that an unguarded moment would be hit. */
	int pc = event_open(sampling_attr(OUR_PMU, "a53_pc", 10000), -1);

	event_enable(pc);
	for (int round = 1; round <= 5; round++) {
		__u64 before = power_downs(), lost_before = event_count(lost);

		board_inject(OUR_CORE, REFILL, 100);
		set_cpu_online(OUR_CORE, false);
		EXPECT_GT(power_downs(), before);
		EXPECT_EQ(100 * round, event_count(refills));
		set_cpu_online(OUR_CORE, true);
		EXPECT_GT(event_count(lost), lost_before);
	}
	EXPECT_TRUE(log_has("goes offline or comes online"));
	EXPECT_EQ(0x9, board_read32(DEBUG_FRAME(OUR_CORE) + EDPRCR));
}

TEST_F(power, system_suspend_is_lost_time_and_no_more)
{
	int ours, firmware, lost, pc;
	__u64 before;

	rig_start(CORE, 1);
	ours = start_counting_on(OUR_PMU, REFILL_NAME);
	firmware = start_counting(REFILL_NAME);
	lost = start_counting("a53_lost_time");
	pc = event_open(sampling_attr(OUR_PMU, "a53_pc", 20000), -1);
	event_enable(pc);
	board_inject(OUR_CORE, REFILL, 1);
	board_inject(CORE, REFILL, 1);

	before = board_tally(CORE, A53_TALLY_POWER_DOWNS);
	ASSERT_EQ(0, write_file("/sys/power/mem_sleep", "deep"));
	ASSERT_EQ(0, write_file("/sys/power/state", "mem"));
	EXPECT_GT(board_tally(CORE, A53_TALLY_POWER_DOWNS), before);
	EXPECT_TRUE(read_aborts(PMU_FRAME(CORE) + PMCR));
	EXPECT_GE(event_count(lost), 200 * NS_PER_MS);
	EXPECT_TRUE(log_has("while the system suspends"));

	rig_restart(CORE);
	sleep_ms(200);
	board_inject(OUR_CORE, REFILL, 20);
	board_inject(CORE, REFILL, 20);
	EXPECT_EQ(21, event_count(ours));
	EXPECT_EQ(21, event_count(firmware));
	EXPECT_STREQ("1", pmu_file("a53_pmu_0", "cpumask"));
}

/* The cluster loses its power, and so the firmware has to be started again. */
TEST_F(power, halts_go_on_after_a_system_suspend)
{
	struct perf_event_attr attr = stack_attr(PMU);
	int fd;

	start_checksum(1);
	attr.sample_period = NS_PER_MS;
	fd = event_open(attr, -1);
	halt_for(fd, 2);
	event_enable(fd);
	ASSERT_EQ(0, write_file("/sys/power/mem_sleep", "deep"));
	ASSERT_EQ(0, write_file("/sys/power/state", "mem"));

	start_checksum(1);
	halt_for(fd, 2);
	EXPECT_TRUE(checksum_holds());
}

static bool powers_down(int cpu)
{
	for (int round = 0; round < 40; round++) {
		__u64 before;

		/* The governor chooses anew only when the core has been woken. */
		run_on_cpu(cpu);
		before = board_tally(cpu, A53_TALLY_POWER_DOWNS);
		run_on_cpu(OUR_CORE);
		sleep_ms(50);
		if (board_tally(cpu, A53_TALLY_POWER_DOWNS) != before)
			return true;
	}
	return false;
}

/* Its way back would add to the skid. */
TEST_F(power, the_reader_stays_powered_while_a_counter_samples)
{
	int fd = event_open(sampling_attr(OUR_PMU, REFILL_NAME, 101), -1);

	ASSERT_GE(fd, 0);
	EXPECT_FALSE(powers_down(0));
	ASSERT_EQ(0, write_file(PMU_FOLDER "/" OUR_PMU "/cpumask", "1"));
	EXPECT_FALSE(powers_down(1));
	EXPECT_TRUE(powers_down(0));
	close(fd);
	EXPECT_TRUE(powers_down(1));
	ASSERT_EQ(0, write_file(PMU_FOLDER "/" OUR_PMU "/cpumask", "0"));
}

TEST_HARNESS_MAIN
