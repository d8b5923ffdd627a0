// SPDX-License-Identifier: GPL-2.0
/*
 * When the frames may be touched. A refused access aborts or hangs the bus, so
 * each burst of accesses follows a53_check() under the lock, interrupts off.
 */

#include "frames.h"

/* Together these reads outlast a miss to DRAM, which could pass for sleep. */
#define AWAKE_PROBES 4

/* Other software can set the software lock at any time, which then drops our writes. */
void a53_unlock(struct a53_frames *frames, enum a53_frame frame)
{
	writel_relaxed(CS_LAR_KEY, frames->base[frame] + CS_LAR);
}

void a53_note_lock(struct a53_frames *frames, enum a53_frame frame)
{
	if (frames->lock_notes[frame]++)
		return;
	frames->was_locked[frame] = readl_relaxed(frames->base[frame] + CS_LSR) & CS_LSR_LOCKED;
}

void a53_restore_lock(struct a53_frames *frames, enum a53_frame frame)
{
	if (!--frames->lock_notes[frame] && frames->was_locked[frame])
		writel_relaxed(0, frames->base[frame] + CS_LAR);
}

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
static void hold_power(struct a53_frames *frames, u32 request)
{
	u32 edprcr = a53_debug_read(frames, EDPRCR) & EDPRCR_REQUESTS;

	if (!(frames->held_requests & request) && !(edprcr & request))
		frames->our_requests |= request;
	frames->held_requests |= request;
	a53_debug_write(frames, EDPRCR, edprcr | request);
}

/* The slow half of a53_check(). */
enum a53_obstacle a53_regain_access(struct a53_frames *frames, u32 edprsr)
{
	u32 seen = edprsr;

	a53_unlock(frames, A53_DEBUG_FRAME);

	/* Asking for power while the core is off could start it. */
	if (!a53_is_down(decode(edprsr)))
		hold_power(frames, EDPRCR_COREPURQ);

	edprsr = a53_debug_read(frames, EDPRSR);
	/* With EDAD set, even the write that clears the OS Lock may fault. */
	if (decode(edprsr) == A53_OS_LOCKED && !(edprsr & EDPRSR_EDAD)) {
		a53_debug_write(frames, OSLAR, 0);
		seen |= edprsr;
		edprsr = a53_debug_read(frames, EDPRSR);
	}

	/* Under the OS Lock or the double lock, this request reads as junk and ignores writes. */
	if (a53_debug_safe(decode(edprsr))) {
		hold_power(frames, EDPRCR_CORENPDRQ);
		/* A double lock may have come first. */
		seen |= edprsr;
		edprsr = a53_debug_read(frames, EDPRSR);
	}

	frames->state = decode(edprsr);
	if (frames->state != A53_DOUBLE_LOCKED && (seen | edprsr) & EDPRSR_RESTARTED)
		frames->restarts++;
	return frames->state;
}

void a53_release_power(struct a53_frames *frames)
{
	if (!frames->held_requests)
		return;
	/* An OS Lock that was set since the last check would drop the write. */
	a53_check(frames);
	a53_unlock(frames, A53_DEBUG_FRAME);
	a53_debug_write(frames, EDPRCR,
			a53_debug_read(frames, EDPRCR) & EDPRCR_REQUESTS & ~frames->our_requests);
	frames->held_requests = 0;
	frames->our_requests = 0;
}

/* While any cause is paused, a53_check() touches nothing and the core may lose its power. */
void a53_frames_pause(struct a53_frames *frames, enum a53_obstacle cause, bool pause)
{
	if (pause) {
		a53_release_power(frames);
		frames->state = cause;
	}
	__assign_bit(cause, &frames->pauses, pause);
}

/* Return: whether the core gives a PC sample now. This discards the last one. */
bool a53_gives_pc(struct a53_frames *frames)
{
	switch (frames->pc_frame) {
	case A53_PMU_FRAME:
		return a53_pmu_read(frames, PMPCSR_LO) != PCSR_NO_SAMPLE;
	case A53_DEBUG_FRAME:
		return a53_debug_read(frames, EDPCSR_LO) != PCSR_NO_SAMPLE;
	default:
		return false;
	}
}

/* Return: whether the core has retired an instruction since the last call. */
bool a53_poll_progress(struct a53_frames *frames)
{
	if (!(a53_debug_read(frames, EDSCR) & EDSCR_PIPEADV))
		return false;

	a53_unlock(frames, A53_DEBUG_FRAME);
	a53_debug_write(frames, EDRCR, EDRCR_CSPA);
	frames->progress++;
	return true;
}

/* Unlike the cycle counter, which may run in WFI, this tells sleep for sure. */
bool a53_is_awake(struct a53_frames *frames)
{
	int probe;

	a53_poll_progress(frames);
	for (probe = 0; probe < AWAKE_PROBES; probe++)
		if (a53_poll_progress(frames))
			return true;
	return false;
}

/* The same with fewer accesses. Return: EDSCR, whose PIPEADV is set if the core is awake. */
u32 a53_watch_for_progress(struct a53_frames *frames)
{
	u32 edscr = 0;
	int probe;

	a53_poll_progress(frames);
	for (probe = 0; probe < AWAKE_PROBES && !(edscr & EDSCR_PIPEADV); probe++)
		edscr = a53_debug_read(frames, EDSCR);
	return edscr;
}
