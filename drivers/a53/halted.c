// SPDX-License-Identifier: GPL-2.0
/*
 * Having a halted core run instructions, and putting back what they change: chapters H2
 * and H4 of the Arm ARM. EDITR takes each instruction. Values pass through the debug
 * channel, which is the pair of registers DBGDTRTX and DBGDTRRX.
 */

#include <asm/sysreg.h>

#include "halted.h"

#define POLLS_PER_LOCK_CHECK 32

#define SCRATCH		30
#define ZERO_REGISTER	31

/* A64 instructions. sys_reg() and sys_insn() put their fields where these want them. */
#define MRS(x, reg)	(0xd5200000 | (reg) | (x))
#define MSR(reg, x)	(0xd5000000 | (reg) | (x))
#define MOV_FROM_SP(x)	(0x910003e0 | (x))
#define DSB_SY		0xd5033f9f
#define ISB		0xd5033fdf

#define DBGDTR_EL0	sys_reg(2, 3, 0, 4, 0)
/* Its low half. */
#define DBGDTRTX_EL0	sys_reg(2, 3, 0, 5, 0)
#define CONTEXTIDR_EL1	sys_reg(3, 0, 13, 0, 1)
#define SCTLR(el)	sys_reg(3, op1_of_level[el], 1, 0, 0)
#define AT_READ(el)	sys_insn(1, op1_of_level[el], 7, 8, 0)

static const u8 op1_of_level[] = { [1] = 0, [2] = 4, [3] = 6 };

/* A general register by its number, or a system register. */
static const u32 encodings[A53_REGISTERS] = {
	[A53_PAR] = sys_reg(3, 0, 7, 4, 0),
	[A53_DLR] = sys_reg(3, 3, 4, 5, 1),
	[A53_DSPSR] = sys_reg(3, 3, 4, 5, 0),
	[A53_X0] = 0,
	[A53_X1] = 1,
	[A53_X29] = 29,
	[A53_X30] = SCRATCH,
};

static bool is_general(enum a53_register reg)
{
	return reg >= A53_X0;
}

static u32 debug_read(struct a53_halted *core, unsigned int reg)
{
	return a53_debug_read(core->frames, reg);
}

static void debug_write(struct a53_halted *core, unsigned int reg, u32 value)
{
	if (!core->failed)
		a53_debug_write(core->frames, reg, value);
}

/* Under the software lock our writes are dropped, and reads repeat old values. */
static void check_lock(struct a53_halted *core)
{
	if (!core->failed && debug_read(core, CS_LSR) & CS_LSR_LOCKED)
		core->failed = true;
}

/* Waits until the last instruction is over, and EDSCR shows @flags. Return: EDSCR. */
static u32 await(struct a53_halted *core, u32 flags)
{
	unsigned int poll;
	u32 edscr = 0;

	flags |= EDSCR_ITE;
	for (poll = 0; poll < A53_MAX_POLLS && !core->failed; poll++) {
		edscr = debug_read(core, EDSCR);
		if (!a53_shows_halted(edscr) || edscr & EDSCR_ERR)
			break;
		if ((edscr & (flags | EDSCR_RXFULL)) == flags)
			return edscr;
		if (poll % POLLS_PER_LOCK_CHECK == POLLS_PER_LOCK_CHECK - 1)
			check_lock(core);
	}
	core->failed = true;
	return edscr;
}

static void run(struct a53_halted *core, u32 instruction, u32 flags)
{
	debug_write(core, EDITR, instruction);
	await(core, flags);
}

/* Return: a general register, through all of the @channel or its low half; 0 after a failure. */
static u64 fetch(struct a53_halted *core, unsigned int x, u32 channel)
{
	u64 value;

	run(core, MSR(channel, x), EDSCR_TXFULL);
	if (core->failed)
		return 0;
	value = debug_read(core, DBGDTRTX);
	return channel == DBGDTR_EL0 ? (u64)debug_read(core, DBGDTRRX) << 32 | value : value;
}

/* In this direction, the halves trade places. */
static void put(struct a53_halted *core, unsigned int x, u64 value)
{
	debug_write(core, DBGDTRRX, value);
	debug_write(core, DBGDTRTX, value >> 32);
	run(core, MRS(x, DBGDTR_EL0), 0);
}

/* From now on, a53_end_halt() puts the register back, even if Linux dies the next moment. */
static void mark_changed(struct a53_halted *core, enum a53_register reg)
{
	if (core->failed)
		return;
	barrier();
	__set_bit(reg, &core->changed);
	barrier();
}

/* Return: what @instruction, which lacks its destination, gives. */
static u64 evaluate(struct a53_halted *core, u32 instruction, u32 channel)
{
	mark_changed(core, A53_X30);
	run(core, instruction | SCRATCH, 0);
	return fetch(core, SCRATCH, channel);
}

/* Return: what the register held when the core halted. */
u64 a53_halted_register(struct a53_halted *core, enum a53_register reg)
{
	if (test_bit(reg, &core->saved))
		return core->values[reg];

	if (is_general(reg))
		core->values[reg] = fetch(core, encodings[reg], DBGDTR_EL0);
	else
		core->values[reg] = evaluate(core, MRS(0, encodings[reg]), DBGDTR_EL0);
	if (!core->failed)
		__set_bit(reg, &core->saved);
	return core->values[reg];
}

/* Readies a register for our own use. */
static void borrow(struct a53_halted *core, enum a53_register reg)
{
	if (test_bit(reg, &core->changed))
		return;
	a53_halted_register(core, reg);
	check_lock(core);
	mark_changed(core, reg);
}

u64 a53_halted_sp(struct a53_halted *core)
{
	return evaluate(core, MOV_FROM_SP(0), DBGDTR_EL0);
}

/* These two, and a53_halted_translate(), are not for a core at EL0. */
u32 a53_halted_sctlr(struct a53_halted *core)
{
	return evaluate(core, MRS(0, SCTLR(a53_halted_level(core))), DBGDTRTX_EL0);
}

u32 a53_halted_contextidr(struct a53_halted *core)
{
	return evaluate(core, MRS(0, CONTEXTIDR_EL1), DBGDTRTX_EL0);
}

/* After this, Linux sees all that the core has stored, if it can see that memory at all. */
void a53_halted_finish_stores(struct a53_halted *core)
{
	run(core, DSB_SY, 0);
	dma_rmb();
}

/* Return: what the core's MMU says of a load from @address, in the format of PAR_EL1. */
u64 a53_halted_translate(struct a53_halted *core, u64 address)
{
	u64 answer;

	borrow(core, A53_PAR);
	put(core, SCRATCH, address);
	run(core, MSR(AT_READ(a53_halted_level(core)), SCRATCH), 0);
	run(core, ISB, 0);
	answer = evaluate(core, MRS(0, encodings[A53_PAR]), DBGDTR_EL0);
	check_lock(core);
	return core->failed ? PAR_FAULT : answer;
}

/*
 * An exception in a halted core destroys DLR and DSPSR, which we can put back, and the
 * registers that describe the last exception, which we cannot.
 */
static void note_exception(struct a53_halted *core)
{
	core->harmed = true;
	core->changed |= core->saved & (BIT(A53_DLR) | BIT(A53_DSPSR));
}

/* Clears a failure, and whatever it left in the debug channel. */
void a53_halted_tidy_up(struct a53_halted *core)
{
	unsigned int poll = 0;
	u32 edscr;

	core->failed = false;
	a53_unlock(core->frames, A53_DEBUG_FRAME);
	do {
		edscr = debug_read(core, EDSCR);
	} while (a53_shows_halted(edscr) && !(edscr & EDSCR_ITE) && ++poll < A53_MAX_POLLS);

	if (edscr & EDSCR_ERR && !(edscr & EDSCR_TOO_SOON))
		note_exception(core);
	debug_write(core, EDSCR, edscr & ~EDSCR_MA);
	debug_write(core, EDRCR, EDRCR_CSE);
	if (edscr & EDSCR_TXFULL)
		debug_read(core, DBGDTRTX);
	if (!a53_shows_halted(edscr))
		core->failed = true;
	else if (edscr & EDSCR_RXFULL)
		run(core, MRS(ZERO_REGISTER, DBGDTR_EL0), 0);
	core->left_untidy = core->failed;
}

/*
 * In memory access mode, each read of DBGDTRTX has the core load the next word from X0 on,
 * through X1. So the first read gives nothing, and the last must come after that mode.
 *
 * Return: EDSCR after the last load
 */
static u32 stream_words(struct a53_halted *core, __le32 *to, u64 address, unsigned int words)
{
	unsigned int i;
	u32 edscr;

	put(core, encodings[A53_X0], address);
	run(core, MSR(DBGDTRTX_EL0, ZERO_REGISTER), EDSCR_TXFULL);
	debug_write(core, EDSCR, core->edscr | EDSCR_MA);
	if (core->failed)
		return 0;

	debug_read(core, DBGDTRTX);
	for (i = 0; i < words - 1; i++) {
		if (core->loads_slowly)
			await(core, EDSCR_TXFULL);
		if (core->failed)
			return 0;
		to[i] = cpu_to_le32(debug_read(core, DBGDTRTX));
	}
	edscr = await(core, EDSCR_TXFULL);
	debug_write(core, EDSCR, core->edscr);
	if (!core->failed)
		to[i] = cpu_to_le32(debug_read(core, DBGDTRTX));
	return edscr;
}

/**
 * a53_halted_load() - have the core read its own memory
 * @core: the core
 * @to: where the words go
 * @address: a multiple of 4. A fault would harm the core, so have it translated first.
 * @words: how many, at least 1
 *
 * Return: whether that worked
 */
bool a53_halted_load(struct a53_halted *core, __le32 *to, u64 address, unsigned int words)
{
	borrow(core, A53_X0);
	borrow(core, A53_X1);
	if (stream_words(core, to, address, words) & EDSCR_TXU && !core->loads_slowly) {
		core->loads_slowly = true;
		a53_halted_tidy_up(core);
		stream_words(core, to, address, words);
	}
	return !core->failed;
}

/* Return: why a core that has just halted, with that status, cannot be used. */
enum a53_obstacle a53_halted_begin(struct a53_halted *core, u32 edscr)
{
	core->edscr = edscr & ~EDSCR_MA;
	if (!(FIELD_GET(EDSCR_RW, edscr) & BIT(a53_halted_level(core))))
		return A53_NOT_AARCH64;
	if (core->left_untidy)
		a53_halted_tidy_up(core);
	else if (edscr & EDSCR_CHANNEL_IN_USE)
		return A53_DEBUGGER_ACTIVE;

	if (edscr & EDSCR_ERR)
		debug_write(core, EDRCR, EDRCR_CSE);
	/* Nothing stale can be in the channel yet, so this needs no check of the lock. */
	a53_halted_register(core, A53_X30);
	return A53_NO_OBSTACLE;
}

void a53_halted_put_back(struct a53_halted *core)
{
	unsigned int reg;

	for_each_set_bit(reg, &core->changed, A53_REGISTERS) {
		put(core, is_general(reg) ? encodings[reg] : SCRATCH, core->values[reg]);
		if (!is_general(reg))
			run(core, MSR(encodings[reg], SCRATCH), 0);
	}
	check_lock(core);
}
