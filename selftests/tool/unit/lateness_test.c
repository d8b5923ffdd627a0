// SPDX-License-Identifier: GPL-2.0
/* extpmu passes --period, on made-up tasks whose true lateness is known. */

#include <sys/param.h>

#include "analysis/verdict.h"
#include "check.h"
#include "cmd/passes.h"
#include "report.h"

#define US		1000
#define SAMPLE_NS	(2 * US)
#define PERIOD_NS	(200 * US)
#define PERIODS		400

/* A task that is due once a period. While it waits, something else holds the core. */
struct task {
	double drift;
	__u64 length_ns, jitter_ns;
	/* In each period, it is interrupted halfway for this long. */
	__u64 pause_ns;
	/* In the period of this number, it is late by so much more, or it does not run. */
	size_t odd_period;
	__u64 delay_ns;
	bool skips;
	/* That delay holds in all the periods before that one instead, or in all from it on. */
	bool lasts_until, lasts_after;
	/* No sample is taken for so long, from a little before that period. */
	__u64 gap_ns;
	bool core_never_idles;

	/* private: */
	struct passes passes;
	__u64 now, gap_from, least, most, missed;
};

static void sample_until(struct task *task, __u64 end, bool inside, bool idle)
{
	for (; task->now < end; task->now += SAMPLE_NS / 2 + any_below(SAMPLE_NS))
		if (task->now - task->gap_from >= task->gap_ns)
			passes_add(&task->passes, (struct moment) {
				task->now, inside, idle && !task->core_never_idles,
			});
}

static __u64 due_time(const struct task *task, size_t period)
{
	return 1e12 + (period + 1) * PERIOD_NS * (1 + task->drift);
}

static void run_once(struct task *task, __u64 due, __u64 late)
{
	__u64 half = due + late + task->length_ns / 2;

	task->least = MIN(task->least, late);
	task->most = MAX(task->most, late);
	sample_until(task, due, false, true);
	sample_until(task, due + late, false, false);
	sample_until(task, half, true, false);
	sample_until(task, half + task->pause_ns, false, false);
	sample_until(task, half + task->pause_ns + task->length_ns / 2, true, false);
}

/* Like cyclictest, the task lets go of the periods that are over when it gets to run. */
static struct lateness lateness_of(struct task *task)
{
	struct lateness lateness;

	task->now = due_time(task, 0) - PERIOD_NS / 2;
	task->gap_from = due_time(task, task->odd_period) - 10 * US;
	task->least = ~0ULL;
	passes_start(&task->passes, SAMPLE_NS);
	for (size_t i = 0; i < PERIODS; i++) {
		bool is_late = task->lasts_until ? i < task->odd_period :
			       task->lasts_after ? i >= task->odd_period : i == task->odd_period;
		__u64 delay = is_late ? task->delay_ns : 0;

		if (i != task->odd_period || !task->skips)
			run_once(task, due_time(task, i), delay + any_below(task->jitter_ns + 1));
		task->missed += delay / PERIOD_NS;
		i += delay / PERIOD_NS;
	}
	sample_until(task, due_time(task, PERIODS), false, true);
	passes_finish(&task->passes);
	lateness_find(&lateness, &task->passes, PERIOD_NS, false);
	passes_free(&task->passes);
	return lateness;
}

static enum outcome outcome_at(const struct lateness *lateness, __u64 limit_ns)
{
	struct verdict verdict = verdict_on_lateness(lateness, limit_ns);

	free(verdict.reason);
	return verdict.outcome;
}

TEST(the_maximum_is_within_two_samples_whatever_the_drift_and_the_delay)
{
	for (int i = cases(30); i--;) {
		struct task task = {
			.drift = (any_below(2001) - 1000.0) / (i % 3 ? 1e7 : 1e5),
			.length_ns = 16 * US, .jitter_ns = any_below(6 * US),
			.pause_ns = i % 2 * 10 * US, .core_never_idles = i % 5 == 0,
			.odd_period = 1 + any_below(PERIODS - 10),
			.delay_ns = any_below(4) * PERIOD_NS + 20 * US + any_below(135 * US),
		};
		struct lateness lateness = lateness_of(&task);
		__u64 truth = task.most - task.least;

		CHECK(!lateness.obstacle);
		CHECK_NEAR(lateness.spread.max, truth, 2 * SAMPLE_NS);
		CHECK_NEAR(lateness.spread.median, task.jitter_ns / 2, SAMPLE_NS);
		CHECK_NEAR(lateness.drift_ppm, task.drift * 1e6, 40);
		CHECK_EQ(lateness.missed, task.missed);
		CHECK_EQ(lateness.spread.count, PERIODS - task.missed);
		CHECK_EQ(outcome_at(&lateness, truth - 4 * SAMPLE_NS), OVER_LIMIT);
		CHECK_EQ(outcome_at(&lateness, truth + 4 * SAMPLE_NS), WITHIN_LIMIT);
	}
}

TEST(a_lasting_delay_is_not_taken_for_a_task_that_sets_itself_up)
{
	for (int i = cases(40); i--;) {
		struct task task = {
			.length_ns = 16 * US, .odd_period = 6 + any_below(PERIODS / 4),
			.lasts_until = i % 2, .lasts_after = true,
			.delay_ns = 20 * US + any_below(i % 2 ? 150 * US : 70 * US),
		};
		struct lateness lateness = lateness_of(&task);

		CHECK_NEAR(lateness.spread.max, task.delay_ns, 2 * SAMPLE_NS);
	}
}

TEST(a_skipped_period_is_missed_but_makes_no_start_late)
{
	struct lateness lateness = lateness_of(&(struct task) {
		.length_ns = 20 * US, .odd_period = 100, .skips = true,
	});

	CHECK_EQ(lateness.missed, 1);
	CHECK(lateness.spread.max < 2 * SAMPLE_NS);
	CHECK_EQ(outcome_at(&lateness, 100 * US), OVER_LIMIT);
}

TEST(a_wait_of_whole_periods_is_no_skip)
{
	struct lateness lateness = lateness_of(&(struct task) {
		.length_ns = 20 * US, .odd_period = 100, .delay_ns = 2 * PERIOD_NS,
	});

	CHECK_NEAR(lateness.spread.max, 2 * PERIOD_NS, 2 * SAMPLE_NS);
}

TEST(a_gap_makes_no_start_late_or_missed)
{
	for (__u64 gap_ns = 20 * US; gap_ns < 5 * PERIOD_NS; gap_ns += 70 * US) {
		struct lateness lateness = lateness_of(&(struct task) {
			.length_ns = 20 * US, .odd_period = 100, .gap_ns = gap_ns,
		});

		CHECK(lateness.spread.max < 2 * SAMPLE_NS && !lateness.missed && lateness.unseen);
		CHECK_EQ(outcome_at(&lateness, 9 * US), CANNOT_TELL);
	}
}

TEST(a_pass_that_falls_between_samples_is_not_missed)
{
	struct lateness lateness = lateness_of(&(struct task) { .length_ns = SAMPLE_NS });

	CHECK(lateness.spread.max < 2 * SAMPLE_NS && !lateness.missed && lateness.unseen);
}

TEST(the_report_says_who_held_the_core)
{
	record_sketch("..WWW.......WWW.......WWW.......sssswWWW..WWW.......WWW.......WWW..");
	CHECK_HAS(report_of(passes_main, "--task other --period 100us --max-late 30us", 1),
		  "starts                7\n"
		  "missed                0 periods\n"
		  "drift              +0.0 ppm\n"
		  "latest             45.0 us late, due at time 0.000320\n\n"
		  "     time (us)  who held the core meanwhile\n"
		  "          45.0  own (40000100)\n"
		  "          35.0    \\x1b[2Jslow\n"
		  "          10.0    work\n");
	report_of(passes_main, "--task other --period 100us --max-late 50us", 3);
	report_of(passes_main, "--task other --period 100us --max-late 60us", 0);
	report_of(passes_main, "--task other --period 100us --max-late 50us --max 10us", 1);
}

TEST(a_period_that_does_not_fit_gives_no_lateness)
{
	record_sketch("..www.......www.......www.......www.......www.......www.......www..");
	CHECK_HAS(report_of(passes_main, "--in work --period 120us", 1),
		  "do not keep to a period of 120.0 us; they are typically 100.0 us apart");
	CHECK_HAS(report_of(passes_main, "--in work --period 1s --max-late 1s", 3), "too few");
	CHECK_HAS(report_of(passes_main, "--in work --period 20us --max-late 1s", 3), "too coarse");
	CHECK_HAS(report_of(passes_main, "--in work --max-late 1s", 2), "needs the --period");
}
