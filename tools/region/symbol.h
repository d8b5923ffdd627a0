/* SPDX-License-Identifier: GPL-2.0 */
/* From the name in a trigger to a symbol of a Linux program or library. */
#ifndef TOOLS_REGION_SYMBOL_H
#define TOOLS_REGION_SYMBOL_H

#include <gelf.h>

struct program_symbol {
	GElf_Addr address;
	GElf_Xword size;
	/* STT_FUNC and the like. */
	int type;
};

/* @name is raw, or as perf report shows it. Fails unless it stands for one address. */
int symbol_find(struct program_symbol *symbol, struct Elf *elf, const char *path,
		const char *name);

#endif
