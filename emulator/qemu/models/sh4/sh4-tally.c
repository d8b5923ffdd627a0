// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What each SH-4 instruction adds to its CPU's tally. Where the sources leave it
 * open, calls and returns are branches, and every opcode 0xFxxx is the FPU's.
 */

#include "qemu/osdep.h"
#include "sh4-tally.h"

#define LOAD		BIT(TALLY_LOAD)
#define STORE		BIT(TALLY_STORE)
#define CONDITIONAL	(BIT(TALLY_BRANCH_DIRECT) | BIT(TALLY_BRANCH_CONDITIONAL))
#define DIRECT		(BIT(TALLY_BRANCH_DIRECT) | BIT(TALLY_BRANCH_TAKEN))
#define INDIRECT	(BIT(TALLY_BRANCH_INDIRECT) | BIT(TALLY_BRANCH_TAKEN))
#define CALL		BIT(TALLY_SH4_CALL)
#define FPU		BIT(TALLY_SH4_FPU)

enum timing { AFTER, BEFORE, WITH_SLOT };

/* The first match decides, and the last entry matches everything. */
static const struct encoding {
	uint16_t mask, value;
	unsigned int kinds;
	enum timing timing;
} encodings[] = {
	{ 0xfd00, 0x8900, CONDITIONAL, BEFORE },		/* BT, BF */
	{ 0xfd00, 0x8d00, CONDITIONAL, WITH_SLOT },		/* BT/S, BF/S */
	{ 0xf000, 0xa000, DIRECT, WITH_SLOT },			/* BRA */
	{ 0xf000, 0xb000, DIRECT | CALL, WITH_SLOT },		/* BSR */
	{ 0xf0ff, 0x0023, INDIRECT, WITH_SLOT },		/* BRAF */
	{ 0xf0ff, 0x0003, INDIRECT | CALL, WITH_SLOT },		/* BSRF */
	{ 0xf0ff, 0x402b, INDIRECT, WITH_SLOT },		/* JMP */
	{ 0xf0ff, 0x400b, INDIRECT | CALL, WITH_SLOT },		/* JSR */
	{ 0xffdf, 0x000b, INDIRECT, WITH_SLOT },		/* RTS, RTE */
	{ 0xff00, 0xc300, BIT(TALLY_SH4_TRAPA), BEFORE },
	{ 0xffff, 0x001b, 0, BEFORE },				/* SLEEP */

	{ 0xb00f, 0x000f, LOAD | BIT(TALLY_SH4_SECOND_LOAD) },	/* MAC.L, MAC.W */
	{ 0xf00f, 0x0007, 0 },					/* MUL.L */
	{ 0xf00c, 0x0004, STORE },				/* MOV Rm,@(R0,Rn) */
	{ 0xf00c, 0x000c, LOAD },				/* MOV @(R0,Rm),Rn */
	{ 0xf0ff, 0x00c3, STORE },				/* MOVCA.L */
	{ 0xf000, 0x1000, STORE },				/* MOV.L Rm,@(disp,Rn) */
	{ 0xb00b, 0x2003, 0 },					/* DIV0S, MOV Rm,Rn, NOT */
	{ 0xf008, 0x2000, STORE },				/* MOV to @Rn, @-Rn */
	{ 0xf008, 0x6000, LOAD },				/* MOV from @Rm, @Rm+ */
	{ 0xf00e, 0x4002, STORE },				/* STS.L, STC.L */
	{ 0xf00e, 0x4006, LOAD },				/* LDS.L, LDC.L */
	{ 0xf0ff, 0x401b, LOAD | STORE },			/* TAS.B */
	{ 0xf000, 0x5000, LOAD },				/* MOV.L @(disp,Rm),Rn */
	{ 0xfe00, 0x8000, STORE },				/* MOV R0,@(disp,Rn) */
	{ 0xfe00, 0x8400, LOAD },				/* MOV @(disp,Rm),R0 */
	{ 0xb000, 0x9000, LOAD },				/* MOV @(disp,PC),Rn */
	{ 0xff00, 0xc700, 0 },					/* MOVA */
	{ 0xfc00, 0xc000, STORE },				/* MOV R0,@(disp,GBR) */
	{ 0xfc00, 0xc400, LOAD },				/* MOV @(disp,GBR),R0 */
	{ 0xff00, 0xcc00, LOAD },				/* TST.B */
	{ 0xfc00, 0xcc00, LOAD | STORE },			/* AND.B, XOR.B, OR.B */

	{ 0xf00f, 0xf006, FPU | LOAD },				/* FMOV @(R0,Rm),FRn */
	{ 0xf00f, 0xf007, FPU | STORE },			/* FMOV FRm,@(R0,Rn) */
	{ 0xf00e, 0xf008, FPU | LOAD },				/* FMOV from @Rm, @Rm+ */
	{ 0xf00e, 0xf00a, FPU | STORE },			/* FMOV to @Rn, @-Rn */
	{ 0xf000, 0xf000, FPU },
	{ }
};

static const struct encoding *decode(uint16_t insn)
{
	const struct encoding *encoding = encodings;

	while ((insn & encoding->mask) != encoding->value)
		encoding++;
	return encoding;
}

void sh4_tally_gen_before(uint16_t insn)
{
	const struct encoding *encoding = decode(insn);

	if (encoding->timing == BEFORE)
		tally_gen_count(encoding->kinds | BIT(TALLY_INSN));
}

void sh4_tally_gen_after(uint16_t insn, unsigned int *delayed_kinds)
{
	const struct encoding *encoding = decode(insn);

	tally_gen_count(*delayed_kinds);
	*delayed_kinds = 0;
	if (encoding->timing == WITH_SLOT)
		*delayed_kinds = encoding->kinds | BIT(TALLY_INSN);
	else if (encoding->timing == AFTER)
		tally_gen_count(encoding->kinds | BIT(TALLY_INSN));
}
