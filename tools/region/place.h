/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a breakpoint at an address leaves the program as it is. */
#ifndef TOOLS_REGION_PLACE_H
#define TOOLS_REGION_PLACE_H

#include "region/program.h"

/* Fails, with the nearest good places, unless a probe can go there. @name is for the errors. */
int place_check(const struct program *program, __u64 address, const char *name);
/* The same question, for what is known to be an instruction. */
bool place_takes_probe(const struct program *program, const struct instruction *instruction);

#endif
