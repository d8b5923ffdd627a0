/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The calls that lead to a function on x86-64, where code seldom keeps a frame pointer. With
 * their frames' sizes, the driver can go up a stack to see whether a call is recursive.
 */
#ifndef TOOLS_REGION_CALLERS_H
#define TOOLS_REGION_CALLERS_H

#include "region/program.h"

struct caller {
	__u64 return_address;
	/* From this return address on the stack up to the next, or 0 if %rbp tells. */
	__u32 frame;
};

/*
 * @function may be 0. Each of the @copy_starts counts as a return address too.
 * Return: how many direct calls it has put in @callers, nearest first.
 */
size_t callers_find(struct caller *callers, size_t room, const struct program *program,
		    __u64 function, const __u64 *copy_starts, size_t copy_count);

#endif
