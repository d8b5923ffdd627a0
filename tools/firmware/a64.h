/* SPDX-License-Identifier: GPL-2.0 */
/* As much of an AArch64 instruction as shows where loops, calls and sleeps are. */
#ifndef TOOLS_FIRMWARE_A64_H
#define TOOLS_FIRMWARE_A64_H

#include <linux/types.h>

#define A64_SIZE 4

enum a64_kind {
	/* The instruction is not to be had. */
	A64_UNKNOWN,
	A64_OTHER,
	/* A NOP, or zeros. */
	A64_PADDING,
	/* These three have a target. */
	A64_JUMP,
	A64_CONDITIONAL_JUMP,
	A64_CALL,
	A64_INDIRECT_JUMP,
	A64_INDIRECT_CALL,
	A64_RETURN,
	A64_EXCEPTION_RETURN,
	A64_WFI,
	A64_WFE,
};

struct a64_instruction {
	enum a64_kind kind;
	__u64 target;
};

struct a64_instruction a64_decode(__u32 word, __u64 address);

#endif
