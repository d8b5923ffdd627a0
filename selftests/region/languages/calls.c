// SPDX-License-Identifier: GPL-2.0
/*
 * Every way in which a call in C can end. Each function makes a known number of ticks, which
 * are calls of getppid(), and adds to a sum that is printed.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "shapes.h"

#define __apart __attribute__((noipa))
#define COROUTINES 3

static long sum;
static jmp_buf escape;

__apart long tick(long ticks)
{
	for (long i = 0; i < ticks; i++)
		getppid();
	return ticks;
}

__apart __attribute__((cold)) void complain(void)
{
	tick(10);
}

__apart long has_cold_part(long n)
{
	if (n == 2) {
		complain();
		return tick(3) + 1;
	}
	return tick(1) + n;
}

__apart long tail_direct(long n)
{
	tick(1);
	return tick(n);
}

__apart long tail_indirect(long (*callee)(long n), long n)
{
	tick(1);
	return callee(n);
}

__apart int tail_library(void)
{
	return getppid();
}

__apart long has_switch(long n)
{
	switch (n) {
	case 0:
		return tick(1) + 7;
	case 1:
		return tick(2) * 3;
	case 2:
		return tick(3);
	case 3:
		return tick(4) ^ 5;
	case 4:
		return tick(5) - 9;
	case 5:
		return tick(6) << 2;
	default:
		return 0;
	}
}

long pong(long n);

__apart long ping(long n)
{
	tick(1);
	return n ? pong(n - 1) : 0;
}

__apart long pong(long n)
{
	tick(1);
	return ping(n);
}

/* These two call each other by a way that no disassembler can follow. */
long (*states[2])(long n);

__apart long first_state(long n)
{
	tick(1);
	return n ? states[1](n - 1) : 0;
}

__apart long second_state(long n)
{
	tick(1);
	return states[0](n);
}

static void tail_calls(void)
{
	for (long n = 1; n <= 3; n++)
		sum += has_cold_part(n) + tail_direct(n) + tail_indirect(tick, n) + ping(n);
	states[0] = first_state;
	states[1] = second_state;
	for (long n = 1; n <= 3; n++)
		sum += first_state(n);
	for (long n = 0; n < 6; n++)
		sum += has_switch(n);
}

/* None of these return addresses can take a uprobe. */
static void odd_callers(void)
{
	size_t size = generated_end - generated_start;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, generated_start, size);
	__builtin___clear_cache(code, code + size);
	signal(SIGUSR1, (void (*)(int))tail_library);
	for (int i = 0; i < 2; i++) {
		sum += !!tail_library();
		sum += !!((int (*)(int (*)(void)))code)(tail_library);
		sum += !!before_an_atomic(tail_library);
		raise(SIGUSR1);
	}
}

__apart long parse(int is_bad)
{
	tick(1);
	if (is_bad)
		longjmp(escape, 1);
	return 1;
}

__apart long parse_deeper(void)
{
	char unused[200];

	asm volatile("" : : "r"(unused) : "memory");
	return parse(0) + 1;
}

/* The frame of parse_deeper() covers what this call leaves on the stack, and changes none of it. */
__apart long parse_badly(void)
{
	char unused[64];

	asm volatile("" : : "r"(unused) : "memory");
	return parse(1) + 1;
}

/* Its end is seen at the return address, to which the code after a longjmp leads too. */
__apart long parse_last(int is_bad)
{
	if (is_bad)
		longjmp(escape, 1);
	return tick(1);
}

__apart long escapes_if(int is_bad)
{
	tick(1);
	if (is_bad)
		longjmp(escape, 1);
	return 1;
}

__apart long parse_by_jump(int is_bad)
{
	return escapes_if(is_bad);
}

/*
 * No call lies between the longjmp and the return address, so the stack looks as after a return.
 * Optimization would give that way code of its own.
 */
__apart __attribute__((optimize("O0"))) void ignores_errors(int is_bad)
{
	if (!setjmp(escape))
		parse_by_jump(is_bad);
	sum++;
}

static void longjmps(void)
{
	static int i;

	if (!setjmp(escape))
		parse_badly();
	for (i = 0; i < 5; i++)
		sum += parse_deeper();
	for (i = 0; i < 4; i++) {
		if (!setjmp(escape))
			parse(i == 1);
		if (!setjmp(escape))
			parse_last(i == 1);
		ignores_errors(i % 2 == 0);
	}
}

__apart long recursive(long depth)
{
	char large[20000];

	asm volatile("" : : "r"(large) : "memory");
	tick(1);
	return depth ? recursive(depth - 1) * 2 + tick(1) : 0;
}

long odd(long depth);

__apart long even(long depth)
{
	return depth ? odd(depth - 1) * 2 + tick(1) : 0;
}

__apart long odd(long depth)
{
	char large[20000];

	asm volatile("" : : "r"(large) : "memory");
	return even(depth) + 1;
}

long through_libc(long depth);

static int compare(const void *a, const void *b)
{
	return through_libc(*(const long *)a - 1) > 0;
}

__apart long through_libc(long depth)
{
	long pair[] = { depth, depth };

	if (depth)
		qsort(pair, 2, sizeof(*pair), compare);
	return tick(1) + 1;
}

/* The inner calls are cut short, and the outermost goes on. */
__apart long catches_itself(long depth)
{
	tick(1);
	if (!depth)
		longjmp(escape, 1);
	if (depth < 3 || !setjmp(escape))
		catches_itself(depth - 1);
	return tick(1) + 1;
}

static void recursion(void)
{
	for (long n = 2; n <= 3; n++)
		sum += recursive(n) + even(50 * n) % 7 + through_libc(n) + catches_itself(3);
}

static ucontext_t scheduler, coroutines[COROUTINES];

__apart long suspends(int own, int times)
{
	tick(1);
	while (times--)
		swapcontext(&coroutines[own], &scheduler);
	return tick(1) + own;
}

/* The one with the highest stack stays suspended, while the others begin and end calls. */
static void coroutine(int own)
{
	sum += suspends(own, own == COROUTINES - 1 ? 2 : 1);
	sum += suspends(own, 0);
}

static void switched_stacks(void)
{
	static char stacks[COROUTINES][8192];

	for (int i = 0; i < COROUTINES; i++) {
		getcontext(&coroutines[i]);
		coroutines[i].uc_stack = (stack_t) { stacks[i], 0, sizeof(stacks[i]) };
		coroutines[i].uc_link = &scheduler;
		makecontext(&coroutines[i], (void (*)(void))coroutine, 1, i);
	}
	for (int turn = 0; turn <= 2 * COROUTINES; turn++)
		swapcontext(&scheduler, &coroutines[COROUTINES - 1 - turn % COROUTINES]);
}

inline __attribute__((always_inline)) long partly_inlined(long n)
{
	return tick(n) * tick(1);
}

long partly_inlined(long n);

static inline __attribute__((always_inline)) long always_inlined(long n)
{
	return tick(n) + tick(2);
}

inline __attribute__((always_inline)) long inlined_last(long n)
{
	return tick(n);
}

long inlined_last(long n);

/* The copy ends in a tail call, so nothing of its host comes after it. */
__apart long ends_with_a_copy(long n)
{
	return inlined_last(n + 1);
}

__apart long call(long (*function)(long n), long n)
{
	return function(n) + 1;
}

__apart void inlining(long times)
{
	sum += call(partly_inlined, 5) + call(inlined_last, 2) + ends_with_a_copy(3);
	for (long i = 0; i < times; i++) {
		sum += partly_inlined(i);
		tick(20);
		sum += always_inlined(i);
	}
#pragma GCC unroll 3
	for (int i = 0; i < 3; i++)
		sum += partly_inlined(1);
}

static inline __attribute__((always_inline)) void inlined_escape(int is_bad)
{
	escapes_if(is_bad);
	tick(1);
}

__apart void escapes_from_a_copy(void)
{
	tick(0);
	inlined_escape(1);
	sum++;
}

/* Its frame covers what that left on the stack, and changes none of it. */
__apart void has_a_deeper_copy(void)
{
	char unused[200];

	asm volatile("" : : "r"(unused) : "memory");
	inlined_escape(0);
	inlined_escape(0);
	sum++;
}

/* After the longjmp, it branches to the first instruction after the copy. */
__apart __attribute__((optimize("O0"))) void skips_a_copy(int is_bad)
{
	if (!setjmp(escape))
		inlined_escape(is_bad);
	sum++;
}

long around_a_copy(long depth);

inline __attribute__((always_inline)) long inlined_recursion(long depth)
{
	return around_a_copy(depth) * tick(1);
}

long inlined_recursion(long depth);

__apart long around_a_copy(long depth)
{
	char large[20000];

	asm volatile("" : : "r"(large) : "memory");
	if (depth)
		sum += inlined_recursion(depth - 1);
	return tick(0) + 1;
}

static void copies_and_other_calls(void)
{
	if (!setjmp(escape))
		escapes_from_a_copy();
	has_a_deeper_copy();
	for (int i = 0; i < 3; i++)
		skips_a_copy(i == 1);
	sum += around_a_copy(5) + call(inlined_recursion, 1);
}

long cloned(long n), clone_of_cloned(long n) asm("cloned.constprop.0");

__apart long cloned(long n)
{
	return tick(n) + 1;
}

__apart long clone_of_cloned(long n)
{
	return tick(4) + 1;
}

int main(void)
{
	tail_calls();
	odd_callers();
	longjmps();
	recursion();
	switched_stacks();
	inlining(4);
	copies_and_other_calls();
	sum += cloned(1) + clone_of_cloned(0) + untyped(2) + has_data() + counted(20);
	printf("sum %ld\n", sum);
	return 0;
}
