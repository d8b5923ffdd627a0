// SPDX-License-Identifier: GPL-2.0
/* Every A64 instruction is one word, so a few masks do, and a board needs no disassembler. */
#include <endian.h>
#include <string.h>

#include "region/instruction.h"
#include "util/alloc.h"

#define SP	31
#define NOP	0xd503201f

/* @offset_bits is the width of a word offset, which begins at @offset_shift. */
static const struct branch {
	__u32 mask, value;
	enum flow flow;
	int offset_shift, offset_bits;
	bool refuses_probe;
} branches[] = {
	{ 0xfc000000, 0x14000000, FLOW_JUMP, 0, 26, false },		/* B */
	{ 0xfc000000, 0x94000000, FLOW_CALL, 0, 26, false },		/* BL */
	{ 0xff000010, 0x54000000, FLOW_BRANCH, 5, 19, false },		/* B.cond */
	{ 0xff000010, 0x54000010, FLOW_BRANCH, 5, 19, true },		/* BC.cond */
	{ 0x7e000000, 0x34000000, FLOW_BRANCH, 5, 19, false },		/* CBZ, CBNZ */
	{ 0x7e000000, 0x36000000, FLOW_BRANCH, 5, 14, false },		/* TBZ, TBNZ */
	{ 0xfffffc1f, 0xd61f0000, FLOW_INDIRECT_JUMP, 0, 0, false },	/* BR */
	{ 0xfffffc1f, 0xd63f0000, FLOW_CALL, 0, 0, false },		/* BLR */
	{ 0xfffffc1f, 0xd65f0000, FLOW_RETURN, 0, 0, false },		/* RET */
	{ 0xfefff800, 0xd61f0800, FLOW_INDIRECT_JUMP, 0, 0, true },	/* BRAA and the like */
	{ 0xfefff800, 0xd63f0800, FLOW_CALL, 0, 0, true },		/* BLRAA and the like */
	{ 0xfffffbff, 0xd65f0bff, FLOW_RETURN, 0, 0, true },		/* RETAA, RETAB */
	{ 0xffe0001f, 0xd4200000, FLOW_STOP, 0, 0, true },		/* BRK */
	{ 0xffff0000, 0x00000000, FLOW_STOP, 0, 0, true },		/* UDF */
};

static __u32 field(__u32 word, int shift, int bits)
{
	return (word >> shift) & ((1U << bits) - 1);
}

static __s64 signed_field(__u32 word, int shift, int bits)
{
	return (__s64)field(word, shift, bits) - ((__s64)field(word, shift + bits - 1, 1) << bits);
}

static void note_branch(struct instruction *to, __u32 word)
{
	for (const struct branch *row = branches; row < branches + ARRAY_SIZE(branches); row++) {
		if ((word & row->mask) != row->value)
			continue;
		to->flow = row->flow;
		to->refuses_probe = row->refuses_probe;
		if (row->offset_bits)
			to->target = to->address +
				     4 * signed_field(word, row->offset_shift, row->offset_bits);
	}
}

static void note_stack(struct instruction *to, __u32 word)
{
	bool is_sum = (word & 0xbf800000) == 0x91000000 || (word & 0xbfe00000) == 0x8b200000;
	bool is_indexed_pair = (word & 0x3a800000) == 0x28800000;
	bool is_indexed_single = (word & 0x3b200400) == 0x38000400;
	bool is_from_sp = field(word, 5, 5) == SP;

	to->moves_stack = (is_sum && field(word, 0, 5) == SP) ||
			  ((is_indexed_pair || is_indexed_single) && is_from_sp);
	/* SUB SP, SP, #N */
	if ((word & 0xff8003ff) == 0xd10003ff)
		to->reserves = field(word, 10, 12) << (12 * field(word, 22, 1));
}

/* Of the hints, Linux steps over NOP and those of BTI and pointer signing. */
static bool is_refused_hint(__u32 word)
{
	__u32 number = field(word, 5, 7);

	return (word & 0xfffff01f) == NOP && number && number != 7 && number != 8 && number != 10 &&
	       (number < 24 || number > 27) && (number & ~6) != 32;
}

bool instruction_from_a64(struct instruction *to, __u64 address, const __u8 *code, size_t size)
{
	bool is_exclusive, is_literal_load;
	__u32 word;

	if (size < sizeof(word) || address % sizeof(word))
		return false;
	memcpy(&word, code, sizeof(word));
	word = le32toh(word);
	*to = (struct instruction) {
		.address = address, .size = sizeof(word), .is_padding = !word || word == NOP,
	};
	note_branch(to, word);
	note_stack(to, word);

	is_literal_load = (word & 0x3b000000) == 0x18000000;
	if (is_literal_load)
		to->refers_to = address + 4 * signed_field(word, 5, 19);
	/* ADR */
	if ((word & 0x9f000000) == 0x10000000)
		to->refers_to = address + 4 * signed_field(word, 5, 19) + field(word, 29, 2);

	is_exclusive = (word & 0x3f800000) == 0x08000000;
	to->loads_exclusive = is_exclusive && field(word, 22, 1);
	to->stores_exclusive = is_exclusive && !field(word, 22, 1);
	/* The last two are SVC and MSR. */
	to->refuses_probe |= is_exclusive || is_literal_load || is_refused_hint(word) ||
			     field(word, 24, 8) == 0xd4 || field(word, 20, 12) == 0xd51;
	return true;
}
