/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_COUNTERS_H
#define EXTPMU_A53_COUNTERS_H

#include "cpu-type.h"
#include "frames.h"
#include "loss.h"
#include "turns.h"

/* To assume until the core's PMCFGR can be read. */
#define A53_USUAL_COUNTERS	GENMASK(5, 0)
/* The interrupt keeps a sample for each of these on its stack. Any others only count. */
#define A53_SAMPLING_COUNTERS	(A53_USUAL_COUNTERS | BIT(A53_CYCLE_COUNTER))
#define A53_MAX_COUNTERS	HWEIGHT32(A53_SAMPLING_COUNTERS)

/**
 * struct a53_roles - what each counter is for
 * @share: the event that it serves, if any
 * @counting: a mask of those that give their event its count
 * @sampling: those that interrupt at the end of their event's period
 * @probing: those that count cycles, only to show that they work
 *
 * The cycle counter runs whether or not it has a role.
 */
struct a53_roles {
	struct a53_share *share[A53_CYCLE_COUNTER + 1];
	unsigned long counting, sampling, probing;
};

/**
 * struct a53_counters - the counters of one core
 * @frames: the core's
 * @loss: where gaps are reported
 * @type: the kind of core
 * @event_counters: a mask of those that we use, without the cycle counter; fixed while claimed
 * @absent: those of them that the core, which was off at first, turned out to lack
 * @kernel_at_el2: Linux runs on the core, with VHE
 * @roles: what the registers should hold
 * @enabled: a mask of the counters that we have left running
 * @dropped: those that still have the settings of an event that has stopped
 * @last: each one's value when it was last read or written
 * @in_use: some event is started, so a gap is a loss
 * @stale: why the registers no longer hold our settings, if they do not
 * @was_down: the core was off or in reset at the last check
 * @restarts: the frames' total at the last check
 * @progress: likewise, at the last settling
 * @settled_ns: every count up to this time is collected or reported lost
 * @lost_ns: the total of those losses
 * @cycles: the cycles that a53_take_cycles() has yet to return
 * @moved: a mask of the counters that have moved since the last settling
 * @moved_before: the same for the interval before
 * @working: the event counters that were seen to count
 * @reserved: those that stood still while counting cycles, because EL2 keeps them
 * @suspect: those that have done neither, although the core has run
 */
struct a53_counters {
	struct a53_frames *frames;
	struct a53_loss *loss;
	const struct a53_cpu_type *type;
	unsigned long event_counters, absent;
	bool kernel_at_el2;
	struct a53_roles roles;
	unsigned long enabled, dropped;
	u32 last[A53_CYCLE_COUNTER + 1];
	bool in_use;
	enum a53_obstacle stale;
	bool was_down;
	unsigned int restarts, progress;
	u64 settled_ns, lost_ns, cycles;
	unsigned long moved, moved_before, working, reserved, suspect;
};

#define for_each_counter(counter, mask) for_each_set_bit(counter, &(mask), BITS_PER_TYPE(u32))

static inline unsigned long a53_all_counters(const struct a53_counters *counters)
{
	return counters->event_counters | BIT(A53_CYCLE_COUNTER);
}

static inline unsigned long a53_usable_counters(const struct a53_counters *counters)
{
	return a53_all_counters(counters) & ~READ_ONCE(counters->reserved);
}

static inline u64 a53_take_cycles(struct a53_counters *counters)
{
	u64 cycles = counters->cycles;

	counters->cycles = 0;
	return cycles;
}

/* Return: a mask of the core's event counters. The PMU frame must be safe. */
static inline unsigned long a53_read_event_counters(struct a53_frames *frames)
{
	return BIT(a53_pmu_read(frames, PMCFGR) & PMCFGR_N) - 1;
}

void a53_counters_claim(struct a53_counters *counters);
void a53_counters_release(struct a53_counters *counters);
bool a53_counters_regain(struct a53_counters *counters, enum a53_obstacle state);
bool a53_counter_check_jump(struct a53_counters *counters, u32 events);
void a53_counter_load(struct a53_counters *counters, unsigned int counter);
enum a53_obstacle a53_counters_settle(struct a53_counters *counters, unsigned long to_stop);
unsigned long a53_changed_roles(const struct a53_counters *counters, const struct a53_roles *roles);
void a53_counters_assign(struct a53_counters *counters, const struct a53_roles *roles);
void a53_counters_drop(struct a53_counters *counters, struct a53_share *share);

/* Return: whether the PMU may be touched. If so, it has been given our settings. */
static __always_inline bool a53_counters_reachable(struct a53_counters *counters)
{
	enum a53_obstacle state = a53_check(counters->frames);

	if (likely(!state && !counters->stale && counters->restarts == counters->frames->restarts))
		return true;
	return a53_counters_regain(counters, state);
}

#define A53_ALWAYS_PLAUSIBLE BIT(26)

/* Return: false if the counter made no sense, and all have been started afresh. */
static __always_inline bool a53_counter_collect(struct a53_counters *counters, unsigned int counter)
{
	u32 value = a53_pmu_read(counters->frames, PMEVCNTR(counter));
	u32 events = value - counters->last[counter];
	bool counting;

	if (!events)
		return true;

	counting = counters->roles.counting & BIT(counter);
	if (unlikely(events > A53_ALWAYS_PLAUSIBLE) && counting &&
	    !a53_counter_check_jump(counters, events))
		return false;

	counters->last[counter] = value;
	counters->moved |= BIT(counter);
	if (counter == A53_CYCLE_COUNTER)
		counters->cycles += events;
	if (counting)
		a53_credit(counters->roles.share[counter], events);
	return true;
}

#endif
