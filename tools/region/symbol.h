/* SPDX-License-Identifier: GPL-2.0 */
/* From the name in a trigger to a symbol of a Linux program or library. */
#ifndef TOOLS_REGION_SYMBOL_H
#define TOOLS_REGION_SYMBOL_H

#include <gelf.h>

/* @name is raw, or as perf report shows it. Fails unless it stands for one address. */
int symbol_find(struct Elf *elf, const char *path, const char *name, Elf64_Sym *symbol);

#endif
