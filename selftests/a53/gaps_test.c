// SPDX-License-Identifier: GPL-2.0
/* Whatever was missed shows beside the figure. Needs -icount, and irqs_off.ko beside the tests. */

#include <fcntl.h>
#include <sys/syscall.h>

#include <kselftest_harness.h>

#include "rig.h"

#define READER		0
#define LD_RETIRED	0x06

FIXTURE(gap) {};

FIXTURE_SETUP(gap)
{
	run_on_cpu(READER);
	reset_board();
	rig_start(CORE, 1);
	log_mark();
}

FIXTURE_TEARDOWN(gap)
{
	write_file(PMU_FOLDER "/" PMU "/cpumask", "0");
	reset_board();
}

static void stall_reader(struct __test_metadata *_metadata, const char *us_times_gap)
{
	if (access("/sys/module/irqs_off", F_OK))
		ASSERT_EQ(0, syscall(SYS_finit_module, open("../irqs_off.ko", O_RDONLY), "", 0));
	ASSERT_EQ(0, write_file("/sys/module/irqs_off/parameters/stall", us_times_gap));
}

struct sampler {
	int fd;
	struct ring ring;
	__u64 period, start_ns;
	unsigned int taken;
};

static struct sampler start_sampler_of(struct perf_event_attr attr)
{
	struct sampler sampler = { .period = attr.sample_period };

	sampler.fd = event_open(attr, -1);
	sampler.ring = ring_map(sampler.fd);
	event_enable(sampler.fd);
	sampler.start_ns = now_ns();
	return sampler;
}

static struct sampler start_sampler(__u64 period)
{
	return start_sampler_of(sampling_attr(PMU, "a53_pc", period));
}

/* Return: how many samples were lost. */
static __u64 expect_all_accounted_for(struct __test_metadata *_metadata, struct sampler *sampler)
{
	double due = (double)(now_ns() - sampler->start_ns) / sampler->period;
	__u64 lost;

	event_disable(sampler->fd);
	sampler->taken = count_samples(&sampler->ring);
	lost = event_read(sampler->fd).lost_samples;
	/* Each random interval has a standard deviation of 0.29 periods. Allow four. */
	EXPECT_NEAR(due, 2 + 4 * 0.29 * __builtin_sqrt(sampler->taken), sampler->taken + lost);
	return lost;
}

TEST_F(gap, of_a_stalled_reader_is_counted_in_samples_and_time)
{
	int lost_time = start_counting("a53_lost_time");
	struct sampler sampler = start_sampler(NS_PER_MS);

	sleep_ms(20);
	stall_reader(_metadata, "100000");
	sleep_ms(20);
	EXPECT_NEAR(99, 2, expect_all_accounted_for(_metadata, &sampler));
	EXPECT_NEAR(99, 2, event_count(lost_time) / 1e6);
	EXPECT_TRUE(log_has("could not take its interrupts"));
}

TEST_F(gap, of_a_stalled_reader_is_counted_with_stacks_too)
{
	struct perf_event_attr attr = sampling_attr(PMU, "a53_pc", NS_PER_MS);
	__u64 halts = board_tally(CORE, A53_TALLY_HALTS);
	struct sampler sampler;

	/* In step with the samples, and asleep for the rest of the time. */
	start_bursts(1000, 250);
	attr_add_terms(&attr, PMU, "stack=64");
	sampler = start_sampler_of(attr);
	sleep_ms(150);
	stall_reader(_metadata, "20000");
	sleep_ms(150);
	EXPECT_NEAR(19, 2, expect_all_accounted_for(_metadata, &sampler));
	EXPECT_NEAR(25, 10, 100.0 * (board_tally(CORE, A53_TALLY_HALTS) - halts) / sampler.taken);
}

TEST_F(gap, of_many_short_stalls_is_counted_too)
{
	struct sampler sampler = start_sampler(10000);

	stall_reader(_metadata, "45 400 60");
	EXPECT_GT(expect_all_accounted_for(_metadata, &sampler), 400);
}

TEST_F(gap, of_one_late_overflow_interrupt_is_lost_samples_and_no_complaint)
{
	int fd = event_open(sampling_attr(PMU, "a53_inst_retired", 50000), -1);
	struct ring ring = ring_map(fd);
	struct reading reading;

	board_start_firmware(CORE, "phases.elf", 1);
	sleep_ms(1);
	event_enable(fd);
	sleep_ms(2);
	stall_reader(_metadata, "600");
	sleep_ms(2);
	event_disable(fd);

	reading = event_read(fd);
	EXPECT_GT(reading.lost_samples, 2);
	EXPECT_NEAR(reading.count / 50000, 1, count_samples(&ring) + reading.lost_samples);
	EXPECT_FALSE(log_has("a53"));
}

TEST_F(gap, while_the_reader_changes_is_counted_in_samples)
{
	struct sampler sampler = start_sampler(100000);

	for (int move = 1; move <= 4; move++)
		ASSERT_EQ(0, write_file(PMU_FOLDER "/" PMU "/cpumask", move % 2 ? "1" : "0"));
	sleep_ms(10);
	EXPECT_GT(expect_all_accounted_for(_metadata, &sampler), 0);
	EXPECT_GT(sampler.taken, 80);
}

TEST_F(gap, of_a_stalled_reader_is_not_taken_for_busy_time)
{
	int fd = start_counting("a53_busy_time");
	struct reading reading;

	sleep_ms(20);
	stall_reader(_metadata, "30000");
	reading = event_read(fd);
	EXPECT_NEAR(30, 0.5, (reading.enabled_ns - reading.running_ns) / 1e6);
}

TEST_F(gap, of_a_restart_comes_out_of_the_running_time)
{
	int fd = start_counting(REFILL_NAME), lost = start_counting("a53_lost_time");
	struct reading before, after;

	sleep_ms(12);
	before = event_read(fd);
	EXPECT_EQ(before.enabled_ns, before.running_ns);

	sleep_ms(12);
	rig_restart(CORE);
	sleep_ms(12);
	after = event_read(fd);
	EXPECT_GT(event_count(lost), 0);
	EXPECT_EQ(event_count(lost), after.enabled_ns - after.running_ns);
}

TEST_F(gap, shows_in_a_group_that_software_leads)
{
	struct perf_event_attr clock = event_attr(PMU, REFILL_NAME);
	int leader, member;

	clock.type = PERF_TYPE_SOFTWARE;
	clock.config = PERF_COUNT_SW_CPU_CLOCK;
	leader = event_open(clock, -1);
	member = event_open(event_attr(PMU, REFILL_NAME), leader);
	event_enable(leader);
	sleep_ms(12);
	rig_restart(CORE);
	sleep_ms(12);
	event_disable(leader);
	EXPECT_LT(event_read(member).running_ns, event_read(member).enabled_ns);
	EXPECT_EQ(event_read(member).running_ns, event_read(leader).running_ns);
}

/* Return: how many of the firmware's loads a sampling event misses beside @others. */
static __s64 loads_missed(int others, struct reading *reading)
{
	struct perf_event_attr attr = event_attr(PMU, "a53_inst_retired");
	__s64 truth;
	int fd;

	board_start_firmware(CORE, "phases.elf", 1);
	attr.pinned = 1;
	while (others--)
		event_enable(event_open(attr, -1));
	/* Its timer cuts the emulated cores' turns short, at random places. */
	event_enable(event_open(sampling_attr(PMU, "a53_pc", 20000), -1));
	fd = event_open(sampling_attr(PMU, "a53_ld_retired", 20011), -1);
	board_command(CORE, A53_HALT);
	event_enable(fd);
	truth = -board_event_total(CORE, LD_RETIRED);
	board_command(CORE, A53_RESUME);
	/* A busy reader takes turns with the firmware, also in the middle of a reload. */
	spin(50000000);
	board_command(CORE, A53_HALT);
	truth += board_event_total(CORE, LD_RETIRED);
	*reading = event_read(fd);
	return truth - reading->count;
}

TEST_F(gap, of_a_reload_is_closed_by_a_spare_counter)
{
	struct reading reading;

	EXPECT_EQ(0, loads_missed(0, &reading));
	EXPECT_EQ(reading.enabled_ns, reading.running_ns);
}

TEST_F(gap, of_a_reload_shows_if_no_counter_is_spare)
{
	struct reading reading;

	EXPECT_GT(loads_missed(5, &reading), 0);
	EXPECT_LT(reading.running_ns, reading.enabled_ns);
}

TEST_F(gap, under_a_hypervisor_that_slept_at_the_open_is_not_a_zero)
{
	int instructions, cycles, lost;

	rig_start(CORE, 2);
	rig_call(CORE, RIG_WRITE_MDCR_EL2, 0);
	instructions = start_counting("a53_inst_retired");
	cycles = start_counting("a53_cpu_cycles");
	lost = start_counting("a53_lost_time");
	rig_call(CORE, RIG_LOOP, 1000);
	event_disable(instructions);

	EXPECT_EQ(0, event_read(instructions).running_ns);
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(1000), event_count(cycles));
	EXPECT_GT(event_count(lost), RIG_LOOP_INSTRUCTIONS(1000));
	EXPECT_TRUE(log_has("as Xen does"));
}

TEST_F(gap, under_a_hypervisor_that_comes_later_is_noticed)
{
	struct reading before, after;
	int fd;

	rig_start(CORE, 2);
	fd = start_counting("a53_inst_retired");
	rig_call(CORE, RIG_LOOP, 1000);
	sleep_ms(12);
	rig_call(CORE, RIG_WRITE_MDCR_EL2, 0);
	sleep_ms(12);
	before = event_read(fd);

	rig_call(CORE, RIG_LOOP, 1000);
	sleep_ms(12);
	after = event_read(fd);
	EXPECT_EQ(before.running_ns, after.running_ns);
	EXPECT_TRUE(log_has("as Xen does"));
}

TEST_HARNESS_MAIN
