// SPDX-License-Identifier: GPL-2.0
/*
 * Events that collide take turns. Each turn has a random length, up to the p4 driver's
 * multiplexing interval. perf's default for that is a tick, which gives too few turns for
 * a periodic load to average out. So this module shortens it while it is loaded.
 */

#include <linux/cpumask.h>

#include "netburst.h"

#define LONGEST_TURN_MS 1

static int netburst_earlier_interval_ms;

static void netburst_restore_turns(void *data)
{
	struct pmu *p4 = data;
	int cpu;

	WRITE_ONCE(p4->hrtimer_interval_ms, netburst_earlier_interval_ms);
	for_each_possible_cpu(cpu)
		extpmu_set_turn(p4, cpu, (u64)netburst_earlier_interval_ms * NSEC_PER_MSEC);
}

int devm_netburst_shorten_turns(struct device *dev, struct pmu *p4)
{
	netburst_earlier_interval_ms = xchg(&p4->hrtimer_interval_ms, LONGEST_TURN_MS);
	return devm_add_action_or_reset(dev, netburst_restore_turns, p4);
}
