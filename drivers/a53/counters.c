// SPDX-License-Identifier: GPL-2.0
/*
 * The counters' registers. The core can lose or change its PMU's state at any
 * time, so our roles are the truth, and the registers a copy that each settling
 * verifies. Every counter is used as 32 bits wide, and settlings outrun its wrap.
 */

#include <linux/timekeeping.h>

#include "counters.h"

/* Far enough from zero that clearing a counter looks implausible. */
#define COUNTING_PRELOAD	0x40000000
#define MAX_PRELOADED_PERIOD	S32_MAX

/*
 * The cycle counter always runs, and DP stops it wherever events are
 * prohibited. Standing still while the core makes progress, it gives that away.
 */
#define OUR_PMCR	(PMCR_E | PMCR_DP)
#define CYCLE_COUNTER	BIT(A53_CYCLE_COUNTER)

static unsigned int max_events_per_ns(const struct a53_counters *counters)
{
	return counters->type->max_cycles_per_ns * counters->type->max_events_per_cycle;
}

static unsigned long running_counters(const struct a53_roles *roles)
{
	return roles->counting | roles->sampling | roles->probing | CYCLE_COUNTER;
}

static u32 wanted_type(struct a53_counters *counters, unsigned int counter)
{
	struct a53_share *share = counters->roles.share[counter];
	struct perf_event_attr *attr;
	u32 type = 0;

	if (counter != A53_CYCLE_COUNTER)
		type = share ? share->event->attr.config : A53_EVENT_CPU_CYCLES;
	if (!share)
		return type | PMEVTYPER_EVERY_LEVEL;

	attr = &share->event->attr;
	if (attr->exclude_user)
		type |= PMEVTYPER_NO_EL0;
	if (attr->exclude_kernel)
		type |= PMEVTYPER_NO_EL1_EL3;
	if (counters->kernel_at_el2 ? !attr->exclude_kernel : !attr->exclude_hv)
		type |= PMEVTYPER_EL2;
	return type;
}

/* Sets a counter so that it wraps when its event's period, if it samples, ends. */
void a53_counter_load(struct a53_counters *counters, unsigned int counter)
{
	struct a53_roles *roles = &counters->roles;
	u32 value = COUNTING_PRELOAD;

	if (roles->sampling & BIT(counter))
		value = -clamp_t(s64, local64_read(&roles->share[counter]->event->hw.period_left),
				 1, MAX_PRELOADED_PERIOD);
	counters->last[counter] = counters->absent & BIT(counter) ? 0 : value;
	a53_pmu_write(counters->frames, PMEVCNTR(counter), value);
}

static void program(struct a53_counters *counters, unsigned long mask)
{
	struct a53_frames *frames = counters->frames;
	unsigned int counter;

	a53_unlock(frames, A53_PMU_FRAME);
	a53_pmu_write(frames, PMCNTENCLR, mask);
	a53_pmu_write(frames, PMINTENCLR, mask);
	a53_pmu_write(frames, PMOVSCLR, mask);

	counters->enabled = running_counters(&counters->roles);
	counters->moved &= ~mask;
	counters->moved_before &= ~mask;
	mask &= counters->enabled;
	for_each_counter(counter, mask) {
		a53_pmu_write(frames, PMEVTYPER(counter), wanted_type(counters, counter));
		a53_counter_load(counters, counter);
	}
	if (mask & counters->roles.sampling)
		a53_pmu_write(frames, PMINTENSET, mask & counters->roles.sampling);
	a53_pmu_write(frames, PMCNTENSET, mask);
}

static void settle_as_lost(struct a53_counters *counters, enum a53_obstacle cause)
{
	u64 now = ktime_get_ns();

	if (counters->in_use) {
		a53_lose_time(counters->loss, cause, counters->settled_ns, now);
		counters->lost_ns += now - counters->settled_ns;
	}
	counters->settled_ns = now;
}

/* Gives up what was counted since the last settling, and starts afresh. */
static noinline void recover(struct a53_counters *counters, enum a53_obstacle cause)
{
	struct a53_frames *frames = counters->frames;

	/* The core may have more counters than we use, and any of them could interrupt. */
	a53_unlock(frames, A53_PMU_FRAME);
	a53_pmu_write(frames, PMINTENCLR, U32_MAX);
	/* These stand still, and so are soon found to be reserved. */
	counters->absent = counters->event_counters & ~a53_read_event_counters(frames);
	program(counters, a53_all_counters(counters));
	a53_pmu_write(frames, PMCR, OUR_PMCR);
	a53_poll_progress(frames);

	/* The core may have come back under a hypervisor. */
	if (counters->restarts != frames->restarts)
		counters->working = 0;
	counters->restarts = frames->restarts;
	counters->progress = frames->progress;
	counters->stale = A53_NO_OBSTACLE;
	counters->was_down = false;
	settle_as_lost(counters, a53_is_down(cause) ? A53_RESTARTED : cause);
}

static noinline void wait_out(struct a53_counters *counters, enum a53_obstacle state)
{
	if (a53_is_down(state) && counters->was_down)
		counters->settled_ns = ktime_get_ns();
	else
		settle_as_lost(counters, state);
	counters->stale = state;
	counters->was_down = a53_is_down(state);
}

/* The slow half of a53_counters_reachable(). */
bool a53_counters_regain(struct a53_counters *counters, enum a53_obstacle state)
{
	if (state) {
		wait_out(counters, state);
		return false;
	}
	recover(counters,
		counters->restarts != counters->frames->restarts ? A53_RESTARTED : counters->stale);
	return true;
}

/* Return: false if a counter cannot have moved that far, and all have been started afresh. */
bool a53_counter_check_jump(struct a53_counters *counters, u32 events)
{
	u64 ns = ktime_get_ns() - counters->settled_ns;

	if (events <= A53_ALWAYS_PLAUSIBLE + ns * max_events_per_ns(counters))
		return true;
	recover(counters, A53_REPROGRAMMED);
	return false;
}

static bool has_our_types(struct a53_counters *counters, unsigned long mask)
{
	unsigned int counter;

	mask &= ~counters->absent;
	for_each_counter(counter, mask)
		if (a53_pmu_read(counters->frames, PMEVTYPER(counter)) !=
		    wanted_type(counters, counter))
			return false;
	return true;
}

/* A debugger can consume EDPRSR's sticky bits, so this also catches resets. */
static bool holds_our_settings(struct a53_counters *counters)
{
	struct a53_frames *frames = counters->frames;
	struct a53_roles *roles = &counters->roles;

	/* PMCR's other bits feed the trace unit, or are reserved and may read as anything. */
	return (a53_pmu_read(frames, PMCR) & (PMCR_E | PMCR_D | PMCR_DP | PMCR_LC)) == OUR_PMCR &&
	       (a53_pmu_read(frames, PMCNTENSET) & a53_all_counters(counters)) ==
	       (counters->enabled & ~counters->absent) &&
	       (!roles->sampling ||
		(a53_pmu_read(frames, PMINTENSET) & ~counters->dropped) ==
		(roles->sampling & ~counters->absent)) &&
	       has_our_types(counters, roles->counting | roles->sampling);
}

/* The cycle counter goes first, so that a probe has seen whatever it has. */
static bool collect_all(struct a53_counters *counters)
{
	unsigned long mask = counters->roles.counting & ~CYCLE_COUNTER;
	unsigned int counter;

	if (!a53_counter_collect(counters, A53_CYCLE_COUNTER))
		return false;
	if (counters->moved & CYCLE_COUNTER)
		mask |= counters->roles.probing;
	for_each_counter(counter, mask)
		if (!a53_counter_collect(counters, counter))
			return false;
	return true;
}

/*
 * A counter can look enabled and stand still: EL2 keeps all from MDCR_EL2.HPMN
 * up, which does not show in the frames. So one that counts vouches for those
 * below it, and one that misses cycles condemns those above.
 *
 * Return: false if other software has changed a probe
 */
static bool judge_counters(struct a53_counters *counters)
{
	unsigned long all = counters->event_counters, moved = counters->moved & all;
	/* A probe is read after the cycle counter, so it may have seen these cycles last time. */
	unsigned long still = counters->roles.probing & ~moved & ~counters->moved_before;
	unsigned long reserved = counters->reserved;

	if (counters->moved & CYCLE_COUNTER) {
		if (!has_our_types(counters, still))
			return false;
		if (still & ~reserved)
			counters->working = 0;
		if (still)
			reserved |= all & ~(BIT(__ffs(still)) - 1);
		counters->suspect = all;
	}
	if (moved) {
		counters->working |= GENMASK(__fls(moved), 0);
		reserved &= ~counters->working;
	}
	counters->suspect &= ~counters->working & ~reserved;
	WRITE_ONCE(counters->reserved, reserved);
	return true;
}

static bool counting_is_prohibited(struct a53_frames *frames)
{
	return !(a53_debug_read(frames, CS_AUTHSTATUS) & CS_AUTHSTATUS_SNID) &&
	       !a53_gives_pc(frames);
}

/**
 * a53_counters_settle() - collect every count that can be had
 * @counters: the counters
 * @to_stop: those that are about to change their roles, and so stop first, together
 *
 * Return: A53_NO_OBSTACLE, or why the counts since the last call are lost
 */
enum a53_obstacle a53_counters_settle(struct a53_counters *counters, unsigned long to_stop)
{
	struct a53_frames *frames = counters->frames;
	enum a53_obstacle obstacle = A53_NO_OBSTACLE;

	if (!a53_counters_reachable(counters))
		return frames->state;

	if (!holds_our_settings(counters))
		obstacle = A53_REPROGRAMMED;
	else if ((ktime_get_ns() - counters->settled_ns) * max_events_per_ns(counters) > U32_MAX)
		obstacle = A53_POLL_LATE;
	if (obstacle) {
		recover(counters, obstacle);
		return obstacle;
	}

	/* Progress first: whatever it shows has then reached the cycle counter. */
	a53_poll_progress(frames);
	/* A stopped probe would miss the cycles that it is compared with. */
	to_stop &= ~CYCLE_COUNTER & ~counters->roles.probing;
	if (to_stop) {
		a53_unlock(frames, A53_PMU_FRAME);
		a53_pmu_write(frames, PMCNTENCLR, to_stop);
		counters->enabled &= ~to_stop;
	}

	if (!collect_all(counters))
		return A53_REPROGRAMMED;
	if (!judge_counters(counters)) {
		recover(counters, A53_REPROGRAMMED);
		return A53_REPROGRAMMED;
	}

	if (counters->progress != frames->progress && !counters->moved &&
	    counting_is_prohibited(frames)) {
		obstacle = A53_COUNTING_PROHIBITED;
		settle_as_lost(counters, obstacle);
	}
	counters->settled_ns = ktime_get_ns();
	counters->progress = frames->progress;
	counters->moved_before = counters->moved;
	counters->moved = 0;
	return obstacle;
}

/* Return: a mask of the counters that @roles would need programmed. */
unsigned long a53_changed_roles(const struct a53_counters *counters, const struct a53_roles *roles)
{
	const struct a53_roles *old = &counters->roles;
	unsigned long changed, served = roles->counting | roles->sampling;
	unsigned int counter;

	changed = (counters->enabled ^ running_counters(roles)) | (old->probing ^ roles->probing) |
		  (old->counting ^ roles->counting) | (old->sampling ^ roles->sampling);
	for_each_counter(counter, served)
		if (old->share[counter] != roles->share[counter])
			changed |= BIT(counter);
	return changed;
}

/* Call it just after a settling. The cycles that pass meanwhile are collected. */
void a53_counters_assign(struct a53_counters *counters, const struct a53_roles *roles)
{
	unsigned long changed = a53_changed_roles(counters, roles) | counters->dropped;

	if (!changed)
		return;
	counters->roles = *roles;
	counters->dropped = 0;
	if (counters->stale)
		return;

	program(counters, changed);
	a53_counter_collect(counters, A53_CYCLE_COUNTER);
	/* A new probe has not seen those cycles, so it cannot be judged by them. */
	if (counters->moved & CYCLE_COUNTER)
		counters->moved_before |= changed;
}

/* Forgets an event at once. Its counters run on until the next assignment. */
void a53_counters_drop(struct a53_counters *counters, struct a53_share *share)
{
	struct a53_roles *roles = &counters->roles;
	unsigned long served = roles->counting | roles->sampling;
	unsigned int counter;

	for_each_counter(counter, served) {
		if (roles->share[counter] != share)
			continue;
		roles->share[counter] = NULL;
		__clear_bit(counter, &roles->counting);
		__clear_bit(counter, &roles->sampling);
		__set_bit(counter, &counters->dropped);
	}
}

/* Takes the PMU over, and sets every event counter to show whether it works. */
void a53_counters_claim(struct a53_counters *counters)
{
	a53_note_lock(counters->frames, A53_PMU_FRAME);
	counters->roles.probing = counters->event_counters;
	counters->working = 0;
	counters->suspect = 0;
	WRITE_ONCE(counters->reserved, 0);
	counters->stale = A53_RESTARTED;
	a53_counters_reachable(counters);
}

void a53_counters_release(struct a53_counters *counters)
{
	struct a53_frames *frames = counters->frames;

	WRITE_ONCE(counters->reserved, 0);
	a53_unlock(frames, A53_PMU_FRAME);
	if (!a53_check(frames)) {
		a53_pmu_write(frames, PMCR, 0);
		a53_pmu_write(frames, PMCNTENCLR, a53_all_counters(counters));
	}
	a53_restore_lock(frames, A53_PMU_FRAME);
}
