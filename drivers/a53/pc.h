/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_PC_H
#define EXTPMU_A53_PC_H

#include "frames.h"

/**
 * struct a53_pc - the last PC sample of a core
 * @frames: the core's
 * @frame: the one that holds the sample
 * @low: the low word of the address
 * @high: its high word
 * @edvidsr: the security state, the exception level and the VMID
 * @contextidr: if @in_linux, the thread's ID
 * @in_linux: as opposed to firmware, a hypervisor, a guest or the Secure world
 * @asleep: the core gave no address, but was seen to be asleep
 */
struct a53_pc {
	struct a53_frames *frames;
	enum a53_frame frame;
	u32 low, high, edvidsr, contextidr;
	bool in_linux, asleep;
};

static inline u64 a53_address(const struct a53_pc *pc)
{
	return (u64)pc->high << 32 | pc->low;
}

/* Return: the CONTEXTIDR that the last a53_read_pc() latched. Keep the lock in between. */
static inline u32 a53_read_contextidr(struct a53_pc *pc)
{
	return readl_relaxed(pc->frames->base[pc->frame] + EDCIDSR);
}

enum a53_obstacle a53_read_pc(struct a53_pc *pc, bool linux_runs_there);

#endif
