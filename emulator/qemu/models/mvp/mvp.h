/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The Silicon Labs Matrix Vector Processor, after the vendor's register
 * headers, drivers and published cycle counts. Documentation/mvp.rst says what
 * is fitted to silicon and what is invented. Breakpoints, single steps and
 * migration are left out.
 */
#ifndef EXTPMU_MVP_H
#define EXTPMU_MVP_H

#include "fpu/softfloat-types.h"
#include "hw/registerfields.h"
#include "hw/sysbus.h"
#include "qemu/timer.h"
#include "mvp-control.h"

#define MVP_ARRAYS		5
#define MVP_DIMS		3
#define MVP_LOOPS		8
#define MVP_INSTRUCTIONS	8
#define MVP_COUNTERS		2
#define MVP_LOAD_STREAMS	2
#define MVP_STORE_STREAM	2

REG32(IPVERSION, 0x000)
REG32(EN, 0x004)
REG32(SWRST, 0x008)
REG32(CFG, 0x00c)
FIELD(CFG, PERFCNTEN, 0, 1)
FIELD(CFG, OUTCOMPRESSDIS, 1, 1)
FIELD(CFG, INCACHEDIS, 2, 1)
FIELD(CFG, LOOPERRHALTDIS, 3, 1)
FIELD(CFG, INFENCEDIS, 4, 2)
REG32(STATUS, 0x010)
REG32(PERFCNT, 0x014)
REG32(IF, 0x01c)
REG32(IEN, 0x020)
REG32(FAULTSTATUS, 0x024)
FIELD(FAULTSTATUS, ARRAY, 8, 3)
FIELD(FAULTSTATUS, BUS, 12, 2)
FIELD(FAULTSTATUS, LOOP, 16, 4)
REG32(FAULTADDR, 0x028)
REG32(PROGRAMSTATE, 0x02c)
REG32(INDEXSTATE, 0x030)
REG32(LOOPSTATE, 0x044)
FIELD(LOOPSTATE, CNT, 0, 10)
FIELD(LOOPSTATE, ACTIVE, 12, 1)
FIELD(LOOPSTATE, PCBEGIN, 16, 3)
REG32(ALUSTATE, 0x064)
REG32(ARRAY, 0x084)
REG32(LOOP, 0x0d4)
REG32(INSTR, 0x114)
REG32(CMD, 0x174)
REG32(DEBUGEN, 0x200)
REG32(DEBUGSTEPCNT, 0x204)

enum mvp_flag {
	FLAG_PROGDONE		= 1 << 0,
	FLAG_LOOP0DONE		= 1 << 1,
	FLAG_ALUNAN		= 1 << 10,
	FLAG_ALUOF		= 1 << 12,
	FLAG_ALUUF		= 1 << 13,
	FLAG_STORECONVERTOF	= 1 << 14,
	FLAG_STORECONVERTUF	= 1 << 15,
	FLAG_STORECONVERTINF	= 1 << 16,
	FLAG_STORECONVERTNAN	= 1 << 17,
	FLAG_PERFCNT0		= 1 << 18,
	FLAG_LOOPFAULT		= 1 << 24,
	FLAG_BUSERRFAULT	= 1 << 25,
	FLAG_BUSALIGNFAULT	= 1 << 26,
	FLAG_ALUFAULT		= 1 << 27,
	FLAG_ARRAYFAULT		= 1 << 28,
};

enum mvp_event {
	EVENT_RUN, EVENT_CMD, EVENT_STALL, EVENT_NOOP, EVENT_ALUACTIVE, EVENT_PIPESTALL,
	EVENT_IOFENCESTALL, EVENT_LOAD0STALL, EVENT_LOAD1STALL, EVENT_STORESTALL, EVENT_BUSSTALL,
	EVENT_LOAD0AHBSTALL, EVENT_LOAD1AHBSTALL, EVENT_LOAD0FENCESTALL, EVENT_LOAD1FENCESTALL,
	EVENT_UNDEFINED,
	MVP_EVENTS
};

/* A stretch of a program that has been executed, and shows once its time has passed. */
struct mvp_slice {
	uint32_t events[MVP_EVENTS];
	uint32_t flags;
	bool ends;
	int64_t due_ns;
};

/* What one instruction did, as far as its timing goes. */
struct mvp_issue {
	struct {
		uint32_t address, size;
	} access[MVP_LOAD_STREAMS + 1];
	/* Masks of ALU registers. */
	uint8_t loaded, read_as_x_or_y, written;
};

#define MVP_FENCE_CYCLES 3

struct mvp_pipeline {
	uint64_t cycle;
	uint8_t last_written;
	struct mvp_load_port {
		int64_t word;
		unsigned int lead;
	} load[MVP_LOAD_STREAMS];
	/* The word that the store stream is putting together. */
	uint32_t merged_word, merged_bytes;
	struct mvp_recent_store {
		uint32_t word;
		uint64_t lands;
	} recent[MVP_FENCE_CYCLES];
};

struct mvp {
	SysBusDevice parent;
	MemoryRegion registers, control;
	qemu_irq irq;
	bool irq_level;
	QEMUTimer *timer;
	uint32_t version;

	uint32_t regs[R_DEBUGSTEPCNT + 1];
	int64_t resetting_until_ns;
	bool draining;
	struct mvp_slice slice;
	struct mvp_pipeline pipeline;
	float_status fp;

	uint64_t switches, window_base, window_size;
	uint64_t tally[MVP_TALLIES], event_total[MVP_EVENTS];
};

DECLARE_INSTANCE_CHECKER(struct mvp, MVP, TYPE_MVP)

/* mvp-sequencer.c */
void mvp_step(struct mvp *mvp);
void mvp_fault(struct mvp *mvp, enum mvp_flag flag, uint32_t details);

/* mvp-streams.c and mvp-alu.c. Each returns false after a fault. */
bool mvp_stream(struct mvp *mvp, unsigned int stream, uint32_t selector, struct mvp_issue *issue);
bool mvp_alu(struct mvp *mvp, unsigned int op, uint32_t selectors, struct mvp_issue *issue);
void mvp_move_indices(struct mvp *mvp, unsigned int array, unsigned int step, unsigned int reset);
void mvp_alu_init(struct mvp *mvp);

/* mvp-timing.c */
void mvp_time_start(struct mvp *mvp);
void mvp_time_issue(struct mvp *mvp, const struct mvp_issue *issue);
void mvp_time_end(struct mvp *mvp);

#endif
