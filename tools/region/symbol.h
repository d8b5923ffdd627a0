/* SPDX-License-Identifier: GPL-2.0 */
/* From the name in a trigger to symbols of a Linux program or library. */
#ifndef TOOLS_REGION_SYMBOL_H
#define TOOLS_REGION_SYMBOL_H

#include "region/program.h"

/* What the compiler made of one function of the source. */
struct function_symbols {
	/* The function itself if it is there, and then its clones. The caller frees this. */
	struct symbol *at;
	size_t count;
	/* Whether a piece such as f.part.0 was split off, so that the rest could be inlined. */
	bool is_split;
	/* Whether the user named one clone or piece, and so not the whole function. */
	bool is_one_clone;
};

/* @name is raw, or as perf report or nm shows it. Fails unless it stands for one address. */
int symbol_find(struct symbol *symbol, const struct program *program, const char *name);
/* Return: 0, or an error. If no symbol has that name, it is 1, with the error's message set. */
int symbol_find_function(struct function_symbols *function, const struct program *program,
			 const char *name);
/* The function there need have no symbol. */
void symbol_function_at(struct function_symbols *function, const struct program *program,
			__u64 address);

#endif
