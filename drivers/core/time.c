// SPDX-License-Identifier: GPL-2.0
/* The times by which perf scales a count, and those at which it changes events over. */

#include <linux/export.h>
#include <linux/math64.h>
#include <linux/percpu.h>

#include <extpmu/perf-internals.h>
#include <extpmu/pmu.h>

/**
 * extpmu_time_since() - find out how long perf takes an event to have counted
 * @event: the event
 * @mark: where the last call left off, at first 0; updated
 *
 * Context: the event's read, or its stop if it has runs_in_transit.
 * Return: the running time that perf has added since, in ns
 */
u64 extpmu_time_since(struct perf_event *event, u64 *mark)
{
	u64 before = *mark;

	*mark = extpmu_running_time(event);
	return *mark > before ? *mark - before : 0;
}
EXPORT_SYMBOL_GPL(extpmu_time_since);

/**
 * extpmu_take_back_time() - own up to time in which an event did not count
 * @event: the event
 * @mark: as extpmu_time_since() has just left it
 * @ns: at most what that call returned, so that no reader sees time run backwards
 *
 * perf then shows the count as partial, and scales it. With no running time at
 * all, it shows "not counted".
 */
void extpmu_take_back_time(struct perf_event *event, u64 *mark, u64 ns)
{
	struct perf_event *leader = event->group_leader;
	u64 gap;

	*mark -= ns;
	extpmu_write_running_time(event, *mark);

	/* A group's reading has only its leader's times, and another kind of event saw no gap. */
	if (leader->pmu == event->pmu && leader->pmu_private == event->pmu_private)
		return;
	gap = min(extpmu_enabled_time(event) - *mark, extpmu_enabled_time(leader));
	extpmu_write_running_time(leader, min(extpmu_running_time(leader),
					      extpmu_enabled_time(leader) - gap));
}
EXPORT_SYMBOL_GPL(extpmu_take_back_time);

/* Return: for how long @event has been enabled, as of perf's last read or change of it. */
u64 extpmu_time_enabled(const struct perf_event *event)
{
	return extpmu_enabled_time(event);
}
EXPORT_SYMBOL_GPL(extpmu_time_enabled);

/* Whether perf last read or changed these two members of a group in one go. */
bool extpmu_timed_together(const struct perf_event *event, const struct perf_event *other)
{
	return extpmu_time_of_update(event) == extpmu_time_of_update(other);
}
EXPORT_SYMBOL_GPL(extpmu_timed_together);

/**
 * extpmu_set_time_running() - for a driver that works out the running time by itself
 * @event: the event
 * @ns: the total, which must never fall
 *
 * Context: as for extpmu_time_since(), or the end_change after such a stop.
 */
void extpmu_set_time_running(struct perf_event *event, u64 ns)
{
	struct perf_event *leader = event->group_leader;
	u64 gap = min(extpmu_enabled_time(event) - ns, extpmu_enabled_time(leader));

	extpmu_write_running_time(event, ns);
	/* A group's reading has only its leader's times. The gap can shrink again. */
	if (leader->pmu != event->pmu && extpmu_timed_together(event, leader))
		extpmu_write_running_time(leader, extpmu_enabled_time(leader) - gap);
}
EXPORT_SYMBOL_GPL(extpmu_set_time_running);

static DEFINE_PER_CPU(u32, turn_seed);

/**
 * extpmu_vary_turn() - keep perf's multiplexing from locking onto a periodic load
 * @pmu: the PMU whose timer changes the events over
 *
 * The next turn on this CPU gets a random length, up to perf_event_mux_interval_ms.
 *
 * Context: interrupts off, NMI included.
 */
void extpmu_vary_turn(struct pmu *pmu)
{
	/* A timer with the resolution of a tick would make short turns all alike. */
	u64 longest = max_t(u64, (u64)READ_ONCE(pmu->hrtimer_interval_ms) * NSEC_PER_MSEC,
			    3ULL * hrtimer_resolution);
	u32 random = __this_cpu_read(turn_seed) * 1664525 + 1013904223;

	__this_cpu_write(turn_seed, random);
	extpmu_set_turn(pmu, smp_processor_id(),
			longest - mul_u64_u32_shr(longest - longest / 16, random, 32));
}
EXPORT_SYMBOL_GPL(extpmu_vary_turn);
