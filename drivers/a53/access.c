// SPDX-License-Identifier: GPL-2.0
/*
 * When the frames may be touched. A refused access aborts or hangs the bus, so
 * each burst of accesses follows a53_check() under the lock, interrupts off.
 */

#include "a53.h"

/* Together these reads outlast a miss to DRAM, which could pass for sleep. */
#define AWAKE_PROBES 4

/* Each bit is meaningless unless those tested before it are as they should be. */
static enum a53_obstacle decode(u32 edprsr)
{
	if (!(edprsr & EDPRSR_PU))
		return A53_OFF;
	if (edprsr & EDPRSR_DLK)
		return A53_DOUBLE_LOCKED;
	if (edprsr & EDPRSR_R)
		return A53_IN_RESET;
	if (edprsr & EDPRSR_OSLK)
		return A53_OS_LOCKED;
	return edprsr & EDPRSR_EPMAD ? A53_PMU_CLOSED : A53_NO_OBSTACLE;
}

/* Sets one of EDPRCR's requests, having noted how we found it. */
static void hold_power(struct a53_pmu *a53, u32 request)
{
	u32 edprcr = a53_debug_read(a53, EDPRCR) & EDPRCR_REQUESTS;

	if (!(a53->held_requests & request) && !(edprcr & request))
		a53->our_requests |= request;
	a53->held_requests |= request;
	a53_debug_write(a53, EDPRCR, edprcr | request);
}

/* The slow half of a53_check(). */
enum a53_obstacle a53_regain_access(struct a53_pmu *a53, u32 edprsr)
{
	u32 seen = edprsr;

	/* Someone may have set the software lock again, which drops our writes. */
	a53_debug_write(a53, CS_LAR, CS_LAR_KEY);

	/* Asking for power while the core is off could start it. */
	if (!a53_is_down(decode(edprsr)))
		hold_power(a53, EDPRCR_COREPURQ);

	edprsr = a53_debug_read(a53, EDPRSR);
	/* With EDAD set, even the write that clears the OS Lock may fault. */
	if (decode(edprsr) == A53_OS_LOCKED && !(edprsr & EDPRSR_EDAD)) {
		a53_debug_write(a53, OSLAR, 0);
		seen |= edprsr;
		edprsr = a53_debug_read(a53, EDPRSR);
	}

	/* Under either lock, this request reads as junk and ignores writes. */
	if (a53_debug_safe(decode(edprsr))) {
		hold_power(a53, EDPRCR_CORENPDRQ);
		/* A double lock may have come first. */
		seen |= edprsr;
		edprsr = a53_debug_read(a53, EDPRSR);
	}

	a53->state = decode(edprsr);
	if (a53->state != A53_DOUBLE_LOCKED && (seen | edprsr) & EDPRSR_RESTARTED)
		a53->counters.stale = A53_RESTARTED;
	return a53->state;
}

static void release_power(struct a53_pmu *a53)
{
	if (!a53->held_requests)
		return;
	/* An OS Lock that was set since the last check would drop the write. */
	a53_check(a53);
	a53_debug_write(a53, CS_LAR, CS_LAR_KEY);
	a53_debug_write(a53, EDPRCR,
			a53_debug_read(a53, EDPRCR) & EDPRCR_REQUESTS & ~a53->our_requests);
	a53->held_requests = 0;
	a53->our_requests = 0;
}

/* Starts a stretch of use. Outside one, the frames are as we found them. */
int a53_get(struct a53_pmu *a53)
{
	lockdep_assert_held(&a53->users_lock);
	if (!a53->users) {
		int err = a53_block_deep_idle(a53);

		if (err)
			return err;

		raw_spin_lock_irq(&a53->lock);
		a53->debug_was_locked = a53_debug_read(a53, CS_LSR) & CS_LSR_LOCKED;
		a53->loss.reported = 0;
		a53->pc_history = (struct a53_pc_history) {};
		if (!a53->pauses)
			a53_regain_access(a53, a53_debug_read(a53, EDPRSR));
		raw_spin_unlock_irq(&a53->lock);
	}
	a53->users++;
	return 0;
}

void a53_put(struct a53_pmu *a53)
{
	lockdep_assert_held(&a53->users_lock);
	if (--a53->users)
		return;

	raw_spin_lock_irq(&a53->lock);
	release_power(a53);
	if (a53->debug_was_locked)
		a53_debug_write(a53, CS_LAR, 0);
	raw_spin_unlock_irq(&a53->lock);
	a53_allow_deep_idle(a53);
	irq_work_sync(&a53->loss.log_work);
}

/* Keeps us off the frames, and lets the core go, while Linux changes its power. */
void a53_pause(struct a53_pmu *a53, enum a53_obstacle cause, bool pause)
{
	raw_spin_lock_irq(&a53->lock);
	if (pause) {
		if (a53->counters.started)
			a53_counters_settle(a53);
		release_power(a53);
		a53->state = cause;
		a53->counters.stale = cause;
	}
	__assign_bit(cause, &a53->pauses, pause);
	/* So that the pause is accounted for, however short it was. */
	if (a53->counters.started)
		a53_counters_reachable(a53);
	raw_spin_unlock_irq(&a53->lock);
}

/* Return: whether the core has retired an instruction since the last call. */
bool a53_poll_progress(struct a53_pmu *a53)
{
	if (!(a53_debug_read(a53, EDSCR) & EDSCR_PIPEADV))
		return false;

	a53_debug_write(a53, CS_LAR, CS_LAR_KEY);
	a53_debug_write(a53, EDRCR, EDRCR_CSPA);
	a53->progressed = true;
	return true;
}

/* Unlike the cycle counter, which may run in WFI, this tells sleep for sure. */
bool a53_is_awake(struct a53_pmu *a53)
{
	int probe;

	a53_poll_progress(a53);
	for (probe = 0; probe < AWAKE_PROBES; probe++)
		if (a53_poll_progress(a53))
			return true;
	return false;
}
