/* SPDX-License-Identifier: GPL-2.0 */
/* How to get from one instruction of an AArch64 function to its caller. */
#ifndef TOOLS_FIRMWARE_FRAME_RULE_H
#define TOOLS_FIRMWARE_FRAME_RULE_H

#include <linux/types.h>
#include <stdbool.h>

enum { FRAME_POINTER = 29, LINK_REGISTER = 30, STACK_POINTER = 31 };

/* Where a register's value on entry is now. It can be in both places, or in neither. */
struct whereabouts {
	bool in_register, on_stack;
	/* From the frame's base. */
	__s32 offset;
};

/* The frame's base is the stack pointer on entry, which DWARF calls the CFA. */
struct frame_rule {
	/* Each offset is what to add to that register to get the base. */
	bool knows_sp, knows_x29;
	__s32 sp_offset, x29_offset;
	struct whereabouts x29, x30;
	/* Nothing called this function. */
	bool is_outermost;
};

#endif
