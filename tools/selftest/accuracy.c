// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "selftest/accuracy.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/files.h"

#define PC_PERIOD_NS		(25 * NS_PER_US)
#define SLICE_NS		(10 * NS_PER_MS)
/* With these, the tolerance is over four standard errors. */
#define WANTED_SAMPLES		2400
#define TOLERANCE_POINTS	4
#define MAX_SAMPLES		(8 * WANTED_SAMPLES)
/* An eight-core board takes at most 16 s for these. */
#define MAX_SLICES		200
/* An interrupt returns to any instruction, so a few samples are anywhere on every core. */
#define MIN_SEEN_SHARE		0.02
/* With less of the core's time, too few samples in the loop are no fault of the hardware. */
#define MIN_OWN_SHARE		0.75

#define COUNT_ROUNDS		64

#define OVERFLOW_PERIOD		200003
#define OVERFLOWS		20

static const struct topic shares = { "pc_shares", "PC samples" };
static const struct topic granularity = { "pc_granularity", "sampled instructions" };
static const struct topic counts = { "counts", "counts" };
static const struct topic overflow = { "overflow", "overflow interrupt" };

static double seen_share(const struct loop_samples *samples, int part)
{
	return 100.0 * samples->of_part[part] / samples->in_loop;
}

static double known_share(int part)
{
	double turns = 0;

	for (int i = 0; i < LOOP_PARTS; i++)
		turns += loop_turns[i];
	return 100 * loop_turns[part] / turns;
}

static double worst_error(const struct loop_samples *samples)
{
	double worst = 0;

	for (int part = 0; part < LOOP_PARTS; part++)
		worst = fmax(worst, fabs(seen_share(samples, part) - known_share(part)));
	return worst;
}

/* Chance evens out over more samples, and a fault does not. */
static bool needs_more(const struct loop_samples *samples)
{
	if (samples->in_loop < WANTED_SAMPLES)
		return samples->taken < 2 * WANTED_SAMPLES;
	return worst_error(samples) > TOLERANCE_POINTS && samples->taken < MAX_SAMPLES;
}

static int sample_loop(const struct bench *bench, struct loop_samples *samples)
{
	struct bench_sampler sampler;
	int err = bench_sampler_open(&sampler, bench, "pc", PC_PERIOD_NS);

	if (err)
		return err;
	for (int i = 0; !err && i < MAX_SLICES && needs_more(samples); i++) {
		bench_sampler_enable(&sampler, true);
		loop_run(bench_rounds(bench, SLICE_NS));
		bench_sampler_enable(&sampler, false);
		err = bench_sampler_drain(&sampler, samples);
	}
	bench_sampler_close(&sampler);
	if (!err && samples->in_loop < WANTED_SAMPLES)
		return fail("only %u of %u samples were in the loop that the core ran",
			    samples->in_loop, samples->taken);
	return err;
}

static void judge_shares(struct report *report, const struct loop_samples *samples)
{
	double worst = worst_error(samples);

	report_add(report, &shares, worst <= TOLERANCE_POINTS ? RESULT_PASSED : RESULT_FAILED,
		   "%.1f%%, %.1f%% and %.1f%% for %.0f%%, %.0f%% and %.0f%%, in %u samples",
		   seen_share(samples, 0), seen_share(samples, 1), seen_share(samples, 2),
		   known_share(0), known_share(1), known_share(2), samples->in_loop)->value = worst;
}

static void judge_granularity(struct report *report, const struct loop_samples *samples)
{
	unsigned int least = MIN_SEEN_SHARE * samples->in_loop, seen = 0;
	const char *which = "some instructions";

	for (int i = 0; i < LOOP_BODY; i++)
		seen += samples->of_instruction[i] > least;
	if (seen == LOOP_BODY)
		which = "every instruction";
	else if (seen == 1 && samples->of_instruction[0] > least)
		which = "only branch targets";
	report_add(report, &granularity, RESULT_FACT, "%s (%u of the loop's %d)", which, seen,
		   LOOP_BODY)->value = seen;
}

static void check_samples(struct report *report, const struct bench *bench)
{
	__s64 start = monotonic_ns(), own_start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct loop_samples samples = {};

	if (!cpu_pmu_lists(bench->pmu, "pc")) {
		report_add(report, &shares, RESULT_SKIPPED, "the core has no PC sample register");
	} else if (sample_loop(bench, &samples)) {
		__s64 own_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - own_start;

		if (samples.in_loop && own_ns < MIN_OWN_SHARE * (monotonic_ns() - start))
			report_add(report, &shares, RESULT_SKIPPED, BENCH_CROWDED);
		else
			report_add(report, &shares, RESULT_FAILED, "%s", error_message());
	} else {
		judge_shares(report, &samples);
		judge_granularity(report, &samples);
		return;
	}
	report_add(report, &granularity, RESULT_SKIPPED, "there are no samples of the loop");
}

/* The difference of two runs leaves out the instructions that read the count. */
static void judge_counts(struct report *report, int fd)
{
	__s64 known = COUNT_ROUNDS * loop_instructions_per_round(), error;
	__u64 shorter, longer;

	/* The first run also counts the dynamic linker's work. */
	if (bench_count_loop(&shorter, fd, 1) || bench_count_loop(&shorter, fd, 1) ||
	    bench_count_loop(&longer, fd, 1 + COUNT_ROUNDS)) {
		report_add(report, &counts, RESULT_SKIPPED, "%s", error_message());
		return;
	}
	error = longer - shorter - known;
	report_add(report, &counts, error ? RESULT_FAILED : RESULT_PASSED,
		   "%lld instructions counted, of %lld", known + error, known)->value = error;
}

/* Return: why the overflow interrupt cannot be tried, or NULL. */
static const char *check_counts(struct report *report, const struct bench *bench)
{
	static const char not_ours[] = "Linux's own driver has the counters";
	__u64 count;
	int fd, err;

	if (!bench->has_counters) {
		report_add(report, &counts, RESULT_SKIPPED, not_ours);
		return not_ours;
	}
	fd = bench_count(bench, BENCH_INSTRUCTIONS, true);
	if (fd < 0) {
		report_add(report, &counts, RESULT_FAILED, "%s", error_message());
		return NULL;
	}
	judge_counts(report, fd);
	err = bench_read(&count, fd);
	close(fd);
	return err ? error_message() : NULL;
}

static void check_overflow(struct report *report, const struct bench *bench)
{
	struct loop_samples samples = {};
	struct bench_sampler sampler;

	if (bench_sampler_open(&sampler, bench, "inst_retired", OVERFLOW_PERIOD)) {
		report_add(report, &overflow, RESULT_FAILED, "%s", error_message());
		return;
	}
	bench_sampler_enable(&sampler, true);
	loop_run(1 + OVERFLOWS * OVERFLOW_PERIOD / loop_instructions_per_round());
	bench_sampler_enable(&sampler, false);
	bench_sampler_drain(&sampler, &samples);
	bench_sampler_close(&sampler);
	/* A reader that is slow to wake may miss most of them. */
	report_add(report, &overflow, samples.taken ? RESULT_PASSED : RESULT_FAILED,
		   "%u samples, for about %d overflows in the loop", samples.taken,
		   OVERFLOWS)->value = samples.taken;
}

void check_accuracy(struct report *report, const struct bench *bench)
{
	const char *no_overflow;

	check_samples(report, bench);
	no_overflow = check_counts(report, bench);
	if (!no_overflow && !file_says(bench->pmu->path, "caps/overflow_interrupt", "1"))
		no_overflow = "the device-tree node has no interrupt";
	if (!no_overflow && !cpu_pmu_lists(bench->pmu, "pc"))
		no_overflow = "the core has no PC sample register";
	if (no_overflow)
		report_add(report, &overflow, RESULT_SKIPPED, "%s", no_overflow);
	else
		check_overflow(report, bench);
}

void skip_accuracy(struct report *report, const char *reason)
{
	const struct topic *topics[] = { &shares, &granularity, &counts, &overflow };

	for (size_t i = 0; i < ARRAY_SIZE(topics); i++)
		report_add(report, topics[i], RESULT_SKIPPED, "%s", reason);
}
