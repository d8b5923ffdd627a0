// SPDX-License-Identifier: GPL-2.0
#include "firmware/a64.h"
#include "util/alloc.h"

/* Arm DDI 0487, C4.1: "Branches, Exception Generating and System instructions". */
#define GROUP_MASK	0x1c000000
#define BRANCH_GROUP	0x14000000

static const struct encoding {
	__u32 mask, value;
	enum a64_kind kind;
	/* The field that holds the distance to the target, in instructions. */
	int first_bit, bits;
} encodings[] = {
	{ 0xfc000000, 0x14000000, A64_JUMP, 0, 26 },
	{ 0xfc000000, 0x94000000, A64_CALL, 0, 26 },
	{ 0xff000000, 0x54000000, A64_CONDITIONAL_JUMP, 5, 19 },	/* B.cond */
	{ 0x7e000000, 0x34000000, A64_CONDITIONAL_JUMP, 5, 19 },	/* CBZ, CBNZ */
	{ 0x7e000000, 0x36000000, A64_CONDITIONAL_JUMP, 5, 14 },	/* TBZ, TBNZ */
	/* These four masks let the forms with pointer authentication pass. */
	{ 0xfefff000, 0xd61f0000, A64_INDIRECT_JUMP, 0, 0 },
	{ 0xfefff000, 0xd63f0000, A64_INDIRECT_CALL, 0, 0 },
	{ 0xfffff000, 0xd65f0000, A64_RETURN, 0, 0 },
	{ 0xfffff000, 0xd69f0000, A64_EXCEPTION_RETURN, 0, 0 },
	{ 0xffffffff, 0xd503207f, A64_WFI, 0, 0 },
	{ 0xffffffff, 0xd503205f, A64_WFE, 0, 0 },
	{ 0xffffffff, 0xd503201f, A64_PADDING, 0, 0 },
	{ 0xffffffff, 0x00000000, A64_PADDING, 0, 0 },
};

static __s64 distance_in(__u32 word, const struct encoding *encoding)
{
	__s64 range = 1LL << encoding->bits, field = word >> encoding->first_bit & (range - 1);

	return (2 * field < range ? field : field - range) * A64_SIZE;
}

struct a64_instruction a64_decode(__u32 word, __u64 address)
{
	/* Whole images are decoded, and most of their instructions are of another group. */
	if (word && (word & GROUP_MASK) != BRANCH_GROUP)
		return (struct a64_instruction) { A64_OTHER, address };
	for (const struct encoding *at = encodings; at < encodings + ARRAY_SIZE(encodings); at++)
		if ((word & at->mask) == at->value)
			return (struct a64_instruction) {
				at->kind, address + distance_in(word, at)
			};
	return (struct a64_instruction) { A64_OTHER, address };
}
