// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "marks.h"

/* Keeps a function apart, and each call of it a call. */
#define __probed __attribute__((noipa, optimize("no-optimize-sibling-calls")))

int flag;

__probed void begin(void)
{
}

__probed void finish(void)
{
}

__probed void tick(unsigned int ticks)
{
	while (ticks--)
		getppid();
}

__probed void pass(unsigned int ticks)
{
	begin();
	tick(ticks);
	finish();
}

__probed void recurse(unsigned int depth, void (*bottom)(void))
{
	tick(1);
	if (depth > 1)
		recurse(depth - 1, bottom);
	else if (bottom)
		bottom();
	tick(1);
}

__probed void set_flag(int value)
{
	__atomic_store_n(&flag, value, __ATOMIC_RELAXED);
}

__probed int get_flag(void)
{
	return __atomic_load_n(&flag, __ATOMIC_RELAXED);
}

asm(".pushsection .text\n"
	".global spin, spin_end\n"
	".type spin, %function\n"
	".balign 16\n"
#ifdef __aarch64__
	"spin: mov x1, x0\n"
	"1: subs x1, x1, #1\n"
	"b.ne 1b\n"
	"spin_end: mov x0, x1\n"
#else
	"spin: mov %rdi, %rsi\n"
	"1: dec %rsi\n"
	"jnz 1b\n"
	"spin_end: mov %rsi, %rax\n"
#endif
	"ret\n"
	".size spin, . - spin\n"
	".global store, stored\n"
	".type store, %function\n"
#ifdef __aarch64__
	"store: str w1, [x0]\n"
#else
	"store: mov %esi, (%rdi)\n"
#endif
	"stored: ret\n"
	".size store, . - store\n"
	".popsection");
