/* SPDX-License-Identifier: GPL-2.0 */
/* Where an image has code. */
#ifndef TOOLS_FIRMWARE_CODE_H
#define TOOLS_FIRMWARE_CODE_H

#include "firmware/symbols.h"

/* A section that holds code, whatever its name and flags say. */
struct code {
	const char *name;
	__u64 start, end;
	/* Where the loader puts it, if start-up code then copies it. Otherwise @start. */
	__u64 load_address;
	/* NULL if the file leaves them out. */
	const char *bytes;
	/* Its index and flags in the file that has the symbols. */
	size_t section;
	__u64 flags;

	/* Its marks, and its other symbols, by address. */
	const struct symbol **marks, **symbols;
	size_t mark_count, symbol_count;
};

/*
 * The @symbols are those of @symbol_file, which is @program or its debug file.
 * Return: how many sections there are in *@code, by address.
 */
size_t code_find(struct code **code, const struct elf_file *program,
		 const struct elf_file *symbol_file, const struct symbol *symbols, size_t count);
void code_free(struct code *code, size_t count);
/* Return: how many of its marks, or of its other symbols, are at or before @address. */
size_t code_marks_up_to(const struct code *code, __u64 address);
size_t code_symbols_up_to(const struct code *code, __u64 address);

#endif
