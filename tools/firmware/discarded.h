/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A linker that throws code away, as with --gc-sections, keeps its DWARF and puts that at
 * address 0. In firmware that is linked there, it lends its lines to the real code.
 */
#ifndef TOOLS_FIRMWARE_DISCARDED_H
#define TOOLS_FIRMWARE_DISCARDED_H

#include "firmware/code.h"

/* Changes @file's DWARF in memory, so that it covers only real code. @lowest is the first. */
void discarded_erase(struct Dwarf *dwarf, const struct elf_file *file,
		     const struct code *lowest);

#endif
