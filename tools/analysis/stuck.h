/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a core is stuck, which means that every sample falls in one small loop. Samples
 * that are known to be of an interrupt are left out, unless they are the loop themselves.
 * A sample costs a constant time, and nothing is allocated.
 */
#ifndef TOOLS_ANALYSIS_STUCK_H
#define TOOLS_ANALYSIS_STUCK_H

#include "analysis/handlers.h"
#include "analysis/loop.h"
#include "pmu/cpu-state.h"
#include "tasks/plan.h"

/* Fewer samples than this could fall in one loop by chance. */
#define MIN_STUCK_SAMPLES 32

/* An address that has been sampled. */
struct spot {
	__u64 address;
	/* Of its last sample: the task, the time, and its place among all samples, from 1. */
	__u32 pid, tid;
	__u64 ns, number;
	/* The time of the sample after that one. */
	__u64 next_ns;
	__u64 samples;
};

/* A hash table. When it is full, it takes the place of the older one and starts afresh. */
struct spots {
	struct spot at[2 * MAX_LOOP_ADDRESSES];
	size_t count;
	/* The last sample that it does not cover. */
	struct spot before;
};

struct trail {
	struct spots tables[2];
	bool current;
	size_t last_slot;
	__u64 samples;
};

/* It starts zeroed, and may be zeroed again when the core restarts. */
struct stuck {
	/* If not NULL, these tell the samples of interrupts, by their task and by their code. */
	const struct plan *plan;
	const struct handlers *handlers;

	/* private: */
	struct trail all, outside_interrupts;
	/* The time of the last sample before the core was last seen to wake and sleep again. */
	__u64 last_ns, woke_ns;
	/* How much of the time lately was in interrupts, from 0 to 1. */
	float interrupt_share;
	struct cpu_state state;
	bool has_state, has_tasks;
};

struct stuck_verdict {
	enum { CORE_MOVES, CORE_IDLE, CORE_STUCK } kind;
	/* The rest is not for CORE_MOVES. First, the times of the loop's first and last sample. */
	__u64 since_ns, until_ns;
	/* Whether interrupts are still being handled, outside the loop. */
	bool takes_interrupts;
	/* There may be none, if the core gives no address while it sleeps. */
	struct place places[MAX_LOOP_ADDRESSES];
	size_t place_count;
	struct loop loop;
};

/* A sample_fn, whose context is the struct stuck. The sample needs its address, task and time. */
int stuck_add(const struct sample *sample, void *context);
/*
 * Call it after each batch of samples. Without it, firmware that only ever wakes for less than
 * a sample can catch seems stuck in its WFI.
 */
void stuck_add_state(struct stuck *stuck, const struct cpu_state *state);
/* The core moves unless it has been in one loop for the last @least_ns. */
void stuck_judge(struct stuck_verdict *verdict, const struct stuck *stuck, struct atlas *atlas,
		 __u64 least_ns);
/* The core moves unless all its samples so far are in one loop. */
void stuck_judge_all(struct stuck_verdict *verdict, const struct stuck *stuck, struct atlas *atlas);

#endif
