// SPDX-License-Identifier: GPL-2.0
/* a53_lost_time: the time in which some started event could not measure. */

#include "event-lost.h"
#include "pmu.h"

static void lost_time_start(struct perf_event *event)
{
	local64_set(&event->hw.prev_count, READ_ONCE(to_a53(event->pmu)->loss.total_ns));
}

static void lost_time_read(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct a53_counters *counters = &a53->schedule.counters;
	u64 total;

	raw_spin_lock(&a53->frames.lock);
	/* A loss that the next poll would find belongs to this reading. */
	if (counters->in_use)
		a53_counters_reachable(counters);
	total = a53->loss.total_ns;
	local64_add(total - local64_xchg(&event->hw.prev_count, total), &event->count);
	raw_spin_unlock(&a53->frames.lock);
}

const struct extpmu_event_ops a53_lost_time_ops = {
	.start = lost_time_start,
	.stop = lost_time_read,
	.read = lost_time_read,
	.runs_in_transit = true,
};
