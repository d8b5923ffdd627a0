// SPDX-License-Identifier: GPL-2.0
/*
 * Known callers. copy() takes nearly all the time: 50% for the sensor, 30% for the log and
 * 20% for the shell. The small functions are mostly prologue and epilogue, in many shapes.
 */

#include "runtime.h"

/* After a call, it keeps that from becoming a tail call. */
static __always_inline void stay(void)
{
	asm volatile("");
}

#ifndef TURNS
#define TURNS 400
#endif

static void copy(unsigned int share)
{
	spin(share * TURNS);
}

static void unpack(unsigned int share)
{
	copy(share);
	stay();
}

static void read_fifo(void)
{
	char large[640];

	asm volatile("" : : "r" (large) : "memory");
	unpack(5);
	stay();
}

static void poll_sensor(void)
{
	read_fifo();
	stay();
}

/* Its frame has no fixed size, so only the frame pointer finds it. */
static void format(unsigned int size)
{
	asm volatile("" : : "r" (__builtin_alloca(size)) : "memory");
	unpack(3);
	stay();
}

static void write_log(unsigned int pass)
{
	format(16 + pass % 64);
	stay();
}

static void parse(unsigned int depth)
{
	if (depth)
		parse(depth - 1);
	else
		copy(2);
	stay();
}

/* The tail call takes this function off the stack. */
static void run_command(void)
{
	parse(2);
}

static void run_shell(void (*handler)(void))
{
	handler();
	stay();
}

int main(void)
{
	for (unsigned int pass = 0;; pass++) {
		poll_sensor();
		write_log(pass);
		run_shell(run_command);
	}
}
