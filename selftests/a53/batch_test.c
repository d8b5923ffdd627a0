// SPDX-License-Identifier: GPL-2.0
/* Sampling at 1 MHz, in batches. Needs -icount, and the module irqs_off. */

#include <math.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/param.h>

#include <kselftest_harness.h>

#include "batches.h"
#include "linux.h"

#define READER		0
#define OTHER_CPU	1
#define SLOW_BUS_NS	800
/* To ticks, and to handing the batches over. */
#define MOST_LOST_PERCENT 2.5
/* From one batch to the next. */
#define CLOCK_ERROR_NS	200

static const struct unpacked *end_of(const struct batches *all)
{
	return all->samples + all->count;
}

FIXTURE(batch) {};

FIXTURE_SETUP(batch)
{
	run_on_cpu(OTHER_CPU);
	reset_board();
	/* The reader has yet to free the last test's buffers, partly with interrupts off. */
	sleep_ms(200);
	log_mark();
}

FIXTURE_TEARDOWN(batch)
{
	reset_board();
	write_file(PMU_FOLDER "/" PMU "/cpumask", "0");
}

static struct sampler open_at_1_mhz(const char *pmu)
{
	return start_sampler(batch_attr(pmu, MEGAHERTZ_NS));
}

static double percent_lost(const struct batches *all)
{
	return 100.0 * all->lost / (all->count + all->lost);
}

/* For all that an event has given. Each sample that fell due is there, or is counted as lost. */
static void expect_all_accounted_for(struct __test_metadata *_metadata, int fd,
				     const struct batches *all)
{
	struct reading reading = event_read(fd);
	__u64 after_the_last = reading.lost_samples - all->lost;

	ASSERT_GT(all->count, 0);
	ASSERT_GE(reading.lost_samples, all->lost);
	EXPECT_NEAR(100, 1.5, 100.0 * (all->sampled_ns + all->lost_ns + after_the_last *
				       all->samples[all->count - 1].period) / reading.count);
	for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++)
		if (sample > all->samples && !sample->lost)
			ASSERT_LE(sample->time - sample[-1].time,
				  3 * MAX(sample->period, sample[-1].period) + CLOCK_ERROR_NS);
}

/* Return: how far the samples are, in points, from meeting each fifth of a loop equally often. */
static double phase_error(const struct batches *all, __u64 loop_ns)
{
	unsigned int fifths[5] = {};
	double worst = 0;

	for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++)
		fifths[sample->time % loop_ns * 5 / loop_ns]++;
	for (int i = 0; i < 5; i++)
		worst = fmax(worst, fabs(100.0 * fifths[i] / all->count - 20));
	return worst;
}

static double interval_deviation(const struct batches *all)
{
	double squares = 0;

	for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++)
		if (sample > all->samples && !sample->lost)
			squares += pow((double)sample->time - sample[-1].time - sample->period, 2);
	return sqrt(squares / all->count);
}

static double share_in(const struct batches *all, const char *elf, const char *function)
{
	static struct profile profile;

	profile.samples = 0;
	for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++)
		profile.ip[profile.samples++] = sample->ip;
	return share_of(&profile, elf, function);
}

TEST_F(batch, samples_come_at_the_rate_and_at_irregular_times)
{
	struct sampler sampler = (rig_start(CORE, 1), open_at_1_mhz(PMU));
	__u64 start = now_ns(), disturbed = disturbances(CORE);
	const struct batches *all = sample_for(&sampler, 20);

	expect_all_accounted_for(_metadata, sampler.fd, all);
	EXPECT_NEAR(1000, 0, (double)all->sampled_ns / all->count);
	EXPECT_NEAR(0, MOST_LOST_PERCENT, percent_lost(all));
	EXPECT_NEAR(1000 / sqrt(12), 30, interval_deviation(all));
	EXPECT_NEAR(0, 1.5, phase_error(all, 1000));
	EXPECT_GT(all->samples[0].time, start);
	EXPECT_LT(all->samples[all->count - 1].time, now_ns());
	EXPECT_EQ(disturbed, disturbances(CORE));
	EXPECT_FALSE(log_has("a53"));
}

TEST_F(batch, shares_are_true_at_64_bit_addresses)
{
	const char *elf = "at-top/shares.elf";
	struct sampler sampler = (board_start_firmware(CORE, elf, 1), open_at_1_mhz(PMU));
	const struct batches *all = sample_for(&sampler, 15);

	expect_all_accounted_for(_metadata, sampler.fd, all);
	EXPECT_NEAR(0, MOST_LOST_PERCENT, percent_lost(all));
	EXPECT_NEAR(70, 1.5, share_in(all, elf, "first"));
	EXPECT_NEAR(20, 1.5, share_in(all, elf, "second"));
	EXPECT_NEAR(10, 1.5, share_in(all, elf, "third"));
	for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++)
		ASSERT_EQ(EXTPMU_A53_FIRMWARE_PID(CORE), sample->tid);
}

TEST_F(batch, a_slow_bus_lengthens_the_period)
{
	struct sampler sampler = (board_start_firmware(CORE, "locked.elf", 1), open_at_1_mhz(PMU));
	const struct batches *all;

	board_control_write(CORE, A53_CONTROL_BUS_DELAY, SLOW_BUS_NS);
	all = sample_for(&sampler, 20);
	expect_all_accounted_for(_metadata, sampler.fd, all);
	EXPECT_NEAR(1950, 100, (double)all->sampled_ns / all->count);
	/* At the period that was asked for, it would be half. */
	EXPECT_NEAR(0, 4, percent_lost(all));
	EXPECT_GT(interval_deviation(all), 100);
	/* In step with that loop, the error would be 80 points. */
	EXPECT_NEAR(0, 5, phase_error(all, all->sampled_ns / all->count));
	EXPECT_NEAR(70, 1.5, share_in(all, "locked.elf", "first"));
}

TEST_F(batch, a_stall_of_the_reader_is_a_gap)
{
	struct sampler sampler = (rig_start(CORE, 1), open_at_1_mhz(PMU));
	int lost_time = start_counting("a53_lost_time");
	const struct batches *all;

	ASSERT_EQ(0, system("test -d /sys/module/irqs_off || insmod ../irqs_off.ko"));
	event_enable(sampler.fd);
	run_on_cpu(READER);
	ASSERT_EQ(0, write_file("/sys/module/irqs_off/parameters/stall", "3000 1 0"));
	run_on_cpu(OTHER_CPU);
	all = sample_for(&sampler, 1);

	expect_all_accounted_for(_metadata, sampler.fd, all);
	EXPECT_NEAR(3040, 40, all->longest_ns / 1e3);
	EXPECT_NEAR(all->lost_ns / 1e3, 30, event_count(lost_time) / 1e3);
	EXPECT_TRUE(log_has("could not take its interrupts"));
}

TEST_F(batch, other_work_gets_the_reader_and_makes_only_short_gaps)
{
	struct sampler sampler = (rig_start(CORE, 1), open_at_1_mhz(PMU));
	const struct batches *all;
	__u64 start;

	run_on_cpu(READER);
	event_enable(sampler.fd);
	start = now_ns();
	spin(3000000);
	TH_LOG("6 ms of work took %.1f ms", (now_ns() - start) / 1e6);
	EXPECT_LT(now_ns() - start, 40 * NS_PER_MS);
	all = sample_for(&sampler, 0);

	expect_all_accounted_for(_metadata, sampler.fd, all);
	EXPECT_GT(all->lost, 5000);
	EXPECT_NEAR(25, 15, all->longest_ns / 1e3);
}

/* The timer of another event shows how long an interrupt has to wait. */
TEST_F(batch, interrupts_stay_off_for_under_50_us_at_the_slowest)
{
	struct sampler timer = start_sampler(sampling_attr(OUR_PMU, "a53_pc", 40000));
	struct sampler sampler = start_sampler(batch_attr(PMU, EXTPMU_A53_TIMER_PERIOD));
	const struct sample *sample;
	__u64 last = 0, longest = 0;

	board_switch(CORE, A53_WFI_HIDES_PC, true);
	board_control_write(CORE, A53_CONTROL_BUS_DELAY, SLOW_BUS_NS);
	rig_start(CORE, 1);
	event_enable(timer.fd);
	EXPECT_GT(sample_for(&sampler, 20)->count, 1800);
	event_disable(timer.fd);

	for (; (sample = ring_next(&timer.ring)); last = sample->time)
		longest = MAX(longest, last ? sample->time - last : 0);
	TH_LOG("the longest interval, which is due after at most 60 us: %llu ns", longest);
	EXPECT_GT(longest, 50000);
	EXPECT_LT(longest, 60000 + 30000);
	EXPECT_EQ(0, event_read(timer.fd).lost_samples);
}

TEST_F(batch, a_full_buffer_is_a_gap)
{
	int fd = (rig_start(CORE, 1), event_open(batch_attr(PMU, MEGAHERTZ_NS), -1));
	struct ring ring = {
		mmap(NULL, 3 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
	};
	const struct batches *all;

	ASSERT_NE(MAP_FAILED, ring.page);
	event_enable(fd);
	sleep_ms(5);
	event_disable(fd);
	all = unpack_batches(&ring);
	EXPECT_GT(event_read(fd).lost_samples, 3000);
	expect_all_accounted_for(_metadata, fd, all);
}

TEST_F(batch, it_follows_the_reader_to_another_cpu)
{
	struct sampler sampler = (rig_start(CORE, 1), open_at_1_mhz(PMU));
	const struct batches *all;
	__u64 before;

	event_enable(sampler.fd);
	sleep_ms(1);
	ASSERT_EQ(0, write_file(PMU_FOLDER "/" PMU "/cpumask", "2"));
	sleep_ms(1);
	before = event_read(sampler.fd).lost_samples;
	sleep_ms(3);
	EXPECT_LT(event_read(sampler.fd).lost_samples - before, 100);
	all = sample_for(&sampler, 0);
	expect_all_accounted_for(_metadata, sampler.fd, all);
}

/* From the reader's CPU, each change comes between two samples, and the next must notice. */
TEST_F(batch, nothing_is_touched_that_would_fault)
{
	struct sampler sampler = (rig_start(CORE, 1), open_at_1_mhz(PMU));
	__u64 errors = board_tally(CORE, A53_TALLY_ERRORS), off_from, off_to;
	const struct batches *all;

	run_on_cpu(READER);
	event_enable(sampler.fd);
	sleep_ms(1);
	board_write32(DEBUG_FRAME(CORE) + OSLAR, 1);
	sleep_ms(1);
	board_command(CORE, A53_POWER_OFF);
	off_from = now_ns();
	sleep_ms(2);
	off_to = now_ns();
	board_command(CORE, A53_START);
	all = sample_for(&sampler, 1);

	EXPECT_EQ(errors, board_tally(CORE, A53_TALLY_ERRORS));
	for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++)
		ASSERT_FALSE(sample->time > off_from && sample->time < off_to);
	EXPECT_GT(all->samples[all->count - 1].time, off_to);
	/* A core that is off has nothing to lose. */
	EXPECT_LT(event_read(sampler.fd).lost_samples, 1000);
}

TEST_F(batch, a_core_that_hides_its_pc_is_asleep)
{
	struct sampler sampler = (rig_start(CORE, 1), open_at_1_mhz(PMU));
	const struct batches *all;
	unsigned int awake = 0;

	board_switch(CORE, A53_WFI_HIDES_PC, true);
	event_enable(sampler.fd);
	rig_call(CORE, RIG_LOOP, 20000);
	all = sample_for(&sampler, 20);

	expect_all_accounted_for(_metadata, sampler.fd, all);
	for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++)
		awake += sample->ip != EXTPMU_A53_ASLEEP_IP;
	/* It shares the clock with the reader, so 300,000 instructions take 600 us. */
	EXPECT_NEAR(600, 150, awake);
	EXPECT_NEAR(0, MOST_LOST_PERCENT, percent_lost(all));
}

TEST_F(batch, each_sample_has_its_task_and_its_variable)
{
	struct extpmu_a53_reads reads = make_up_rtos();
	struct perf_event_attr attr = batch_attr(PMU, MEGAHERTZ_NS);
	const struct batches *all;
	struct sampler sampler;
	__u64 changed[21];
	int switching = 0;

	reads.watches[reads.watch_count++] = (struct extpmu_a53_variable) { TICK, 4 };
	attr.config2 = define_reads(PMU, &reads, NULL);
	board_write32(TICK, 0);
	run_task(1, "second");
	run_task(0, "first");
	rig_start(CORE, 1);
	sampler = start_sampler(attr);
	event_enable(sampler.fd);
	for (int tick = 1; tick <= 20; tick++) {
		usleep(100);
		changed[tick] = now_ns();
		board_write64(CURRENT, BLOCK(tick % 2));
		board_write32(TICK, tick);
	}
	all = sample_for(&sampler, 1);

	expect_all_accounted_for(_metadata, sampler.fd, all);
	EXPECT_EQ(20, all->samples[all->count - 1].watch);
	for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++) {
		__u32 tick = sample->watch;

		if (tick)
			ASSERT_GT(sample->time + MEGAHERTZ_NS, changed[tick]);
		if (tick < 20 && sample->time > changed[tick + 1] - MEGAHERTZ_NS) {
			ASSERT_LT(sample->time, changed[tick + 1] + 10 * MEGAHERTZ_NS);
			continue;
		}
		if (EXTPMU_A53_THREAD_OF(sample->tid) == EXTPMU_A53_THREAD_SWITCHING) {
			switching++;
			continue;
		}
		/* Both stores can come between the reading of the task and that of the watch. */
		if (sample > all->samples && sample[-1].watch != tick)
			continue;
		ASSERT_EQ(EXTPMU_A53_TID(CORE, EXTPMU_A53_THREAD_FIRST_TASK + tick % 2),
			  sample->tid);
	}
	EXPECT_LE(switching, 20);
}

#define LAST_WATCH	(TICK + 20)
#define NTH_TASK(n)	(EXTPMU_A53_THREAD_FIRST_TASK + (n))

/* Each step changes one word, and none changes the task pointer. */
static void expect_steps(struct __test_metadata *_metadata, unsigned int record_every)
{
	static const struct step {
		__u64 address;
		__u32 value, thread, watch;
	} steps[] = {
		{ LAST_WATCH, 7, NTH_TASK(0), 7 },
		{ NESTING, 1, IN_HANDLER, 7 },
		{ LAST_WATCH, 0, IN_HANDLER, 0 },
		{ NESTING, 0, NTH_TASK(0), 0 },
		{ BLOCK(0) + NAME_OFFSET + 12, 'x', NTH_TASK(1), 0 },
		/* These two only share a word with what is read. */
		{ LAST_WATCH - 4, 9, NTH_TASK(1), 0 },
		{ STARTED - 4, 9, NTH_TASK(1), 0 },
		{ STARTED, 0, BEFORE_START, 0 },
	};
	struct extpmu_a53_reads reads = make_up_rtos();
	struct perf_event_attr attr = batch_attr(PMU, MEGAHERTZ_NS);
	__u64 from[ARRAY_SIZE(steps)], to[ARRAY_SIZE(steps)];
	const struct batches *all;
	struct sampler sampler;

	for (__u64 address = TICK; address <= LAST_WATCH; address += 4)
		reads.watches[reads.watch_count++] = (struct extpmu_a53_variable) { address, 4 };
	reads.record_every = record_every;
	run_task(0, "a name, 15 long");
	attr.config2 = define_reads(PMU, &reads, NULL);
	sampler = start_sampler(attr);
	event_enable(sampler.fd);
	sleep_ms(1);
	for (int i = 0; i < ARRAY_SIZE(steps); i++) {
		board_write32(steps[i].address, steps[i].value);
		from[i] = now_ns() + CLOCK_ERROR_NS;
		usleep(300);
		to[i] = now_ns() - 2 * MEGAHERTZ_NS;
	}
	all = sample_for(&sampler, 0);

	for (int i = 0; i < ARRAY_SIZE(steps); i++) {
		int samples = 0, records = 0;

		for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++) {
			if (sample->time < from[i] || sample->time > to[i])
				continue;
			ASSERT_EQ(EXTPMU_A53_TID(CORE, steps[i].thread), sample->tid);
			if (sample->has_record)
				ASSERT_EQ(steps[i].watch, sample->watch);
			records += sample->has_record;
			samples++;
		}
		EXPECT_GT(samples, 200);
		EXPECT_LE(abs(records - samples / (int)record_every), record_every > 1 ? 2 : 0);
	}
	stop_sampler(&sampler);
}

TEST_F(batch, a_change_of_any_word_shows_in_the_next_sample)
{
	rig_start(CORE, 1);
	expect_steps(_metadata, 1);
	expect_steps(_metadata, 32);
}

TEST_F(batch, a_range_of_code_takes_its_samples_from_the_task)
{
	struct sampler sampler = (board_start_firmware(CORE, "shares.elf", 1), open_at_1_mhz(PMU));
	struct perf_event_attr attr = batch_attr(PMU, MEGAHERTZ_NS);
	const struct batches *all = sample_for(&sampler, 1);
	struct extpmu_a53_reads reads = make_up_rtos();
	unsigned int inside = 0;
	__u64 hot = 0;

	for (unsigned int i = 2; i < all->count; i++)
		if (all->samples[i].ip == all->samples[i - 1].ip &&
		    all->samples[i].ip == all->samples[i - 2].ip)
			hot = all->samples[i].ip;
	stop_sampler(&sampler);
	reads.states[reads.state_count++] = (struct extpmu_a53_state) { .least = hot, .most = hot };
	reads.states[reads.state_count++] = (struct extpmu_a53_state) { .least = 4, .most = 8 };
	attr.config2 = define_reads(PMU, &reads, NULL);
	sampler = start_sampler(attr);
	all = sample_for(&sampler, 5);

	for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++) {
		ASSERT_EQ(sample->ip == hot ? EXTPMU_A53_THREAD_STATE(2) : NTH_TASK(0),
			  EXTPMU_A53_THREAD_OF(sample->tid));
		inside += sample->ip == hot;
	}
	EXPECT_GT(inside, 0);
	EXPECT_LT(inside, all->count);
}

TEST_F(batch, a_filter_follows_a_task_into_the_kernel_and_back)
{
	pid_t child = start_syscaller(OUR_CORE);

	for (int kernel = 0; kernel < 2; kernel++) {
		struct perf_event_attr attr = batch_attr(OUR_PMU, MEGAHERTZ_NS);
		const struct batches *all;
		struct sampler sampler;
		unsigned int own = 0;

		attr.exclude_user = kernel;
		attr.exclude_kernel = !kernel;
		sampler = start_sampler(attr);
		all = sample_for(&sampler, 3);
		for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++) {
			ASSERT_EQ(kernel, sample->kernel);
			ASSERT_EQ(kernel, sample->ip >> 63);
			own += sample->tid == child;
		}
		EXPECT_GT(own, 300);
		stop_sampler(&sampler);
	}
	stop_child(child);
}

#define YIELDER_SIZE 64

/* Two tasks in one page, so that only the kernel in between shows that the task has changed. */
#define YIELDER(name, alignment, turns)						\
	static __attribute__((__noinline__, __aligned__(alignment))) void name(void)	\
	{									\
		for (;;) {							\
			spin(turns);						\
			sched_yield();						\
		}								\
	}

YIELDER(first_yielder, 2 * YIELDER_SIZE, 2000)
YIELDER(second_yielder, YIELDER_SIZE, 3000)

static pid_t start_yielder(void (*yielder)(void))
{
	pid_t child = fork();

	if (!child) {
		run_on_cpu(OUR_CORE);
		yielder();
	}
	return child;
}

static void expect_yielders(struct __test_metadata *_metadata, bool lock)
{
	void (*yielders[])(void) = { first_yielder, second_yielder };
	pid_t pids[] = { start_yielder(yielders[0]), start_yielder(yielders[1]) };
	struct sampler sampler = open_at_1_mhz(OUR_PMU);
	unsigned int seen[2] = {}, in_kernel = 0;
	const struct batches *all;

	event_enable(sampler.fd);
	sleep_ms(2);
	if (lock)
		board_write32(DEBUG_FRAME(OUR_CORE) + LAR, 0);
	all = sample_for(&sampler, 6);
	stop_child(pids[0]);
	stop_child(pids[1]);

	expect_all_accounted_for(_metadata, sampler.fd, all);
	for (const struct unpacked *sample = all->samples; sample < end_of(all); sample++) {
		ASSERT_EQ(sample->ip >> 63, sample->kernel);
		in_kernel += sample->kernel;
		for (int i = 0; i < 2; i++) {
			if ((__u32)(sample->ip - (__u64)yielders[i]) >= YIELDER_SIZE)
				continue;
			ASSERT_LT(sample->ip - (__u64)yielders[i], YIELDER_SIZE);
			ASSERT_EQ(pids[i], sample->tid);
			seen[i]++;
		}
	}
	TH_LOG("%u and %u samples in the tasks, and %u in the kernel", seen[0], seen[1], in_kernel);
	EXPECT_GT(MIN(seen[0], seen[1]), 400);
	EXPECT_GT(in_kernel, 500);
}

TEST_F(batch, linux_tasks_keep_their_own_samples)
{
	expect_yielders(_metadata, false);
}

TEST_F(batch, linux_tasks_keep_their_own_samples_under_the_software_lock)
{
	expect_yielders(_metadata, true);
}

TEST_F(batch, linux_tasks_keep_their_own_samples_on_a_slow_bus)
{
	board_control_write(OUR_CORE, A53_CONTROL_BUS_DELAY, SLOW_BUS_NS / 2);
	expect_yielders(_metadata, false);
}

TEST_F(batch, what_a_batch_cannot_give_is_refused)
{
	struct perf_event_attr attr[4];

	for (int i = 0; i < ARRAY_SIZE(attr); i++)
		attr[i] = batch_attr(PMU, MEGAHERTZ_NS);
	attr[0].sample_type &= ~PERF_SAMPLE_RAW;
	attr[1].sample_period = EXTPMU_A53_TIMER_PERIOD + 1;
	attr[2].config = INST_RETIRED;
	attr[3].sample_type |= PERF_SAMPLE_READ;
	outwait_log_limit();
	for (int i = 0; i < ARRAY_SIZE(attr); i++)
		EXPECT_EQ(i < 3 ? -EINVAL : -EOPNOTSUPP, event_open(attr[i], -1));
	EXPECT_TRUE(log_has("drop the batch term"));
}

TEST_HARNESS_MAIN
