/* SPDX-License-Identifier: GPL-2.0 */
/* Where the running kernel and its modules are, under the names that perf gives them. */
#ifndef TOOLS_SYSTEM_KERNEL_H
#define TOOLS_SYSTEM_KERNEL_H

#include <stdio.h>

#include "data/make.h"

/* The kernel's path is this and the name of a symbol, whose address is the mapping's offset. */
#define KERNEL_PATH	"[kernel.kallsyms]"
/* What users see in its place. */
#define KERNEL_PROGRAM	"[kernel]"
#define RUNNING_SYMBOLS	"/proc/kallsyms"

/* One line of kallsyms. */
struct kernel_symbol {
	__u64 address;
	bool is_code;
	/* They last until the next line is read. @module is such as "[fuse]", or NULL. */
	const char *name, *module;

	/* private: */
	char line[1024];
};

bool kernel_next_symbol(FILE *kallsyms, struct kernel_symbol *symbol);

/* The caller frees each path. The address is 0 if this user may not see it. */
void kernel_find_text(struct mapping *text);
/* Return: how many there are in *@modules, by address. They have no build IDs. */
size_t kernel_find_modules(struct mapping **modules);
struct build_id kernel_build_id(void);
/* Return: the loaded module with that ID, such as "[fuse]", for the caller to free; or NULL. */
char *kernel_module_built_as(const struct build_id *id);

#endif
