// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "selftest/silicon.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/quantile.h"

#define SLICE_NS	(2 * NS_PER_MS)
/* Of which the median is taken, so that an interrupt changes nothing. */
#define SLICES		5

#define NAP_US		2000
#define NAPS		8
/* No core that is at work has so many cycles for each instruction. */
#define IDLE_CYCLES_PER_INSTRUCTION	10
/* Going to sleep and waking take less than this, and no running clock is so slow. */
#define STOPPED_MHZ	100
#define WATCH_NS	(8 * NS_PER_MS)
#define NAP_PERIOD_NS	(100 * NS_PER_US)

static const struct {
	struct topic topic;
	__u64 period_ns;
} rates[] = {
	{ { "slowdown_10khz", "slowdown at 10 kHz" }, 100 * NS_PER_US },
	{ { "slowdown_100khz", "slowdown at 100 kHz" }, 10 * NS_PER_US },
	{ { "slowdown_1mhz", "slowdown at 1 MHz" }, NS_PER_US },
};

static const struct topic highest_rate = { "highest_rate_hz", "highest rate" };
static const struct topic wfi_cycles = { "wfi_cycles", "cycles in WFI" };
static const struct topic wfi_pc = { "wfi_pc", "PC in WFI" };

struct cost {
	/* The cycles of one slice of the loop, without sampling and with it. */
	__u64 alone, sampled;
	double hz;
};

static __u64 median(__u64 *values)
{
	return quantile(values, SLICES, 50);
}

/* In cycles of user mode, which a change of the clock and the kernel's work leave alone. */
static int measure_cost(struct cost *cost, const struct bench *bench, int cycles, __u64 period_ns)
{
	__u64 alone[SLICES], sampled[SLICES], hz[SLICES], rounds = bench_rounds(bench, SLICE_NS);
	struct bench_sampler sampler;
	int err = bench_sampler_open(&sampler, bench, "pc", period_ns);

	if (err)
		return err;
	for (int i = 0; !err && i < SLICES; i++) {
		struct loop_samples samples = {};

		err = bench_count_loop(&alone[i], cycles, rounds);
		bench_sampler_enable(&sampler, true);
		err = err ?: bench_count_loop(&sampled[i], cycles, rounds);
		bench_sampler_enable(&sampler, false);
		err = err ?: bench_sampler_drain(&sampler, &samples);
		hz[i] = samples.last_ns == samples.first_ns ? 0 :
			(samples.taken - 1) * NS_PER_SECOND / (samples.last_ns - samples.first_ns);
	}
	bench_sampler_close(&sampler);
	if (err)
		return err;

	*cost = (struct cost) { median(alone), median(sampled), median(hz) };
	if (!cost->alone)
		return fail("the cycle counter stood still");
	return cost->hz ? 0 : fail("the core gave no samples");
}

/* Return: whether the highest rate was measured. */
static bool measure_rates(struct report *report, const struct bench *bench)
{
	int cycles = bench_count(bench, BENCH_CYCLES, true);
	double highest = NAN;

	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		struct cost cost;
		double percent;

		if (cycles < 0 || measure_cost(&cost, bench, cycles, rates[i].period_ns)) {
			report_add(report, &rates[i].topic, RESULT_SKIPPED, "%s", error_message());
			highest = NAN;
			continue;
		}
		percent = 100.0 * cost.sampled / cost.alone - 100;
		report_add(report, &rates[i].topic, RESULT_FACT,
			   "%.2f%% more cycles, at the %.0f kHz reached", percent,
			   cost.hz / 1000)->value = percent;
		highest = fmax(highest, cost.hz);
	}
	if (isnan(highest))
		report_add(report, &highest_rate, RESULT_SKIPPED, "%s", error_message());
	else
		report_add(report, &highest_rate, RESULT_FACT, "%.0f kHz",
			   highest / 1000)->value = round(highest);
	if (cycles >= 0)
		close(cycles);
	return !isnan(highest);
}

struct reading {
	__u64 cycles, instructions;
	__s64 ns;
};

static int take_reading(struct reading *reading, int cycles, int instructions)
{
	reading->ns = monotonic_ns();
	return bench_read(&reading->cycles, cycles) ?:
	       bench_read(&reading->instructions, instructions);
}

/* The nap with the fewest cycles had the least of other work. */
static void judge_naps(struct report *report, int cycles, int instructions)
{
	double least_mhz = INFINITY;
	bool was_idle = false;

	for (int i = 0; i < NAPS; i++) {
		struct reading before, after;
		int err = take_reading(&before, cycles, instructions);
		__u64 counted, retired;

		usleep(NAP_US);
		if (err || take_reading(&after, cycles, instructions)) {
			report_add(report, &wfi_cycles, RESULT_SKIPPED, "%s", error_message());
			return;
		}
		counted = after.cycles - before.cycles;
		retired = after.instructions - before.instructions;
		least_mhz = fmin(least_mhz, counted / in_us(after.ns - before.ns));
		was_idle |= retired && counted > IDLE_CYCLES_PER_INSTRUCTION * retired;
	}
	if (least_mhz < STOPPED_MHZ)
		report_add(report, &wfi_cycles, RESULT_FACT, "stop")->value = 0;
	else if (was_idle)
		report_add(report, &wfi_cycles, RESULT_FACT, "run")->value = 1;
	else
		report_add(report, &wfi_cycles, RESULT_SKIPPED, "the core never went idle");
}

static void measure_wfi_cycles(struct report *report, const struct bench *bench)
{
	int cycles = bench_count(bench, BENCH_CYCLES, false);
	int instructions = cycles < 0 ? cycles : bench_count(bench, BENCH_INSTRUCTIONS, false);

	if (instructions < 0) {
		report_add(report, &wfi_cycles, RESULT_SKIPPED, "%s", error_message());
	} else {
		judge_naps(report, cycles, instructions);
		close(instructions);
	}
	if (cycles >= 0)
		close(cycles);
}

/* A core that shows its WFI repeats that address. */
static void judge_wfi_pc(struct report *report, struct bench_sampler *sampler)
{
	const unsigned int due = WATCH_NS / NAP_PERIOD_NS;
	struct loop_samples asleep = {};

	bench_sampler_enable(sampler, true);
	usleep(WATCH_NS / NS_PER_US);
	bench_sampler_enable(sampler, false);
	bench_sampler_drain(sampler, &asleep);

	if (asleep.repeats > due / 4)
		report_add(report, &wfi_pc, RESULT_FACT, "given")->value = 1;
	else if (asleep.hidden > due / 4)
		report_add(report, &wfi_pc, RESULT_FACT, "hidden")->value = 0;
	else
		report_add(report, &wfi_pc, RESULT_SKIPPED, "the core or its reader was too busy");
}

static void measure_wfi(struct report *report, const struct bench *bench)
{
	struct bench_sampler sampler;

	/* While it is open, this also keeps the core in WFI and out of the deeper idle states. */
	if (bench_sampler_open(&sampler, bench, "pc", NAP_PERIOD_NS)) {
		report_add(report, &wfi_cycles, RESULT_SKIPPED, "%s", error_message());
		report_add(report, &wfi_pc, RESULT_SKIPPED, "%s", error_message());
		return;
	}
	measure_wfi_cycles(report, bench);
	judge_wfi_pc(report, &sampler);
	bench_sampler_close(&sampler);
}

bool measure_silicon(struct report *report, const struct bench *bench)
{
	bool measured = measure_rates(report, bench);

	measure_wfi(report, bench);
	return measured;
}

void skip_silicon(struct report *report, const char *reason)
{
	const struct topic *others[] = { &highest_rate, &wfi_cycles, &wfi_pc };

	for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
		report_add(report, &rates[i].topic, RESULT_SKIPPED, "%s", reason);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		report_add(report, others[i], RESULT_SKIPPED, "%s", reason);
}
