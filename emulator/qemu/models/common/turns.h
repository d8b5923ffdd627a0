/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the CPUs share the one thread, and the one clock, of -icount. */
#ifndef EXTPMU_TURNS_H
#define EXTPMU_TURNS_H

#include "hw/core/cpu.h"

/* For the loop that runs the CPUs. These limit a turn's @budget: for a round, then for a CPU. */
int64_t turns_limit(int64_t budget);
int64_t turns_limit_again(int64_t budget);
bool turns_stalled(CPUState *cpu);
/* Only instructions move the clock, so this does it when every CPU is idle or stalled. */
void turns_pass_stalls(void);
/*
 * With sleep=off, moves the clock to the next timer while every CPU is idle. QEMU leaves that to
 * its main thread, whose moment depends on the host. Return: whether a timer is now due.
 */
bool turns_pass_idleness(void);
/* For sizing QEMU's TLB, whose misses an SH-4 can see. Under -icount it is only an estimate. */
int64_t turns_rough_host_ns(void);

/* QEMU's own, which our patch makes global. */
extern bool icount_sleep;

/* For models. A length of 0 instructions means the default. */
void turns_set_length(uint64_t instructions);
uint64_t turns_length(void);
/* Tells that one CPU has looked at what another is doing. */
void turns_note_glance(void);
/* Ends this turn, and keeps the next ones short, because an idle CPU may have been woken. */
void turns_hand_over(void);
/* Holds the current CPU up for so long, while the others run on. */
void turns_stall(int64_t ns);

#endif
