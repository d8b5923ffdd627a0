/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_HALTED_H
#define EXTPMU_A53_HALTED_H

#include <linux/bitfield.h>

#include "frames.h"

/* For a core that has halted, and so must not be given up lightly. */
#define A53_MAX_POLLS	10000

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
 * struct a53_halted - a core, while we have it halted
 * @frames: the core's, whose lock is held throughout
 * @edscr: its status when it halted
 * @saved: a mask of the registers that have been read in this halt
 * @changed: and of those that we may have changed since
 * @values: what the @saved registers held
 * @failed: a step of this halt went wrong, so the later ones do nothing
 * @left_untidy: a halt ended so abruptly that the debug channel may still hold our data
 * @loads_slowly: the core cannot load words as fast as the bus asks for them
 * @harmed: a halt may have changed the core's state, so there must be no other
 */
struct a53_halted {
	struct a53_frames *frames;
	u32 edscr;
	unsigned long saved, changed;
	u64 values[A53_REGISTERS];
	bool failed, left_untidy, loads_slowly, harmed;
};

static inline bool a53_shows_halted(u32 edscr)
{
	return (edscr & EDSCR_STATUS) > EDSCR_STATUS_RUNNING;
}

static inline unsigned int a53_halted_level(const struct a53_halted *core)
{
	return FIELD_GET(EDSCR_EL, core->edscr);
}

enum a53_obstacle a53_halted_begin(struct a53_halted *core, u32 edscr);
void a53_halted_tidy_up(struct a53_halted *core);
void a53_halted_put_back(struct a53_halted *core);

u64 a53_halted_register(struct a53_halted *core, enum a53_register reg);
u64 a53_halted_sp(struct a53_halted *core);
u32 a53_halted_sctlr(struct a53_halted *core);
u32 a53_halted_contextidr(struct a53_halted *core);
void a53_halted_finish_stores(struct a53_halted *core);
u64 a53_halted_translate(struct a53_halted *core, u64 address);
bool a53_halted_load(struct a53_halted *core, __le32 *to, u64 address, unsigned int words);

#endif
