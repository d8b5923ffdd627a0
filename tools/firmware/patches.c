// SPDX-License-Identifier: GPL-2.0
#include <linux/types.h>
#include <string.h>

#include "firmware/patches.h"
#include "util/alloc.h"

/* A Thumb instruction has its first halfword in the low bits. */
static const struct {
	enum instruction_set set;
	__u32 mask, value;
} patches[] = {
	{ SET_A64, 0xfffff01f, 0xd503201f },	/* NOP and the other hints */
	{ SET_A64, 0x7c000000, 0x14000000 },	/* B, BL */
	{ SET_A64, 0xfffffc1f, 0xd65f0000 },	/* RET */
	{ SET_A64, 0xff000000, 0xd4000000 },	/* BRK, HLT, SVC, HVC, SMC */
	{ SET_A64, 0xffff0000, 0x00000000 },	/* UDF */
	{ SET_A32, 0x0fffff00, 0x0320f000 },	/* NOP and the other hints */
	{ SET_A32, 0xffffffff, 0xe1a00000 },	/* MOV R0, R0 */
	{ SET_A32, 0xee000000, 0xea000000 },	/* B, BL, BLX */
	{ SET_A32, 0xffffffff, 0xe12fff1e },	/* BX LR */
	{ SET_A32, 0xffd000f0, 0xe1000070 },	/* BKPT, HLT */
	{ SET_A32, 0xfff000f0, 0xe7f000f0 },	/* UDF */
	{ SET_THUMB, 0x0000ff0f, 0x0000bf00 },	/* NOP and the other hints */
	{ SET_THUMB, 0x0000ffff, 0x000046c0 },	/* MOV R8, R8 */
	{ SET_THUMB, 0x0000f800, 0x0000e000 },	/* B */
	{ SET_THUMB, 0x8000f800, 0x8000f000 },	/* B.W, BL, BLX, NOP.W */
	{ SET_THUMB, 0x0000ffff, 0x00004770 },	/* BX LR */
	{ SET_THUMB, 0x0000ff00, 0x0000be00 },	/* BKPT */
	{ SET_THUMB, 0x0000ff00, 0x0000de00 },	/* UDF */
};

size_t instruction_size(enum instruction_set set, const char *bytes)
{
	return set == SET_THUMB && (__u8)bytes[1] < 0xe8 ? 2 : 4;
}

bool instruction_is_patch(enum instruction_set set, const char *bytes, size_t size)
{
	__u32 word = 0;

	memcpy(&word, bytes, size);
	for (size_t i = 0; i < ARRAY_SIZE(patches); i++)
		if (patches[i].set == set && (word & patches[i].mask) == patches[i].value)
			return true;
	return false;
}
