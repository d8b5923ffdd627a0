/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sequence of DWARF's line table starts in file 1. For DWARF 5, binutils 2.40 takes it to
 * start in file 0, which is "<artificial>" after LTO, and otherwise hides a header's code.
 * The repair adds tables whose sequences state their file, and points the units to those.
 */
#ifndef TOOLS_FIRMWARE_LINE_REPAIR_H
#define TOOLS_FIRMWARE_LINE_REPAIR_H

#include <elfutils/libdw.h>

#include "firmware/elf-file.h"

/* New contents for .debug_info and .debug_line. The caller frees each @d_buf. */
struct line_repair {
	Elf_Data info, lines;
};

/* Return: zeros if there is nothing to repair. @dwarf may be NULL. */
struct line_repair line_repair(const struct elf_file *file, Dwarf *dwarf);

#endif
