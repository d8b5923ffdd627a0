/* SPDX-License-Identifier: GPL-2.0 */
/* The table of functions that a Go program needs for its own stacks, and that strip leaves. */
#ifndef TOOLS_REGION_GO_TABLE_H
#define TOOLS_REGION_GO_TABLE_H

#include "firmware/symbols.h"

/* Return: how many there are in *@symbols, which the caller frees. It takes Go 1.18 or later. */
size_t go_table_read(struct symbol **symbols, const struct elf_file *file);

#endif
