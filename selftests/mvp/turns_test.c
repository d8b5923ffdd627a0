// SPDX-License-Identifier: GPL-2.0
/* More events than counters: each scaled count is right or withheld. Needs --icount. */

#include <math.h>
#include <time.h>

#include <kselftest_harness.h>

#include "harness.h"

#define SEED		13
#define RANDOM_JOBS	40
#define MAX_SHAPES	8

/* Some events, and where they and the model's totals stood when last looked at. */
struct watch {
	struct device device;
	int events, fds[EVENTS];
	struct reading readings[EVENTS];
	__u64 totals[EVENTS];
};

struct outcome {
	int given;
	double worst_error;
};

static struct watch watch_first(int events)
{
	struct watch watch = { open_fresh(0), events };

	for (int event = 0; event < events; event++)
		watch.fds[event] = enabled_event(&watch.device, event);
	return watch;
}

static void unwatch(struct watch *watch)
{
	for (int event = 0; event < watch->events; event++)
		close(watch->fds[event]);
	device_close(&watch->device);
}

static double error_of(double value, __u64 truth)
{
	return value == truth ? 0 : fabs(value / truth - 1);
}

/* Judges what perf stat -I would print now. */
static struct outcome look(struct watch *watch)
{
	struct outcome outcome = {};

	for (int event = 0; event < watch->events; event++) {
		struct reading reading = event_read(watch->fds[event]);
		double value = scaled(difference(watch->readings[event], reading));
		__u64 total = model_total(&watch->device, event);

		if (!isnan(value)) {
			outcome.given++;
			outcome.worst_error = fmax(outcome.worst_error,
						   error_of(value, total - watch->totals[event]));
		}
		watch->readings[event] = reading;
		watch->totals[event] = total;
	}
	return outcome;
}

/* every_event(), @times over. */
static struct extpmu_mvp_run stalling(unsigned int times)
{
	struct extpmu_mvp_run run = every_event();

	run.program.loops[4].cfg = TIMES(times);
	run.program.instructions[0].control |= BEGIN(4);
	run.program.instructions[6].control |= END(4);
	return run;
}

/* Each lap is a program that stalls and one that does not. */
static void run_loop(const struct device *device, unsigned int hz, unsigned int laps)
{
	__u64 next = now_ns();

	while (laps--) {
		struct timespec until;

		must_run(device, stalling(10));
		must_run(device, noops(1000, 2, 1));
		next += 1000 * NS_PER_MS / hz;
		until = (struct timespec) { next / 1000000000, next % 1000000000 };
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
	}
}

/* 60 laps are 3 s of the slowest loop. The rates between keep step with a kernel's tick. */
TEST(a_periodic_loop_is_counted_within_a_thousandth)
{
	static const unsigned int rates[] = { 20, 50, 83, 125, 250, 1000 };

	for (int i = 0; i < 2 * ARRAY_SIZE(rates); i++) {
		struct watch watch = watch_first(i % 2 ? EVENTS : 3);
		struct outcome outcome;

		run_loop(&watch.device, rates[i / 2], 60);
		outcome = look(&watch);
		printf("# %d events at %u Hz: %d given, within %.2f%%\n", watch.events,
		       rates[i / 2], outcome.given, 100 * outcome.worst_error);
		EXPECT_EQ(watch.events, outcome.given);
		EXPECT_TRUE(outcome.worst_error <= 0.001);
		EXPECT_LT(watch.readings[RUN].running_ns, watch.readings[RUN].enabled_ns);
		unwatch(&watch);
	}
}

TEST(a_lone_program_gives_two_exact_counts_and_no_third)
{
	struct watch watch = watch_first(3);
	struct outcome outcome;

	log_mark();
	must_run(&watch.device, stalling(100));
	outcome = look(&watch);
	EXPECT_EQ(2, outcome.given);
	EXPECT_TRUE(outcome.worst_error == 0);
	EXPECT_TRUE(log_has("too few programs were alike"));
}

TEST(one_odd_program_among_many_is_not_guessed)
{
	struct watch watch = watch_first(EVENTS);
	struct outcome outcome;

	for (int i = 0; i < 200; i++)
		must_run(&watch.device, i == 100 ? stalling(1) : noops(1000, 1, 1));
	outcome = look(&watch);
	EXPECT_TRUE(outcome.worst_error <= 0.1);
	/* It is nothing beside the cycles and instructions of the rest, but has all the stalls. */
	EXPECT_GE(outcome.given, 3);
	EXPECT_LE(outcome.given, 5);
}

/* The driver cannot see that they differ: in one, a load meets a store far into its array. */
TEST(programs_that_look_alike_but_count_differently_are_withheld)
{
	struct extpmu_mvp_run apart = { .program = {
		.arrays = { { 0, { INT8, DIM(2, 1024) } }, { 2048, { INT8 } } },
		.loops = { { TIMES(100) } },
		.instructions = { { 0, STORE(0, 0, STEP(1)), OP(NOOP) | BEGIN(0) },
				  { 0, LOAD0(1, 1, 0), OP(NOOP) | END(0) | ENDPROG } },
	} }, meeting = apart;
	struct watch watch = watch_first(IOFENCESTALL + 1);
	struct outcome outcome;

	meeting.program.arrays[1].offset = 1024;
	for (int i = 0; i < 140; i++)
		must_run(&watch.device, i % 2 ? apart : meeting);
	outcome = look(&watch);
	EXPECT_TRUE(outcome.worst_error <= 0.1);
	EXPECT_GT(watch.totals[IOFENCESTALL], 0);
	EXPECT_EQ(0, watch.readings[IOFENCESTALL].running_ns);
	EXPECT_GT(watch.readings[CMD].running_ns, 0);
}

TEST(random_jobs_are_within_10_percent_or_withheld)
{
	int given = 0, asked = 0;

	srandom(SEED);
	for (int job = 0; job < RANDOM_JOBS; job++) {
		struct watch watch = watch_first(3 + random() % (EVENTS - 2));
		int shapes = 1 + random() % MAX_SHAPES;
		struct extpmu_mvp_run runs[MAX_SHAPES];
		struct implied implied;

		for (int i = 0; i < shapes; i++)
			runs[i] = random_program(&implied);
		for (int interval = 0; interval < 3; interval++) {
			struct outcome outcome;

			/* Some shapes are rare. */
			for (int left = random() % (2 << random() % 8); left; left--)
				must_run(&watch.device, runs[random() % (1 + random() % shapes)]);
			outcome = look(&watch);
			ASSERT_TRUE(outcome.worst_error <= 0.1)
				TH_LOG("job %d is off by %.0f%%", job, 100 * outcome.worst_error);
			given += outcome.given;
			asked += watch.events;
		}
		unwatch(&watch);
	}
	printf("# %d of %d counts were given\n", given, asked);
	EXPECT_GT(given, asked / 4);
	EXPECT_LT(given, asked);
}

TEST(too_many_shapes_spoil_only_their_interval_and_700_are_told_apart)
{
	struct watch watch = watch_first(3);
	struct outcome outcome;

	for (int i = 0; i < 2000; i++)
		must_run(&watch.device, noops(1 + i % 50, 1 + i / 50, 1));
	EXPECT_TRUE(look(&watch).worst_error <= 0.1);

	for (int i = 0; i < 5 * 700; i++)
		must_run(&watch.device, noops(1 + i % 700, 1, 1));
	outcome = look(&watch);
	EXPECT_EQ(3, outcome.given);
	EXPECT_TRUE(outcome.worst_error <= 0.01);
}

TEST(totals_stay_right_when_they_are_read_between_bursts)
{
	struct watch watch = watch_first(3);

	for (int burst = 0; burst < 3; burst++) {
		sleep_ms(50);
		EXPECT_EQ(3, look(&watch).given);
		run_loop(&watch.device, 1000, 10 << burst);
		EXPECT_EQ(3, look(&watch).given);
	}
	for (int event = 0; event < watch.events; event++)
		EXPECT_TRUE(error_of(scaled(watch.readings[event]), watch.totals[event]) <= 0.01);
}

TEST(a_neighbour_and_a_change_of_cpu_leave_the_counts_right)
{
	struct watch watch = watch_first(2);
	struct outcome outcome;
	int neighbour;

	run_loop(&watch.device, 1000, 20);
	neighbour = enabled_event(&watch.device, STALL);
	must_run(&watch.device, stalling(10));
	must_run(&watch.device, stalling(10));
	ASSERT_EQ(0, write_file(PMU_FOLDER "/mvp_0/cpumask", "1"));
	run_loop(&watch.device, 1000, 20);
	ASSERT_EQ(0, write_file(PMU_FOLDER "/mvp_0/cpumask", "0"));
	close(neighbour);
	sleep_ms(100);

	event_disable(watch.fds[RUN]);
	outcome = look(&watch);
	EXPECT_EQ(2, outcome.given);
	EXPECT_TRUE(outcome.worst_error <= 0.01);
}

static int open_enabled(struct perf_event_attr attr, int leader)
{
	int fd = event_open(attr, leader);

	event_enable(fd);
	return fd;
}

TEST(pinned_events_are_exact_or_withheld)
{
	struct perf_event_attr attr = event_attr("mvp_0", "mvp_run");
	struct device device = open_fresh(0);
	int plain = enabled_event(&device, NOOPS), pinned[3];

	for (int event = 0; event < 3; event++) {
		attr.config = event;
		attr.pinned = event != CMD;
		attr.exclusive = event == CMD;
		pinned[event] = open_enabled(attr, -1);
	}
	log_mark();
	run_loop(&device, 1000, 10);
	EXPECT_EQ(model_total(&device, RUN), scaled(event_read(pinned[RUN])));
	EXPECT_EQ(model_total(&device, CMD), scaled(event_read(pinned[CMD])));
	EXPECT_EQ(0, event_read(pinned[STALL]).running_ns);
	EXPECT_EQ(0, event_read(plain).running_ns);
	EXPECT_TRUE(log_has("pinned events had both counters"));
}

struct pair_reading {
	__u64 members, enabled_ns, running_ns, counts[2];
};

static int open_pair(struct perf_event_attr leader, enum event member)
{
	struct perf_event_attr attr = event_attr("mvp_0", event_name(member));
	int fd;

	leader.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			     PERF_FORMAT_TOTAL_TIME_RUNNING;
	fd = event_open(leader, -1);
	event_open(attr, fd);
	event_enable(fd);
	return fd;
}

static double scaled_member(int fd)
{
	struct pair_reading pair;

	if (read(fd, &pair, sizeof(pair)) != sizeof(pair))
		return INFINITY;
	return scaled((struct reading) { pair.counts[1], pair.enabled_ns, pair.running_ns });
}

TEST(a_group_is_given_or_withheld_as_one)
{
	for (int laps = 1; laps <= 30; laps += 29) {
		struct device device = open_fresh(0);
		int groups[3], given = 0;

		for (int i = 0; i < 3; i++)
			groups[i] = open_pair(event_attr("mvp_0", "mvp_run"), CMD + i);
		for (int lap = 0; lap < laps; lap++)
			must_run(&device, stalling(10));
		for (int i = 0; i < 3; i++) {
			double value = scaled_member(groups[i]);

			given += !isnan(value);
			EXPECT_FALSE(error_of(value, model_total(&device, CMD + i)) > 0.01);
		}
		EXPECT_EQ(laps == 1 ? 1 : 3, given);
		for (int i = 0; i < 3; i++)
			event_disable(groups[i]);
	}
}

TEST(a_software_leader_shows_that_its_group_was_withheld)
{
	struct perf_event_attr clock = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(clock), .disabled = 1,
	};
	struct device device = open_fresh(0);
	int groups[3];

	for (int event = 0; event < 3; event++)
		groups[event] = open_pair(clock, event);
	run_loop(&device, 1000, 10);
	EXPECT_EQ(model_total(&device, RUN), scaled_member(groups[RUN]));
	EXPECT_EQ(model_total(&device, CMD), scaled_member(groups[CMD]));
	EXPECT_TRUE(isnan(scaled_member(groups[STALL])));
}

TEST_HARNESS_MAIN
