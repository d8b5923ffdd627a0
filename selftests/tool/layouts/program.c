// SPDX-License-Identifier: GPL-2.0
/* The Makefile links this in many ways. It is never run. */

#include "probe.h"

#ifndef HOT_SECTION
#define HOT_SECTION ".text.hot"
#endif
#ifndef HOT_NAME
#define HOT_NAME "hot"
#endif
#ifndef HOT_FILE
#define HOT_FILE "program.c"
#endif
#ifndef COLD_NAME
#define COLD_NAME "cold"
#endif

#define SEPARATE	__attribute__((noinline))
#define IN(name)	__attribute__((noinline, section(name)))

int turns = 1;

static inline __attribute__((always_inline)) void inlined(void)
{
	PROBE("_start");
}

#ifdef WITH_UNUSED
static inline __attribute__((always_inline)) void waste(int *to)
{
	if (__builtin_expect(*to, 0))
		asm volatile(".rept 100; nop; .endr");
	*to += turns;
}

/* It is longer than all the rest, which its DWARF then covers. */
void unused(int *to)
{
	waste(to);
	asm volatile(".rept 100; nop; .endr");
	waste(to + 1);
}
#endif

IN(HOT_SECTION) void hot(void)
{
	PROBE_AS(HOT_FILE, HOT_NAME, 0);
#ifdef HOT_MOVED
	PROBE_AS(HOT_FILE, HOT_NAME, HOT_MOVED);
#endif
}

/* Neither name is the one to show. */
typeof(hot) __hot_inner __attribute__((alias("hot")));
typeof(hot) hot_by_default __attribute__((weak, alias("hot")));

#ifdef WITH_OVERLAY
IN(".two") void rival(void)
{
	PROBE_AS("-", HOT_NAME, 0);
	asm volatile("nop; nop");
	PROBE("rival");
}
#endif

#ifdef WITH_FOLDED
/* The Makefile gives this the address of hot(), as --icf would. */
IN(".folded") void twin(void)
{
	asm volatile("mov x9, #0" : : : "x9");
}
#endif

static SEPARATE void cold(int step)
{
	PROBE(COLD_NAME);
	turns += step;
}

IN(".text.start") void _start(void)
{
	/* Far code is out of a branch's reach. */
	void (*far)(void) = hot;

	asm("" : "+r"(far));
	far();
	cold(3);
	inlined();
}
