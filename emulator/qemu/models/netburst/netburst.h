/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The performance counters of a NetBurst core, after Intel's Software Developer's
 * Manual, volume 3B. The BQL guards all state.
 *
 * An instruction takes one cycle and every branch is predicted. Not modelled:
 * PEBS, cascading, edge detection, replay and execution tagging, active-thread
 * modes other than "either", and migration.
 */
#ifndef EXTPMU_NETBURST_H
#define EXTPMU_NETBURST_H

#include "exec/memory.h"
#include "hw/registerfields.h"
#include "netburst-control.h"
#include "x86-hooks.h"
#include "x86-tally.h"

#define NETBURST_THREADS	2
#define NETBURST_COUNTERS	18
#define NETBURST_COUNTER_RANGE	BIT_ULL(40)

#define NETBURST_FIRST_COUNTER	0x300
#define NETBURST_FIRST_CCCR	0x360
#define NETBURST_FIRST_ESCR	0x3a0
#define NETBURST_LAST_ESCR	0x3e1

/* Thread 1's pair of these bits is bits 0 and 1. */
FIELD(ESCR, T0_USR, 2, 1)
FIELD(ESCR, T0_OS, 3, 1)
FIELD(ESCR, MASK, 9, 16)
FIELD(ESCR, SELECT, 25, 6)
#define ESCR_DEFINED 0x7fffffff

FIELD(CCCR, ENABLE, 12, 1)
FIELD(CCCR, ESCR_SELECT, 13, 3)
FIELD(CCCR, ACTIVE_THREAD, 16, 2)
FIELD(CCCR, COMPARE, 18, 1)
FIELD(CCCR, COMPLEMENT, 19, 1)
FIELD(CCCR, THRESHOLD, 20, 4)
FIELD(CCCR, EDGE, 24, 1)
FIELD(CCCR, FORCE_OVF, 25, 1)
FIELD(CCCR, OVF_PMI_T0, 26, 1)
FIELD(CCCR, CASCADE, 30, 1)
FIELD(CCCR, OVF, 31, 1)
#define CCCR_DEFINED 0xcffff000

/* What a unit signals. An ESCR of that unit counts it if any mask bit is common. */
struct netburst_event {
	uint64_t first_escr, select, mask;
};

struct netburst_counter {
	uint64_t value, cccr;
	/* An event has followed the overflow. */
	bool requests_interrupt;
};

struct netburst_thread {
	struct netburst_core *core;
	CPUState *cpu;
	bool in_user_mode;
	/* The part of the CPU's tally that the counters have had. */
	uint64_t counted[TALLY_KINDS];
	struct netburst_event to_inject;
};

/* The threads of a core share all of its registers. */
struct netburst_core {
	struct netburst_thread threads[NETBURST_THREADS];
	int thread_count;
	struct netburst_counter counters[NETBURST_COUNTERS];
	uint64_t escrs[NETBURST_LAST_ESCR - NETBURST_FIRST_ESCR + 1];
	uint64_t switches;
};

/* netburst-count.c. Sync before touching a register, and rearm afterwards. */
void netburst_sync(struct netburst_core *core);
void netburst_rearm(struct netburst_core *core);
void netburst_update(struct netburst_core *core);
void netburst_inject(struct netburst_thread *thread, uint64_t events);

/* netburst-control.c */
extern const MemoryRegionOps netburst_control_ops;

#endif
