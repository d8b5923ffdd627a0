/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf ends a source file's name at its first colon, so all the lines of firmware that was
 * built on Windows would be "C:0".
 */
#ifndef TOOLS_FIRMWARE_WINDOWS_PATHS_H
#define TOOLS_FIRMWARE_WINDOWS_PATHS_H

#include <elfutils/libdw.h>

#include "firmware/elf-file.h"

/* Changes @file's DWARF in memory, so that C:\fw\main.c becomes /C/fw/main.c. */
void windows_paths_convert(struct Dwarf *dwarf, const struct elf_file *file);

#endif
