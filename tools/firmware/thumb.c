// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <string.h>

#include "firmware/thumb.h"

#define BL_MASK		0xd000f800
#define BL_OPCODE	0xd000f000

bool thumb_call_before(const struct code *code, __u64 address, __u32 *target)
{
	__u32 word, sign, i1, i2;

	if (!code->bytes || address < code->start + sizeof(word) || address > code->end)
		return false;
	memcpy(&word, code->bytes + (address - code->start) - sizeof(word), sizeof(word));
	word = le32toh(word);

	/* The names are those of Arm's manual. The first halfword is the lower one here. */
	sign = word >> 10 & 1;
	i1 = (word >> 29 & 1) == sign;
	i2 = (word >> 27 & 1) == sign;
	*target = address + (-sign << 24 | i1 << 23 | i2 << 22 | (word & 0x3ff) << 12 |
			     (word >> 16 & 0x7ff) << 1);
	return (word & BL_MASK) == BL_OPCODE;
}
