/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading one PC sample. An Armv8.0 core has it in EDPCSR, in the debug frame, and a later
 * one in PMPCSR, in the PMU frame. In both, reading the low word latches the other words.
 */
#ifndef EXTPMU_A53_PC_H
#define EXTPMU_A53_PC_H

#include <linux/sizes.h>

#include "frames.h"

/**
 * struct a53_pc - the last PC sample of a core
 * @frames: the core's
 * @low: the low word of the address
 * @high: its high word
 * @edvidsr: the security state, and EL2 or EL3. From EDPCSR, also the VMID.
 * @contextidr: if @in_linux, the thread's ID
 * @in_linux: as opposed to firmware, a hypervisor, a guest or the Secure world
 * @at_el0: known only if a53_tells_el0()
 * @asleep: the core gave no address, but was seen to be asleep
 */
struct a53_pc {
	struct a53_frames *frames;
	u32 low, high, edvidsr, contextidr;
	bool in_linux, at_el0, asleep;
};

static inline u64 a53_address(const struct a53_pc *pc)
{
	return (u64)pc->high << 32 | pc->low;
}

static inline bool a53_has_pmpcsr(const struct a53_pc *pc)
{
	return pc->frames->pc_frame == A53_PMU_FRAME;
}

/* Return: whether the core's samples tell EL0 from EL1. */
static inline bool a53_tells_el0(const struct a53_pc *pc)
{
	return a53_has_pmpcsr(pc);
}

/* Return: the CONTEXTIDR_EL1 that the last a53_read_pc() latched. Keep the lock in between. */
static inline u32 a53_read_contextidr(struct a53_pc *pc)
{
	return a53_has_pmpcsr(pc) ? a53_pmu_read(pc->frames, PMCID1SR) :
				    a53_debug_read(pc->frames, EDCIDSR);
}

static __always_inline bool a53_read_edpcsr(struct a53_pc *pc, bool linux_runs_there)
{
	struct a53_frames *frames = pc->frames;
	u32 low = a53_debug_read(frames, EDPCSR_LO), edvidsr, contextidr = 0;

	if (low == PCSR_NO_SAMPLE)
		return false;

	edvidsr = a53_debug_read(frames, EDVIDSR);
	pc->in_linux = linux_runs_there && (edvidsr & ~EDVIDSR_HV) == EDVIDSR_NS;
	if (IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) && pc->in_linux)
		contextidr = a53_debug_read(frames, EDCIDSR);

	/* To save a bus access: a task that is still in the same page keeps its high word. */
	if (!pc->in_linux || edvidsr != pc->edvidsr || contextidr != pc->contextidr ||
	    (low ^ pc->low) >= SZ_4K)
		pc->high = edvidsr & EDVIDSR_HV ? a53_debug_read(frames, EDPCSR_HI) : 0;

	pc->low = low;
	pc->edvidsr = edvidsr;
	pc->contextidr = contextidr;
	return true;
}

bool a53_read_pmpcsr(struct a53_pc *pc, bool linux_runs_there);

/* Return: false if the core gave no sample. Unlike a53_read_pc(), it ignores the software lock. */
static __always_inline bool a53_read_pc_words(struct a53_pc *pc, bool linux_runs_there)
{
	return a53_has_pmpcsr(pc) ? a53_read_pmpcsr(pc, linux_runs_there) :
				    a53_read_edpcsr(pc, linux_runs_there);
}

/* Under the software lock, all but the low word go stale in silence. */
static inline bool a53_pc_is_locked(const struct a53_pc *pc)
{
	return readl_relaxed(pc->frames->base[pc->frames->pc_frame] + CS_LSR) & CS_LSR_LOCKED;
}

enum a53_obstacle a53_read_pc(struct a53_pc *pc, bool linux_runs_there);
bool a53_pc_has_vmid(const struct a53_pc *pc, u32 vmid);
bool a53_pc_tells_guests(void);

#endif
