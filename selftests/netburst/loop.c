// SPDX-License-Identifier: GPL-2.0
/* A loop with every kind of near branch, and a string instruction, which is none. */

#include "loop.h"

asm(".pushsection .text\n"
"	.globl	known_loop\n"
"	.type	known_loop, @function\n"
"known_loop:\n"
"	lea	3f(%rip), %r8\n"
"	lea	4f(%rip), %r9\n"
"1:	test	%rdi, %rdi\n"
"	.rept	5\n"
"	jz	4f\n"
"	.endr\n"
"	call	4f\n"
"	call	*%r9\n"
"	jmp	2f\n"
"2:	jmp	*%r8\n"
"3:	mov	%rsp, %rsi\n"
"	mov	$2, %ecx\n"
"	rep lodsb\n"
"	dec	%rdi\n"
"	jnz	1b\n"
"4:	ret\n"
"	.size	known_loop, . - known_loop\n"
"	.popsection");
