/* SPDX-License-Identifier: GPL-2.0 */
/* What the current thread's A64 loads and stores do. Nothing here sleeps. */
#ifndef EXTPMU_REGION_ACCESS_ARM64_H
#define EXTPMU_REGION_ACCESS_ARM64_H

#include <linux/ptrace.h>

/**
 * struct a64_sequence - the code from a load-exclusive to its store-exclusive
 * @load: the address of the load
 * @store: that of the store
 * @way_out: where the code goes if it decides not to store, or 0
 */
struct a64_sequence {
	unsigned long load;
	unsigned long store;
	unsigned long way_out;
};

u32 a64_fetch(unsigned long pc);
bool a64_is_exclusive(u32 insn);
bool a64_find_sequence(unsigned long pc, struct a64_sequence *sequence);
bool a64_exclusive_overlaps(u32 insn, struct pt_regs *regs, u64 address, unsigned int size);
bool a64_store_succeeded(u32 insn, struct pt_regs *regs);
bool a64_moves_register(u32 insn, struct pt_regs *regs, u64 address, unsigned int size);
u64 a64_moved_value(u32 insn, struct pt_regs *regs);

#endif
