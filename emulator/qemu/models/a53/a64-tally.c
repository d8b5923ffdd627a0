// SPDX-License-Identifier: GPL-2.0-or-later
/* What each A64 instruction of Armv8.0 adds to its CPU's tally. */

#include "qemu/osdep.h"
#include "a64-tally.h"

#define LOAD		BIT(TALLY_LOAD)
#define STORE		BIT(TALLY_STORE)
#define TAKEN		BIT(TALLY_BRANCH_TAKEN)
#define DIRECT		BIT(TALLY_BRANCH_DIRECT)
#define INDIRECT	BIT(TALLY_BRANCH_INDIRECT)
#define CONDITIONAL	BIT(TALLY_BRANCH_CONDITIONAL)

/* The first match decides. */
static const struct {
	uint32_t mask, value;
	unsigned int kinds;
} encodings[] = {
	{ 0x7c000000, 0x14000000, DIRECT | TAKEN },		/* B, BL */
	{ 0xff00001e, 0x5400000e, DIRECT | TAKEN },		/* B.AL, B.NV */
	{ 0xff000010, 0x54000000, DIRECT | CONDITIONAL },	/* B.cond */
	{ 0x7c000000, 0x34000000, DIRECT | CONDITIONAL },	/* CB(N)Z, TB(N)Z */
	{ 0xffdffc1f, 0xd61f0000, INDIRECT | TAKEN },		/* BR, BLR */
	{ 0xfffffc1f, 0xd65f0000, INDIRECT | TAKEN | BIT(TALLY_RETURN) },
	{ 0xffffffff, 0xd69f03e0, TAKEN },			/* ERET */
	{ 0xffffffe0, 0xd518d020, BIT(TALLY_A64_CONTEXTIDR_WRITE) },
	{ 0xffffffe0, 0xd50b7420, STORE },			/* DC ZVA */
	{ 0xff000000, 0xd8000000, 0 },				/* PRFM (literal) */
	{ 0xfec00000, 0xf8800000, 0 },				/* other prefetches */
	{ 0x3b000000, 0x18000000, LOAD },			/* literal */
	{ 0x3e800000, 0x38800000, LOAD },			/* sign-extending */
	{ 0x0a400000, 0x08400000, LOAD },
	{ 0x0a400000, 0x08000000, STORE },
};

unsigned int a64_tally_kinds(uint32_t insn)
{
	for (int i = 0; i < ARRAY_SIZE(encodings); i++)
		if ((insn & encodings[i].mask) == encodings[i].value)
			return encodings[i].kinds;
	return 0;
}

bool a64_tally_before(uint32_t insn, unsigned int kinds)
{
	bool svc_hvc_or_smc = (insn & 0xffe0001c) == 0xd4000000;

	return svc_hvc_or_smc || kinds & (TAKEN | DIRECT);
}

bool a64_tally_cannot_fault(uint32_t insn)
{
	bool is_nop = insn == 0xd503201f;
	bool with_immediate = (insn & 0x1c000000) == 0x10000000;
	bool with_registers = (insn & 0x0e000000) == 0x0a000000;
	/* Pointer authentication is among those with one or two sources. */
	bool may_trap = (insn & 0x1fe00000) == 0x1ac00000;

	return is_nop || with_immediate || (with_registers && !may_trap);
}
