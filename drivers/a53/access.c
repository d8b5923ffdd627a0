// SPDX-License-Identifier: GPL-2.0
/*
 * When the frames may be touched. A refused access aborts or hangs the bus, so
 * each burst of accesses follows a53_check() under the lock, interrupts off.
 */

#include "a53.h"

#define EDPRSR_RESTARTED (EDPRSR_SPD | EDPRSR_SR)
#define EDPRSR_WATCHED \
	(EDPRSR_PU | EDPRSR_R | EDPRSR_OSLK | EDPRSR_DLK | EDPRSR_EPMAD | EDPRSR_RESTARTED)
#define EDPRCR_HOLD (EDPRCR_COREPURQ | EDPRCR_CORENPDRQ)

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

static noinline enum a53_obstacle regain_access(struct a53_pmu *a53, u32 edprsr)
{
	u32 seen = edprsr;

	/* Someone may have set the software lock again, which drops our writes. */
	a53_debug_write(a53, CS_LAR, CS_LAR_KEY);

	/* Asking for power while the core is off could start it. */
	if (edprsr & EDPRSR_PU && (a53->holds_power || !(edprsr & EDPRSR_R))) {
		a53_debug_write(a53, EDPRCR, EDPRCR_HOLD);
		a53->holds_power = true;
	}

	edprsr = a53_debug_read(a53, EDPRSR);
	/* With EDAD set, even the write that clears the OS Lock may fault. */
	if (decode(edprsr) == A53_OS_LOCKED && !(edprsr & EDPRSR_EDAD)) {
		a53_debug_write(a53, OSLAR, 0);
		seen |= edprsr;
		edprsr = a53_debug_read(a53, EDPRSR);
	}

	a53->state = decode(edprsr);
	if (a53->state != A53_DOUBLE_LOCKED && (seen | edprsr) & EDPRSR_RESTARTED)
		a53->counters.stale = A53_RESTARTED;
	return a53->state;
}

/**
 * a53_check() - find out what may be touched now, clearing the OS Lock if need be
 * @a53: the PMU, locked, and held by a53_get()
 *
 * Return: one of the obstacles that EDPRSR can show
 */
enum a53_obstacle a53_check(struct a53_pmu *a53)
{
	u32 edprsr = a53_debug_read(a53, EDPRSR);

	lockdep_assert_held(&a53->lock);
	if (likely((edprsr & EDPRSR_WATCHED) == EDPRSR_PU && !a53->state))
		return A53_NO_OBSTACLE;
	return regain_access(a53, edprsr);
}

/* Starts a stretch of use. Outside one, the frames are as we found them. */
void a53_get(struct a53_pmu *a53)
{
	lockdep_assert_held(&a53->users_lock);
	if (a53->users++)
		return;

	raw_spin_lock_irq(&a53->lock);
	a53->debug_was_locked = a53_debug_read(a53, CS_LSR) & CS_LSR_LOCKED;
	a53->saved_edprcr = a53_debug_read(a53, EDPRCR) & EDPRCR_HOLD;
	a53->loss.reported = 0;
	regain_access(a53, a53_debug_read(a53, EDPRSR));
	raw_spin_unlock_irq(&a53->lock);
}

void a53_put(struct a53_pmu *a53)
{
	lockdep_assert_held(&a53->users_lock);
	if (--a53->users)
		return;

	raw_spin_lock_irq(&a53->lock);
	a53_debug_write(a53, CS_LAR, CS_LAR_KEY);
	if (a53->holds_power)
		a53_debug_write(a53, EDPRCR, a53->saved_edprcr);
	a53->holds_power = false;
	if (a53->debug_was_locked)
		a53_debug_write(a53, CS_LAR, 0);
	raw_spin_unlock_irq(&a53->lock);
	irq_work_sync(&a53->loss.log_work);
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
