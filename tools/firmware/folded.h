/* SPDX-License-Identifier: GPL-2.0 */
/*
 * lld's --icf and GCC's -fipa-icf fold functions that have the same code into one. Their
 * symbols then look like aliases, but DWARF still has a definition for each.
 */
#ifndef TOOLS_FIRMWARE_FOLDED_H
#define TOOLS_FIRMWARE_FOLDED_H

#include "firmware/functions.h"

/* Gives each function that others were folded into the names of them all. */
void folded_rename(struct function *functions, size_t count, struct Dwarf *dwarf);

#endif
