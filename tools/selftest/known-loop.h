/* SPDX-License-Identifier: GPL-2.0 */
/* A loop of which every instruction is known. It has three parts, alike but for their turns. */
#ifndef TOOLS_SELFTEST_KNOWN_LOOP_H
#define TOOLS_SELFTEST_KNOWN_LOOP_H

#include <linux/types.h>
#include <stdbool.h>

#define LOOP_PARTS	3
/* The instructions in a turn of any part. Only the first is the target of a branch. */
#define LOOP_BODY	7

/* How often each part turns in one round. */
extern const unsigned int loop_turns[LOOP_PARTS];

/* Return: whether the tool was built for a CPU that has the loop. */
bool loop_exists(void);
/* @rounds must not be 0. */
void loop_run(__u64 rounds);
__u64 loop_instructions_per_round(void);
/* Return: whether @address is in the body of a part, and if so, where. */
bool loop_locate(__u64 address, unsigned int *part, unsigned int *instruction);

#endif
