/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the patch adds to QEMU's SH-4 code, outside the translator. */
#ifndef EXTPMU_SH4_HOOKS_H
#define EXTPMU_SH4_HOOKS_H

#include "hw/core/cpu.h"

enum sh4_tally_kind {
	TALLY_SH4_SECOND_LOAD = TALLY_TARGET_FIRST,
	TALLY_SH4_CALL,
	TALLY_SH4_FPU,
	TALLY_SH4_TRAPA,
	TALLY_SH4_UTLB_MISS,
	TALLY_SH4_INTERRUPT,
};

/* Gives @cpu its counters. Call it after sh7750_init(), whose registers they overlay. */
void sh4_pmu_create(CPUState *cpu);
void sh4_pmu_set_asleep(CPUState *cpu, bool asleep);

/* Loads vmlinux.bin and the device tree. Return: the entry point. */
uint32_t r2d_load_flat_kernel(MachineState *machine, uint32_t *dtb_address);

#endif
