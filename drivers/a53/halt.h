/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_HALT_H
#define EXTPMU_A53_HALT_H

#include <linux/bitfield.h>
#include <linux/notifier.h>

#include "cti.h"

/* What a53_halted_translate() returns. */
#define PAR_FAULT	BIT_ULL(0)
#define PAR_SHAREABLE	BIT_ULL(8)
#define PAR_NS		BIT_ULL(9)
#define PAR_ADDRESS	GENMASK_ULL(47, 12)
#define PAR_INNER	GENMASK_ULL(59, 56)
#define PAR_OUTER	GENMASK_ULL(63, 60)

/* In the order in which they are put back. X30 is last, since it carries the others. */
enum a53_register {
	A53_PAR,	/* the result of translating an address */
	A53_DLR,	/* where the core will go on */
	A53_DSPSR,	/* and in which state */
	A53_X0,
	A53_X1,
	A53_X29,
	A53_X30,
	A53_REGISTERS
};

/**
 * struct a53_halt_totals - what halts have cost
 * @count: how many there have been
 * @longest_ns: how long the longest took
 * @halted_ns: and all together
 * @running_ns: out of this time, for which their event has run
 */
struct a53_halt_totals {
	u64 count, longest_ns, halted_ns, running_ns;
};

/**
 * struct a53_halt - a core that we halt now and then
 * @cti: its cross-trigger interface
 * @on_oops: restarts the core if Linux dies in mid-halt
 * @on_panic: likewise
 * @cpu: the CPU that is in mid-halt, or -1
 * @restarts: the core's, before this halt
 * @edscr: the core's status when it halted
 * @saved: a mask of the registers that have been read in this halt
 * @changed: and of those that we may have changed since
 * @values: what the @saved registers held
 * @failed: a step of this halt went wrong, so the later ones do nothing
 * @left_untidy: a halt ended so abruptly that the debug channel may still hold our data
 * @loads_slowly: the core cannot load words as fast as the bus asks for them
 * @harmed: a halt may have changed the core's state, so there will be no other
 * @started_ns: when this halt began
 * @totals: since a53_halt_open()
 *
 * The frames' lock guards it, and must be held from a53_halt() to a53_end_halt().
 */
struct a53_halt {
	struct a53_cti cti;
	struct notifier_block on_oops, on_panic;
	int cpu;
	unsigned int restarts;
	u32 edscr;
	unsigned long saved, changed;
	u64 values[A53_REGISTERS];
	bool failed, left_untidy, loads_slowly, harmed;
	u64 started_ns;
	struct a53_halt_totals totals;
};

static inline unsigned int a53_halted_level(const struct a53_halt *halt)
{
	return FIELD_GET(EDSCR_EL, halt->edscr);
}

void a53_halt_open(struct a53_halt *halt, struct a53_frames *frames);
void a53_halt_close(struct a53_halt *halt);
enum a53_obstacle a53_why_no_halt(struct a53_frames *frames, bool is_secure);
enum a53_obstacle a53_halt(struct a53_halt *halt);
enum a53_obstacle a53_end_halt(struct a53_halt *halt);

u64 a53_halted_register(struct a53_halt *halt, enum a53_register reg);
u64 a53_halted_sp(struct a53_halt *halt);
u32 a53_halted_sctlr(struct a53_halt *halt);
u32 a53_halted_contextidr(struct a53_halt *halt);
void a53_halted_finish_stores(struct a53_halt *halt);
u64 a53_halted_translate(struct a53_halt *halt, u64 address);
bool a53_halted_load(struct a53_halt *halt, __le32 *to, u64 address, unsigned int words);

#endif
