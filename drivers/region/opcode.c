// SPDX-License-Identifier: GPL-2.0
/* The little that the driver must know of an instruction. */

#include <linux/log2.h>

#include <asm/insn.h>

#include "code.h"
#include "region.h"

#ifdef CONFIG_ARM64

#define NOP 0xd503201f
#define IS_LOAD BIT(22)
/* Arm promises progress only if the store comes within this many bytes of the load. */
#define LONGEST_EXCLUSIVE 128

static u32 read_instruction(struct file *file, loff_t offset)
{
	__le32 word;

	return region_read_file(file, offset, &word, sizeof(word)) ? le32_to_cpu(word) : 0;
}

static bool is_plain_branch(u32 insn)
{
	return aarch64_insn_is_b(insn) || aarch64_insn_is_bl(insn) || aarch64_insn_is_bcond(insn) ||
	       aarch64_insn_is_cbz(insn) || aarch64_insn_is_cbnz(insn) ||
	       aarch64_insn_is_tbz(insn) || aarch64_insn_is_tbnz(insn) ||
	       aarch64_insn_is_br(insn) || aarch64_insn_is_blr(insn) || aarch64_insn_is_ret(insn);
}

/* Return: what the instruction is if a uprobe would simulate it, and otherwise 0. */
unsigned int region_simulated_at(struct file *file, loff_t offset)
{
	u32 insn = read_instruction(file, offset);

	if (is_plain_branch(insn))
		return REGION_AN_INSTRUCTION | REGION_A_BRANCH;
	if (aarch64_insn_is_adr(insn) || aarch64_insn_is_adrp(insn) ||
	    (extpmu_uprobe_simulates_nop() && insn == NOP))
		return REGION_AN_INSTRUCTION;
	return 0;
}

/* Return: the nearest exclusive load or store in the direction of @step, or 0. */
static u32 find_exclusive(struct file *file, loff_t offset, int step)
{
	int distance;
	u32 insn;

	for (distance = step; abs(distance) < LONGEST_EXCLUSIVE; distance += step) {
		insn = read_instruction(file, offset + distance);
		/* CASP is in the same group of encodings. */
		if (aarch64_insn_is_exclusive(insn) && (insn & (BIT(31) | BIT(21))) != BIT(21))
			return insn;
	}
	return 0;
}

bool region_is_in_exclusive_sequence(struct file *file, loff_t offset)
{
	u32 next = find_exclusive(file, offset, AARCH64_INSN_SIZE);

	return next && !(next & IS_LOAD) && !aarch64_insn_is_ret(read_instruction(file, offset)) &&
	       find_exclusive(file, offset, -AARCH64_INSN_SIZE) & IS_LOAD;
}

static unsigned long sizes_of_calls(const u8 code[REGION_CALL_SIZE])
{
	u32 insn = code[0] | code[1] << 8 | code[2] << 16 | (u32)code[3] << 24;

	return aarch64_insn_is_bl(insn) || aarch64_insn_is_blr(insn) ||
	       aarch64_insn_is_blr_auth(insn) ? BIT(AARCH64_INSN_SIZE) : 0;
}

static bool suits_a_uprobe(struct file *file, loff_t offset)
{
	u32 insn = read_instruction(file, offset);

	if (aarch64_insn_is_br_auth(insn) || aarch64_insn_is_blr_auth(insn) ||
	    aarch64_insn_is_ret_auth(insn))
		return false;
	return !aarch64_insn_is_exclusive(insn) && !aarch64_insn_is_exception(insn) &&
	       !aarch64_insn_is_msr_imm(insn) && !aarch64_insn_is_msr_reg(insn) &&
	       !aarch64_insn_is_ldr_lit(insn) && !aarch64_insn_is_ldrsw_lit(insn) &&
	       (!aarch64_insn_is_hint(insn) || insn == NOP);
}

#else

#define CALL_INDIRECT		0xff
#define CALL_INDIRECT_GROUP	2
#define CALL_DIRECT		0xe8
#define CALL_DIRECT_SIZE	5
#define INT3			0xcc
#define HLT			0xf4

/* uprobes refuse LOCK and most segment prefixes, which compilers use in long NOPs. */
static const u8 harmless_prefixes[] = { 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3 };
static const u8 refused_prefixes[] = { 0x26, 0x2e, 0x36, 0x3e, 0xf0 };

unsigned int region_simulated_at(struct file *file, loff_t offset)
{
	return 0;
}

bool region_is_in_exclusive_sequence(struct file *file, loff_t offset)
{
	return false;
}

/* The last is any of the sixteen REX. */
static bool could_be_prefix(u8 byte)
{
	return memchr(harmless_prefixes, byte, sizeof(harmless_prefixes)) ||
	       memchr(refused_prefixes, byte, sizeof(refused_prefixes)) || byte >> 4 == 4;
}

/* x86 cannot be decoded backwards, so several sizes may fit. */
static unsigned long sizes_of_calls(const u8 code[REGION_CALL_SIZE])
{
	unsigned long sizes = 0;
	unsigned int size;

	for (size = 2; size < REGION_CALL_SIZE; size++) {
		const u8 *start = code + REGION_CALL_SIZE - size;

		if ((size == CALL_DIRECT_SIZE && *start == CALL_DIRECT) ||
		    (*start == CALL_INDIRECT && X86_MODRM_REG(start[1]) == CALL_INDIRECT_GROUP &&
		     region_size_with_operand(start, size) == size))
			sizes |= BIT(size) | (could_be_prefix(start[-1]) ? BIT(size + 1) : 0);
	}
	return sizes;
}

static bool suits_a_uprobe(struct file *file, loff_t offset)
{
	u8 byte;

	do {
		if (!region_read_file(file, offset++, &byte, sizeof(byte)))
			return false;
	} while (memchr(harmless_prefixes, byte, sizeof(harmless_prefixes)));
	return !memchr(refused_prefixes, byte, sizeof(refused_prefixes)) && byte != INT3 &&
	       byte != HLT;
}

#endif

bool region_ends_in_call(const u8 code[REGION_CALL_SIZE])
{
	return sizes_of_calls(code);
}

/* Return: a bit for each size that a call which ends at @offset could have. */
static unsigned long calls_before(struct file *file, loff_t offset)
{
	u8 before[REGION_CALL_SIZE];

	return region_read_file(file, offset - sizeof(before), before, sizeof(before)) ?
	       sizes_of_calls(before) : 0;
}

/*
 * Whether a uprobe can go at what a thread has for a return address. A thread may have
 * anything there, and a breakpoint in data or inside an instruction would change the program.
 */
bool region_can_probe_return(struct file *file, loff_t offset)
{
	return calls_before(file, offset) && suits_a_uprobe(file, offset);
}

/* Return: the size of the call that returns to @offset; 0 if unsure, or if it takes no uprobe. */
unsigned int region_size_of_call(struct file *file, loff_t offset)
{
	unsigned long sizes = calls_before(file, offset);

	if (!is_power_of_2(sizes) || !suits_a_uprobe(file, offset - ilog2(sizes)))
		return 0;
	return ilog2(sizes);
}
