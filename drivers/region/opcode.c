// SPDX-License-Identifier: GPL-2.0
/* The little that the driver must know of an instruction. Memory may show a breakpoint. */

#include <linux/fs.h>
#include <linux/log2.h>

#include <asm/insn.h>

#include "region.h"

/* Return: whether the file has those bytes. */
static bool read_code(struct file *file, loff_t offset, void *to, size_t size)
{
	return offset >= 0 && kernel_read(file, to, size, &offset) == size;
}

#ifdef CONFIG_ARM64

#define NOP 0xd503201f

static u32 read_instruction(struct file *file, loff_t offset)
{
	__le32 word;

	return read_code(file, offset, &word, sizeof(word)) ? le32_to_cpu(word) : 0;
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

/* Return: the size of an instruction that has one byte of opcode, at @code, and then ModR/M. */
static unsigned int size_with_operand(const u8 *code, unsigned int available)
{
	unsigned int mode = X86_MODRM_MOD(code[1]), base = X86_MODRM_RM(code[1]), size = 2;

	if (mode == 3)
		return size;
	if (base == 4 && available > size)
		base = X86_SIB_BASE(code[size++]);
	return size + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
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
		     size_with_operand(start, size) == size))
			sizes |= BIT(size) | (could_be_prefix(start[-1]) ? BIT(size + 1) : 0);
	}
	return sizes;
}

static bool suits_a_uprobe(struct file *file, loff_t offset)
{
	u8 byte;

	do {
		if (!read_code(file, offset++, &byte, sizeof(byte)))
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

	return read_code(file, offset - sizeof(before), before, sizeof(before)) ?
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
