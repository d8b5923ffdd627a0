// SPDX-License-Identifier: GPL-2.0

#include <linux/bitfield.h>
#include <linux/uaccess.h>

#include <asm/insn.h>

#include "access-arm64.h"

/* The fields of a load or a store, as Arm's manual names them. */
#define SIZE		GENMASK(31, 30)
#define IS_LOAD		BIT(22)
#define IS_PAIR		BIT(21)
#define RS		GENMASK(20, 16)
#define RM		GENMASK(20, 16)
#define IMM12		GENMASK(21, 10)
#define IMM9		GENMASK(20, 12)
#define OPTION		GENMASK(15, 13)
#define IS_SCALED	BIT(12)
#define INDEXING	GENMASK(11, 10)
#define RN		GENMASK(9, 5)
#define RT		GENMASK(4, 0)

#define POST_INDEXED	1
#define OPTION_UXTW	2
#define OPTION_SXTW	6
#define STACK_POINTER	31

/* Arm promises progress only to a sequence of at most 128 bytes. */
#define MAX_SEQUENCE	32

/* Return: the instruction, or 0, which is undefined, if it cannot be read. */
u32 a64_fetch(unsigned long pc)
{
	__le32 insn;

	return copy_from_user_nofault(&insn, (void __user *)pc, sizeof(insn)) ?
	       0 : le32_to_cpu(insn);
}

bool a64_is_exclusive(u32 insn)
{
	/* A pair with bit 31 clear is CASP, which needs no monitor. */
	return (insn & 0x3f800000) == 0x08000000 && (!(insn & IS_PAIR) || insn & BIT(31));
}

/* Return: where a conditional branch leads, or 0 for another instruction. */
static unsigned long conditional_target(u32 insn, unsigned long pc)
{
	if (aarch64_insn_is_bcond(insn) || aarch64_insn_is_cbz(insn) || aarch64_insn_is_cbnz(insn))
		return pc + AARCH64_INSN_SIZE * sign_extend64(insn >> 5, 18);
	if (aarch64_insn_is_tbz(insn) || aarch64_insn_is_tbnz(insn))
		return pc + AARCH64_INSN_SIZE * sign_extend64(insn >> 5, 13);
	return 0;
}

/* Return: the store-exclusive that is reached from @pc if no branch is taken, or 0. */
static unsigned long store_ahead(unsigned long pc)
{
	u32 insn;
	int i;

	for (i = 0; i < MAX_SEQUENCE; i++, pc += AARCH64_INSN_SIZE) {
		insn = a64_fetch(pc);
		if (a64_is_exclusive(insn))
			return insn & IS_LOAD ? 0 : pc;
		/* The class of branches also has the system instructions, such as CLREX. */
		if (!insn || ((insn & 0x1c000000) == 0x14000000 && !conditional_target(insn, pc) &&
			      !aarch64_insn_is_hint(insn)))
			return 0;
	}
	return 0;
}

/* Two breakpoints must catch every way in which the code from @load can end, and tell which. */
static bool follow(unsigned long load, struct a64_sequence *sequence)
{
	unsigned long pc = load + AARCH64_INSN_SIZE, target, next;
	int i;

	*sequence = (struct a64_sequence) { .load = load };
	for (i = 0; i < MAX_SEQUENCE; i++, pc = next) {
		sequence->store = store_ahead(pc);
		if (sequence->store == pc)
			return sequence->way_out != pc + AARCH64_INSN_SIZE;

		next = pc + AARCH64_INSN_SIZE;
		target = conditional_target(a64_fetch(pc), pc);
		if (target && !sequence->store)
			swap(target, next);
		else if (!sequence->store && (a64_fetch(pc) & 0x1c000000) == 0x14000000)
			return false;

		if (!target || target == load || (target > pc && target <= sequence->store))
			continue;
		if (sequence->way_out && sequence->way_out != target)
			return false;
		sequence->way_out = target;
	}
	return false;
}

/* @pc is the sequence's load or its store. Return: whether the code has a form that we know. */
bool a64_find_sequence(unsigned long pc, struct a64_sequence *sequence)
{
	unsigned long load = pc;
	u32 insn;
	int i;

	for (i = 0; i < MAX_SEQUENCE; i++, load -= AARCH64_INSN_SIZE) {
		insn = a64_fetch(load);
		if (a64_is_exclusive(insn) && insn & IS_LOAD)
			return follow(load, sequence) && (load == pc || sequence->store == pc);
	}
	return false;
}

static u64 base_of(u32 insn, struct pt_regs *regs)
{
	unsigned int base = FIELD_GET(RN, insn);

	return base == STACK_POINTER ? regs->sp : untagged_addr(regs->regs[base]);
}

/* Whether an exclusive, which has yet to run, touches any of @size bytes at @address. */
bool a64_exclusive_overlaps(u32 insn, struct pt_regs *regs, u64 address, unsigned int size)
{
	unsigned int bytes = (insn & IS_PAIR ? 2 : 1) << FIELD_GET(SIZE, insn);
	u64 start = base_of(insn, regs);

	return start < address + size && address < start + bytes;
}

/* For a store-exclusive that has just run. */
bool a64_store_succeeded(u32 insn, struct pt_regs *regs)
{
	return !(u32)pt_regs_read_reg(regs, FIELD_GET(RS, insn));
}

static u64 register_offset(u32 insn, struct pt_regs *regs)
{
	u64 offset = pt_regs_read_reg(regs, FIELD_GET(RM, insn));

	if (FIELD_GET(OPTION, insn) == OPTION_UXTW)
		offset = (u32)offset;
	if (FIELD_GET(OPTION, insn) == OPTION_SXTW)
		offset = (s32)offset;
	return insn & IS_SCALED ? offset << FIELD_GET(SIZE, insn) : offset;
}

/*
 * Whether an instruction, which has yet to run, moves all @size bytes at @address to or from
 * the low end of one general register.
 */
bool a64_moves_register(u32 insn, struct pt_regs *regs, u64 address, unsigned int size)
{
	u64 offset;

	if ((insn & 0x3f000000) == 0x39000000)		/* LDR, STR with an unsigned offset */
		offset = FIELD_GET(IMM12, insn) << FIELD_GET(SIZE, insn);
	else if ((insn & 0x3f200000) == 0x38000000)	/* the same with a signed one */
		offset = FIELD_GET(INDEXING, insn) == POST_INDEXED ?
			 0 : sign_extend64(FIELD_GET(IMM9, insn), 8);
	else if ((insn & 0x3f200c00) == 0x38200800)	/* the same with a register */
		offset = register_offset(insn, regs);
	else if ((insn & 0x3f200000) == 0x08000000)	/* LDAR, STLR, LDXR, STXR */
		offset = 0;
	else
		return false;
	return base_of(insn, regs) + offset == address && size <= 1 << FIELD_GET(SIZE, insn);
}

/* For such an instruction, once it has run. */
u64 a64_moved_value(u32 insn, struct pt_regs *regs)
{
	return pt_regs_read_reg(regs, FIELD_GET(RT, insn));
}
