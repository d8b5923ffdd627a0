// SPDX-License-Identifier: GPL-2.0
/*
 * Counting. The core can lose or change its PMU's state at any time, so the
 * started events are the truth and the registers a copy that a poll verifies.
 * Every counter is used as 32 bits wide, and the same poll outruns its wrap.
 */

#include <linux/timekeeping.h>

#include "a53.h"

#define POLL_NS		(5 * NSEC_PER_MSEC)
/* While the core is out of reach. This bounds how much of its start we miss. */
#define WAIT_POLL_NS	(1 * NSEC_PER_MSEC)

/* Two events a cycle at 2 GHz. A counter that moves faster was overwritten. */
#define MAX_EVENTS_PER_NS	4
#define ALWAYS_PLAUSIBLE	BIT(26)
#define FASTEST_WRAP_NS		(BIT_ULL(32) / MAX_EVENTS_PER_NS)
/* Far enough from zero that clearing a counter looks implausible. */
#define COUNTING_PRELOAD	0x40000000
#define MAX_PRELOADED_PERIOD	S32_MAX

/*
 * The cycle counter always runs, and DP stops it wherever events are
 * prohibited. Standing still while the core makes progress, it gives that away.
 */
#define OUR_PMCR	(PMCR_E | PMCR_DP)
#define WITNESS		BIT(A53_CYCLE_COUNTER)

static u32 wanted_type(struct a53_counters *counters, unsigned int counter)
{
	struct perf_event *event = counters->event[counter];
	u32 type;

	if (!event)
		return PMEVTYPER_EVERY_LEVEL;

	type = counter == A53_CYCLE_COUNTER ? 0 : event->attr.config;
	if (event->attr.exclude_user)
		type |= PMEVTYPER_NO_EL0;
	if (event->attr.exclude_kernel)
		type |= PMEVTYPER_NO_EL1_EL3;
	if (!event->attr.exclude_hv)
		type |= PMEVTYPER_EL2;
	return type;
}

/* Sets a counter so that it wraps when its event's period, if any, ends. */
void a53_counter_load(struct a53_pmu *a53, unsigned int counter)
{
	struct perf_event *event = a53->counters.event[counter];
	u32 value = COUNTING_PRELOAD;

	if (is_sampling_event(event))
		value = -clamp_t(s64, local64_read(&event->hw.period_left), 1,
				 MAX_PRELOADED_PERIOD);
	local64_set(&event->hw.prev_count, value);
	a53_pmu_write(a53, PMEVCNTR(counter), value);
}

static void program(struct a53_pmu *a53, unsigned long mask)
{
	struct a53_counters *counters = &a53->counters;
	unsigned int counter;

	a53_pmu_write(a53, CS_LAR, CS_LAR_KEY);
	a53_pmu_write(a53, PMCNTENCLR, mask);
	a53_pmu_write(a53, PMINTENCLR, mask);
	a53_pmu_write(a53, PMOVSCLR, mask);

	mask &= counters->started | WITNESS;
	for_each_set_bit(counter, &mask, BITS_PER_TYPE(u32)) {
		a53_pmu_write(a53, PMEVTYPER(counter), wanted_type(counters, counter));
		if (counters->event[counter])
			a53_counter_load(a53, counter);
	}
	a53_pmu_write(a53, PMINTENSET, mask & counters->sampling);
	a53_pmu_write(a53, PMCNTENSET, mask);
}

void a53_counters_program(struct a53_pmu *a53)
{
	program(a53, A53_ALL_COUNTERS);
	a53_pmu_write(a53, PMCR, OUR_PMCR);
	a53->counters.stale = A53_NO_OBSTACLE;
	a53->counters.last_cycles = a53_pmu_read(a53, PMEVCNTR(A53_CYCLE_COUNTER));
	a53->counters.moved = false;
	a53_poll_progress(a53);
	a53->progressed = false;
}

static void settle_as_lost(struct a53_pmu *a53, enum a53_obstacle cause)
{
	u64 now = ktime_get_ns();

	if (a53->counters.started)
		a53_lose_time(a53, cause, a53->counters.settled_ns, now);
	a53->counters.settled_ns = now;
}

/* Gives up what was counted since the last poll, and starts afresh. */
static noinline void recover(struct a53_pmu *a53, enum a53_obstacle cause)
{
	a53_counters_program(a53);
	settle_as_lost(a53, a53_is_down(cause) ? A53_RESTARTED : cause);
}

static noinline void wait_out(struct a53_pmu *a53, enum a53_obstacle state)
{
	struct a53_counters *counters = &a53->counters;

	if (a53_is_down(state) && counters->was_down)
		counters->settled_ns = ktime_get_ns();
	else
		settle_as_lost(a53, state);
	counters->stale = state;
	counters->was_down = a53_is_down(state);
}

/* Return: whether the PMU may be touched. If so, it has been given our settings. */
bool a53_counters_reachable(struct a53_pmu *a53)
{
	enum a53_obstacle state = a53_check(a53);

	if (unlikely(state)) {
		wait_out(a53, state);
		return false;
	}
	if (unlikely(a53->counters.stale)) {
		a53->counters.was_down = false;
		recover(a53, a53->counters.stale);
	}
	return true;
}

static noinline bool is_plausible(struct a53_pmu *a53, u32 events)
{
	u64 ns = ktime_get_ns() - a53->counters.settled_ns;

	return events <= ALWAYS_PLAUSIBLE + ns * MAX_EVENTS_PER_NS;
}

/* Return: false if the counter made no sense, and all have been started afresh. */
bool a53_counter_collect(struct a53_pmu *a53, unsigned int counter)
{
	struct perf_event *event = a53->counters.event[counter];
	u32 value = a53_pmu_read(a53, PMEVCNTR(counter));
	u32 events = value - local64_read(&event->hw.prev_count);

	if (unlikely(events > ALWAYS_PLAUSIBLE) && !is_plausible(a53, events)) {
		recover(a53, A53_REPROGRAMMED);
		return false;
	}

	local64_set(&event->hw.prev_count, value);
	local64_add(events, &event->count);
	if (is_sampling_event(event))
		local64_sub(events, &event->hw.period_left);
	a53->counters.moved |= events > 0;
	return true;
}

static bool holds_our_settings(struct a53_pmu *a53, unsigned long mask)
{
	struct a53_counters *counters = &a53->counters;
	unsigned int counter;

	/* The other bits feed the trace unit, or are reserved and may read as anything. */
	if ((a53_pmu_read(a53, PMCR) & (PMCR_E | PMCR_D | PMCR_DP | PMCR_LC)) != OUR_PMCR ||
	    a53_pmu_read(a53, PMCNTENSET) != (counters->started | WITNESS) ||
	    (counters->sampling && a53_pmu_read(a53, PMINTENSET) != counters->sampling))
		return false;

	for_each_set_bit(counter, &mask, BITS_PER_TYPE(u32))
		if (a53_pmu_read(a53, PMEVTYPER(counter)) != wanted_type(counters, counter))
			return false;
	return true;
}

/* A debugger can consume EDPRSR's sticky bits, so this also catches resets. */
static bool verify_and_collect(struct a53_pmu *a53, unsigned long mask)
{
	unsigned int counter;

	if (!holds_our_settings(a53, mask)) {
		recover(a53, A53_REPROGRAMMED);
		return false;
	}
	if (ktime_get_ns() - a53->counters.settled_ns >= FASTEST_WRAP_NS) {
		recover(a53, A53_POLL_LATE);
		return false;
	}
	for_each_set_bit(counter, &mask, BITS_PER_TYPE(u32))
		if (!a53_counter_collect(a53, counter))
			return false;
	return true;
}

/* Return: whether the core has run since the last call, with counting prohibited. */
bool a53_ran_uncounted(struct a53_pmu *a53)
{
	struct a53_counters *counters = &a53->counters;
	bool moved = counters->moved, progressed;
	u32 cycles;

	counters->moved = false;
	if (a53_debug_read(a53, CS_AUTHSTATUS) & CS_AUTHSTATUS_SNID)
		return false;

	/* Progress first: whatever it shows has then reached the cycle counter. */
	a53_poll_progress(a53);
	progressed = a53->progressed;
	a53->progressed = false;
	cycles = a53_pmu_read(a53, PMEVCNTR(A53_CYCLE_COUNTER));
	moved |= cycles != counters->last_cycles;
	counters->last_cycles = cycles;

	return progressed && !moved && a53_debug_read(a53, EDPCSR_LO) == EDPCSR_NO_SAMPLE;
}

static void settle(struct a53_pmu *a53, unsigned long mask)
{
	if (!verify_and_collect(a53, mask) || mask != a53->counters.started)
		return;
	if (a53_ran_uncounted(a53))
		settle_as_lost(a53, A53_COUNTING_PROHIBITED);
	else
		a53->counters.settled_ns = ktime_get_ns();
}

/* Collects every count that can be had. */
void a53_counters_settle(struct a53_pmu *a53)
{
	if (a53_counters_reachable(a53))
		settle(a53, a53->counters.started);
}

static void schedule_poll(struct a53_pmu *a53)
{
	a53->counters.poll_cpu = smp_processor_id();
	hrtimer_start(&a53->counters.poll, a53->state ? WAIT_POLL_NS : POLL_NS,
		      HRTIMER_MODE_REL_PINNED_HARD);
}

/* Runs on the owner, or on its predecessor for the length of a move. */
static enum hrtimer_restart poll_counters(struct hrtimer *timer)
{
	struct a53_pmu *a53 = container_of(timer, struct a53_pmu, counters.poll);
	bool reachable = false;

	raw_spin_lock(&a53->lock);
	a53->counters.poll_cpu = -1;
	if (a53->counters.started) {
		reachable = a53_counters_reachable(a53);
		if (reachable) {
			settle(a53, a53->counters.started);
			a53_overflow_poll(a53);
		}
		schedule_poll(a53);
	}
	raw_spin_unlock(&a53->lock);

	if (reachable)
		a53_overflow_resume(a53);
	return HRTIMER_NORESTART;
}

/* Brings the poll to this CPU. */
void a53_counters_follow_owner(void *data)
{
	struct a53_pmu *a53 = data;

	raw_spin_lock(&a53->lock);
	if (a53->counters.started)
		schedule_poll(a53);
	raw_spin_unlock(&a53->lock);
}

void a53_counter_start(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct a53_counters *counters = &a53->counters;
	unsigned int counter = event->hw.idx;
	bool reachable;

	raw_spin_lock(&a53->lock);
	reachable = a53_counters_reachable(a53);
	if (!counters->started) {
		/* The registers went unwatched. */
		if (reachable && !holds_our_settings(a53, WITNESS))
			a53_counters_program(a53);
		counters->settled_ns = ktime_get_ns();
	}

	counters->event[counter] = event;
	__set_bit(counter, &counters->started);
	__assign_bit(counter, &counters->sampling, is_sampling_event(event));
	if (reachable)
		program(a53, BIT(counter));
	else
		a53_report(a53, a53->state);

	if (counters->poll_cpu < 0)
		schedule_poll(a53);
	raw_spin_unlock(&a53->lock);
}

void a53_counter_stop(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct a53_counters *counters = &a53->counters;
	unsigned int counter = event->hw.idx;
	bool reachable;

	raw_spin_lock(&a53->lock);
	reachable = a53_counters_reachable(a53);
	if (reachable)
		settle(a53, BIT(counter));

	counters->event[counter] = NULL;
	__clear_bit(counter, &counters->started);
	__clear_bit(counter, &counters->sampling);
	__clear_bit(counter, &a53->overflow.overdue);
	if (reachable)
		program(a53, BIT(counter));
	raw_spin_unlock(&a53->lock);
}

void a53_counter_read(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct a53_counters *counters = &a53->counters;

	raw_spin_lock(&a53->lock);
	if ((counters->group_checked && !a53->state && !counters->stale) ||
	    a53_counters_reachable(a53))
		a53_counter_collect(a53, event->hw.idx);
	counters->group_checked = counters->reading_group;
	raw_spin_unlock(&a53->lock);
}

/* perf reads a group on the owner in one go, with interrupts off. */
static void start_transaction(struct pmu *pmu, unsigned int flags)
{
	to_a53(pmu)->counters.reading_group = flags & PERF_PMU_TXN_READ;
}

static void end_transaction(struct pmu *pmu)
{
	to_a53(pmu)->counters.reading_group = false;
	to_a53(pmu)->counters.group_checked = false;
}

static int commit_transaction(struct pmu *pmu)
{
	end_transaction(pmu);
	return 0;
}

void a53_counters_init(struct a53_pmu *a53)
{
	hrtimer_setup(&a53->counters.poll, poll_counters, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	a53->counters.poll_cpu = -1;
	a53->counters.usable = A53_ALL_COUNTERS;
	a53->ext.pmu.start_txn = start_transaction;
	a53->ext.pmu.commit_txn = commit_transaction;
	a53->ext.pmu.cancel_txn = end_transaction;
}
