/* SPDX-License-Identifier: GPL-2.0 */
/* What one instruction does to the flow of control, and whether a uprobe can go on it. */
#ifndef TOOLS_REGION_INSTRUCTION_H
#define TOOLS_REGION_INSTRUCTION_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

enum flow {
	FLOW_NEXT,
	FLOW_CALL,
	/* To @target, or else to the next instruction. */
	FLOW_BRANCH,
	FLOW_JUMP,
	FLOW_INDIRECT_JUMP,
	FLOW_RETURN,
	/* A trap, after which nothing runs. */
	FLOW_STOP,
};

struct instruction {
	__u64 address;
	/* Of a direct call, branch or jump. Otherwise 0. */
	__u64 target;
	/* An address that it reads or computes, or 0. */
	__u64 refers_to;
	/* The bytes of stack that it takes, if that is a constant. */
	__u32 reserves;
	__u8 size;
	enum flow flow : 8;
	bool is_padding, moves_stack, refuses_probe;
	/* A trap between these two makes the store fail, each time that it is tried. */
	bool loads_exclusive, stores_exclusive;
};

/* Each decodes the @size bytes at @code. Return: false if they begin with no instruction. */
bool instruction_from_a64(struct instruction *to, __u64 address, const __u8 *code, size_t size);
/* Only a tool that is built for x86-64 has this one. */
bool instruction_from_x86(struct instruction *to, __u64 address, const __u8 *code, size_t size);

static inline __u64 instruction_end(const struct instruction *instruction)
{
	return instruction->address + instruction->size;
}

static inline bool instruction_goes_on(const struct instruction *instruction)
{
	return instruction->flow <= FLOW_BRANCH;
}

#endif
