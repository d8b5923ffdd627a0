// SPDX-License-Identifier: GPL-2.0
#include <sys/syscall.h>

#include "loops.h"

/* Each turn adds 2 instructions to @body, one of them a taken branch. */
#define LOOP(body, input, ...) ({						\
	asm volatile("1:\n" body "dt %0\n"					\
		     "bf 1b\n"							\
		     : "+r" (turns) : "r" (input) : "t", "memory", ##__VA_ARGS__);	\
})

void loop_of_branches(unsigned int turns)
{
	LOOP("clrt\n"
	     "bt 2f\n"
	     "bt/s 2f\n"
	     " nop\n"
	     "bf/s 2f\n"
	     " nop\n"
	     "nop\n"
	     "2: bra 3f\n"
	     " nop\n"
	     "3:\n", 0);
}

void loop_of_calls(unsigned int turns)
{
	LOOP("bsr 2f\n"
	     " nop\n"
	     "mova 2f, r0\n"
	     "jsr @r0\n"
	     " nop\n"
	     "bra 3f\n"
	     " nop\n"
	     ".balign 4\n"
	     "2: rts\n"
	     " nop\n"
	     "3:\n", 0, "r0", "pr");
}

void loop_of_fpu(unsigned int turns)
{
	LOOP("lds %1, fpul\n"
	     "float fpul, dr0\n"
	     "fadd dr0, dr0\n"
	     "fmul dr0, dr0\n", 3, "fpul", "fr0", "fr1");
}

void loop_of_accesses(unsigned int turns)
{
	int words[4] = {};

	LOOP("mov %1, r1\n"
	     "mov.l @r1+, r0\n"
	     "mov.l r0, @(4, r1)\n"
	     "mov.w @(2, r1), r0\n"
	     "sts.l pr, @-r1\n"
	     "tas.b @r1\n"
	     "mac.l @r1+, @r1+\n", words, "r0", "r1", "mach", "macl");
}

void loop_of_yields(unsigned int turns)
{
	/* The five ORs are the Linux ABI's, for an erratum of early parts. */
	LOOP("mov %1, r3\n"
	     "trapa #31\n"
	     ".rept 5\n"
	     "or r0, r0\n"
	     ".endr\n", SYS_sched_yield, "r0", "r1", "r3");
}
