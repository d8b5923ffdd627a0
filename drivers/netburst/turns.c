// SPDX-License-Identifier: GPL-2.0
/*
 * Events that collide take turns. perf gives all turns one length, so an event can see
 * the same phase of a periodic load each time, and its scaled count is then far off.
 * Short turns of random length see every phase alike.
 */

#include <linux/math64.h>
#include <linux/percpu.h>
#include <linux/prandom.h>

#include "netburst.h"

#define LONGEST_TURN_MS		1
#define LONGEST_TO_SHORTEST	16

/* A kprobe runs as an NMI, which rules out the kernel's own generator. */
static DEFINE_PER_CPU(struct rnd_state, netburst_randomness);

static int netburst_earlier_interval_ms;

/* Chooses the length of this CPU's next turn. Any context that cannot be preempted. */
void netburst_vary_turn(struct pmu *p4)
{
	/* Root can change the interval. Coarse timers need a choice of several ticks. */
	u64 longest = max((u64)READ_ONCE(p4->hrtimer_interval_ms) * NSEC_PER_MSEC,
			  3ULL * hrtimer_resolution);
	u64 shortest = longest / LONGEST_TO_SHORTEST;
	u32 fraction = prandom_u32_state(this_cpu_ptr(&netburst_randomness));

	extpmu_set_turn(p4, smp_processor_id(),
			shortest + mul_u64_u32_shr(longest - shortest, fraction, 32));
}

static void netburst_restore_turns(void *data)
{
	struct pmu *p4 = data;
	int cpu;

	WRITE_ONCE(p4->hrtimer_interval_ms, netburst_earlier_interval_ms);
	for_each_possible_cpu(cpu)
		extpmu_set_turn(p4, cpu, (u64)netburst_earlier_interval_ms * NSEC_PER_MSEC);
}

int devm_netburst_prepare_turns(struct device *dev, struct pmu *p4)
{
	prandom_seed_full_state(&netburst_randomness);
	netburst_earlier_interval_ms = xchg(&p4->hrtimer_interval_ms, LONGEST_TURN_MS);
	return devm_add_action_or_reset(dev, netburst_restore_turns, p4);
}
