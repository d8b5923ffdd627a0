// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>

#include "selftest/known-loop.h"

#define INSTRUCTION_SIZE	4
/* Each part has a cache line of its own, so that all run equally fast. */
#define PART_SIZE		64
/* Besides its body, a part sets up its turns, and branches over its padding. */
#define PART_OVERHEAD		2
#define ROUND_OVERHEAD		3

const unsigned int loop_turns[LOOP_PARTS] = { 1421, 406, 203 };

#ifdef __aarch64__

extern const char loop_parts[] __attribute__((__visibility__("hidden")));

/* Each addition needs the one before, so the time is spread over the body on any core. */
asm("	.pushsection .text\n"
"	.macro	part next_turns\n"
"1:	.rept	5\n"
"	add	x2, x2, x1\n"
"	.endr\n"
"	subs	x1, x1, #1\n"
"	b.ne	1b\n"
"	mov	x1, #\\next_turns\n"
"	b	2f\n"
"	.balign	64\n"
"2:\n"
"	.endm\n"
"	.global	loop_run\n"
"	.type	loop_run, %function\n"
"loop_run:\n"
"	mov	x1, #1421\n"
"	b	loop_parts\n"
"	.balign	64\n"
"loop_parts:\n"
"	part	406\n"
"	part	203\n"
"	part	1421\n"
"	subs	x0, x0, #1\n"
"	b.eq	3f\n"
"	b	loop_parts\n"
"3:	ret\n"
"	.size	loop_run, . - loop_run\n"
"	.popsection");

#else

static const char *const loop_parts;

void loop_run(__u64 rounds)
{
	(void)rounds;
}

#endif

bool loop_exists(void)
{
	const char *first = loop_parts;

	return first;
}

__u64 loop_instructions_per_round(void)
{
	__u64 instructions = ROUND_OVERHEAD;

	for (int part = 0; part < LOOP_PARTS; part++)
		instructions += loop_turns[part] * LOOP_BODY + PART_OVERHEAD;
	return instructions;
}

bool loop_locate(__u64 address, unsigned int *part, unsigned int *instruction)
{
	__u64 offset = address - (uintptr_t)loop_parts;

	*part = offset / PART_SIZE;
	*instruction = offset % PART_SIZE / INSTRUCTION_SIZE;
	return offset < LOOP_PARTS * PART_SIZE && *instruction < LOOP_BODY;
}
