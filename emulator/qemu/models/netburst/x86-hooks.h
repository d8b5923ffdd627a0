/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where QEMU's x86 code and the NetBurst model call each other. */
#ifndef EXTPMU_X86_HOOKS_H
#define EXTPMU_X86_HOOKS_H

#include "hw/core/cpu.h"

static inline bool netburst_present(CPUState *cpu)
{
	return cpu->tally.model;
}

/* These do nothing on a CPU without the model, or for an MSR that is not its own. */
void netburst_rdmsr(CPUState *cpu, uint32_t msr, uint64_t *value);
void netburst_wrmsr(CPUState *cpu, uint32_t msr, uint64_t value);
void netburst_set_cpl(CPUState *cpu, int cpl);
void netburst_lvt_written(CPUState *cpu);

void netburst_gen_rdpmc(void);

/* Fires the performance LVT entry, which then masks itself. */
void apic_deliver_pmi(DeviceState *apic);

#endif
