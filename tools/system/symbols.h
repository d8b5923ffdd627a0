/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of one program, library, module or kernel. */
#ifndef TOOLS_SYSTEM_SYMBOLS_H
#define TOOLS_SYSTEM_SYMBOLS_H

#include <stdio.h>

#include "data/make.h"

struct linux_symbol {
	__u64 start, end;
	char *name;
	/* Of two at one address, the one with more is kept. */
	int merit;
	/* For the caller's own use. It starts as NULL. */
	void *function;
};

struct symbol_table {
	/* private: */
	struct linux_symbol *symbols;
	size_t count;
	struct segment {
		__u64 offset, size, linked_at;
	} *segments;
	size_t segment_count;
};

/*
 * The table is empty if the very build of that mapping cannot be found. kallsyms is slow to read,
 * so the kernel's table leaves it open in *@rest_of_kallsyms, and a module's goes on from there.
 */
void symbol_table_load(struct symbol_table *table, const struct mapping *mapping,
		       const struct mapping *kernel, FILE **rest_of_kallsyms);
/* Return: the link address of what @mapping has at @address. */
__u64 symbol_table_link_address(const struct symbol_table *table, const struct mapping *mapping,
				__u64 address);
/* Return: NULL if no function has that link address. */
struct linux_symbol *symbol_table_find(const struct symbol_table *table, __u64 linked_at);
void symbol_table_free(struct symbol_table *table, void (*free_function)(void *function));

#endif
