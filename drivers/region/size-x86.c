// SPDX-License-Identifier: GPL-2.0
/* The sizes of x86-64 instructions. The kernel's own decoder is not exported. */

#include <asm/insn.h>

#include "code.h"

/*
 * What follows each opcode, from the maps in appendix A of Intel's manual, volume 2:
 *
 *   .  nothing              m  ModR/M                   p  the opcode, after this prefix
 *   b  1 byte               B  ModR/M and b             2  an opcode of the second map
 *   z  2 or 4 bytes         Z  ModR/M and z             3  a third byte, and m
 *   v  2, 4 or 8 bytes      t  ModR/M, and b for TEST   4  a third byte, and B
 *   w  2 bytes              T  ModR/M, and z for TEST   V  the rest of VEX or EVEX
 *   e  3 bytes              a  an address               -  there is no such instruction
 *   j  4 bytes
 */
static const char * const first_map[16] = {
	"mmmmbz--mmmmbz-2", "mmmmbz--mmmmbz--", "mmmmbzp-mmmmbzp-", "mmmmbzp-mmmmbzp-",
	"pppppppppppppppp", "................", "--VmppppzZbB....", "bbbbbbbbbbbbbbbb",
	"BZ-Bmmmmmmmmmmmm", "..........-.....", "aaaa....bz......", "bbbbbbbbvvvvvvvv",
	"BBw.VVBZe.w..b-.", "mmmm---.mmmmmmmm", "bbbbbbbbjj-b....", "p.pp..tT......mm",
};

static const char * const second_map[16] = {
	"mmmm-.....-.-m.B", "mmmmmmmmmmmmmmmm", "mmmm----mmmmmmmm", "......-.3-4-----",
	"mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "BBBBmmm.mmmmmmmm",
	"jjjjjjjjjjjjjjjj", "mmmmmmmmmmmmmmmm", "...mBmmm...mBmmm", "mmmmmmmmmmBmmmmm",
	"mmBmBBBm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm",
};

#define OPERAND_SIZE	0x66
#define ADDRESS_SIZE	0x67
#define REX_W		0x48
#define VEX2		0xc5
#define VEX3		0xc4
/* Leaves room to look at the longest opcode, ModR/M and SIB. */
#define MAX_PREFIXES	(REGION_X86_LONGEST - 7)

/* Return: the size of an instruction that has one byte of opcode, at @code, and then ModR/M. */
unsigned int region_size_with_operand(const u8 *code, unsigned int available)
{
	unsigned int mode = X86_MODRM_MOD(code[1]), base = X86_MODRM_RM(code[1]), size = 2;

	if (mode == 3)
		return size;
	if (base == 4 && available > size)
		base = X86_SIB_BASE(code[size++]);
	return size + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static char look_up(const char * const *map, u8 opcode)
{
	return map[opcode / 16][opcode % 16];
}

/* Moves @at to the last byte of the opcode. Return: the letter for what follows. */
static char skip_escapes(const u8 **at)
{
	const u8 *code = *at;
	char form = look_up(first_map, *code);
	unsigned int map;

	if (form == 'V') {
		map = *code == VEX2 ? 1 : code[1] & 7;
		*at += *code == VEX2 ? 2 : *code == VEX3 ? 3 : 4;
		return map == 1 ? look_up(second_map, **at) : "--mB-mm-"[map];
	}
	if (form != '2')
		return form;
	form = look_up(second_map, *++*at);
	if (form != '3' && form != '4')
		return form;
	++*at;
	return form == '3' ? 'm' : 'B';
}

/* Return: the size, or 0 if the instruction is unknown. */
unsigned int region_size_of_instruction(const u8 code[REGION_X86_LONGEST])
{
	bool is_short = false, is_wide = false, has_short_address = false;
	unsigned int z, with_operand, before;
	const u8 *at;
	char form;

	for (at = code; look_up(first_map, *at) == 'p'; at++) {
		if (at == code + MAX_PREFIXES)
			return 0;
		is_short |= *at == OPERAND_SIZE;
		has_short_address |= *at == ADDRESS_SIZE;
		is_wide = (*at & ~7) == REX_W;
	}
	form = skip_escapes(&at);
	before = at - code;
	z = is_short && !is_wide ? 2 : 4;
	with_operand = before + region_size_with_operand(at, REGION_X86_LONGEST - before);

	switch (form) {
	case '.':
		return before + 1;
	case 'b':
		return before + 2;
	case 'w':
		return before + 3;
	case 'e':
		return before + 4;
	case 'j':
		return before + 5;
	case 'z':
		return before + 1 + z;
	case 'v':
		return before + 1 + (is_wide ? 8 : z);
	case 'a':
		return before + 1 + (has_short_address ? 4 : 8);
	case 'm':
		return with_operand;
	case 'B':
		return with_operand + 1;
	case 'Z':
		return with_operand + z;
	case 't':
		return with_operand + (X86_MODRM_REG(at[1]) < 2);
	case 'T':
		return with_operand + (X86_MODRM_REG(at[1]) < 2 ? z : 0);
	}
	return 0;
}
