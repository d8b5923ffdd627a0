/* SPDX-License-Identifier: GPL-2.0 */
/* The tool on the very core that it watches, with the events that it needs there. */
#ifndef TOOLS_SELFTEST_BENCH_H
#define TOOLS_SELFTEST_BENCH_H

#include <sched.h>

#include "data/ring.h"
#include "pmu/cpu.h"
#include "selftest/known-loop.h"

#define BENCH_CROWDED "other tasks keep taking the core from our loop"

struct bench {
	const struct cpu_pmu *pmu;
	/* Whether the counters are this PMU's, and not those of Linux's own driver. */
	bool has_counters;

	/* private: */
	double round_ns;
	cpu_set_t usual_cpus;
};

/* Samples that have been taken and are yet to be looked at. */
struct bench_sampler {
	struct sample_event event;
	struct ring ring;
};

struct loop_samples {
	/* All that were taken, and those of them in the loop, by part and by instruction. */
	unsigned int taken, in_loop, of_part[LOOP_PARTS], of_instruction[LOOP_BODY];
	/* How many had the address of the one before, and how many showed only that it slept. */
	unsigned int repeats, hidden;
	__u64 first_ns, last_ns, last_ip;
};

enum bench_event { BENCH_CYCLES, BENCH_INSTRUCTIONS };

/* Moves the tool to the core, ahead of its ordinary tasks. */
int bench_enter(struct bench *bench, const struct cpu_pmu *pmu);
void bench_leave(struct bench *bench);
/* Return: how many rounds of the loop take about so long. */
__u64 bench_rounds(const struct bench *bench, __u64 ns);

/* Return: the descriptor of a running count, from whichever driver has the counters. */
int bench_count(const struct bench *bench, enum bench_event event, bool user_only);
/* These two fail only if other events or tasks are in the way. */
int bench_read(__u64 *count, int fd);
/* Gives what the count gains in so many rounds of the loop. */
int bench_count_loop(__u64 *count, int fd, __u64 rounds);

/* @event is a name without the prefix. The sampler starts disabled. */
int bench_sampler_open(struct bench_sampler *sampler, const struct bench *bench,
		       const char *event, __u64 period);
void bench_sampler_enable(struct bench_sampler *sampler, bool enable);
/* Adds the waiting samples to @samples. */
int bench_sampler_drain(struct bench_sampler *sampler, struct loop_samples *samples);
void bench_sampler_close(struct bench_sampler *sampler);

#endif
