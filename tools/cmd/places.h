/* SPDX-License-Identifier: GPL-2.0 */
/* Saying where in the source an address is. */
#ifndef TOOLS_CMD_PLACES_H
#define TOOLS_CMD_PLACES_H

#include "analysis/stuck.h"

/*
 * Prints @lead, the address, its function and FILE:LINE, as far as those are known. Each
 * caller into which that function was inlined gets a further line.
 */
void print_place(const char *lead, const struct place *place);
/* Return: one line, such as "wait_for_flag at main.c:40", which the caller frees. */
char *describe_loop(const struct stuck_verdict *verdict);

#endif
