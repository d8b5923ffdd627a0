/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_FRAMES_H
#define EXTPMU_A53_FRAMES_H

#include <linux/io.h>
#include <linux/spinlock.h>

#include "obstacle.h"
#include "regs.h"

/**
 * struct a53_frames - the CoreSight frames of one core
 * @base: their mappings
 * @pc_frame: the one that holds the PC sample, or A53_NO_FRAME
 * @lock: guards the frames, the fields below, and every part that uses the frames
 * @state: what the last check found
 * @pauses: a mask of the obstacles that a53_frames_pause() has set
 * @restarts: how often the core was seen to have started afresh
 * @progress: how often it was seen to have retired an instruction
 * @held_requests: the power requests that we have set
 * @our_requests: those of them that were clear before
 * @lock_notes: how many a53_note_lock() calls await their a53_restore_lock()
 * @was_locked: whether we found each frame's software lock set
 */
struct a53_frames {
	void __iomem *base[A53_FRAMES];
	enum a53_frame pc_frame;
	raw_spinlock_t lock;
	enum a53_obstacle state;
	unsigned long pauses;
	unsigned int restarts, progress;
	u32 held_requests, our_requests;
	u8 lock_notes[A53_FRAMES];
	bool was_locked[A53_FRAMES];
};

/* Device memory keeps these in order, and nothing else depends on them. */
static inline u32 a53_pmu_read(struct a53_frames *frames, unsigned int reg)
{
	return readl_relaxed(frames->base[A53_PMU_FRAME] + reg);
}

static inline void a53_pmu_write(struct a53_frames *frames, unsigned int reg, u32 value)
{
	writel_relaxed(value, frames->base[A53_PMU_FRAME] + reg);
}

static inline u32 a53_debug_read(struct a53_frames *frames, unsigned int reg)
{
	return readl_relaxed(frames->base[A53_DEBUG_FRAME] + reg);
}

static inline void a53_debug_write(struct a53_frames *frames, unsigned int reg, u32 value)
{
	writel_relaxed(value, frames->base[A53_DEBUG_FRAME] + reg);
}

void a53_unlock(struct a53_frames *frames, enum a53_frame frame);
void a53_note_lock(struct a53_frames *frames, enum a53_frame frame);
void a53_restore_lock(struct a53_frames *frames, enum a53_frame frame);
enum a53_obstacle a53_regain_access(struct a53_frames *frames, u32 edprsr);
void a53_release_power(struct a53_frames *frames);
void a53_frames_pause(struct a53_frames *frames, enum a53_obstacle cause, bool pause);
bool a53_poll_progress(struct a53_frames *frames);
bool a53_is_awake(struct a53_frames *frames);
u32 a53_watch_for_progress(struct a53_frames *frames);
bool a53_gives_pc(struct a53_frames *frames);

/* As a53_check(), for a caller that needs EDPRSR itself. Reading that clears its sticky bits. */
static __always_inline enum a53_obstacle a53_check_status(struct a53_frames *frames, u32 edprsr)
{
	if (likely((edprsr & EDPRSR_WATCHED) == EDPRSR_PU && !frames->state))
		return A53_NO_OBSTACLE;
	return a53_regain_access(frames, edprsr);
}

/**
 * a53_check() - find out what may be touched now, clearing the OS Lock if need be
 * @frames: locked, and in use by a53_get()
 *
 * Return: A53_NO_OBSTACLE, or an obstacle from A53_PMU_CLOSED to A53_OFF
 */
static __always_inline enum a53_obstacle a53_check(struct a53_frames *frames)
{
	lockdep_assert_held(&frames->lock);
	if (unlikely(frames->pauses))
		return frames->state;
	return a53_check_status(frames, a53_debug_read(frames, EDPRSR));
}

#endif
