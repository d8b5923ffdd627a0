/* SPDX-License-Identifier: GPL-2.0 */
/* An image's symbols, as its linker left them. */
#ifndef TOOLS_FIRMWARE_SYMBOLS_H
#define TOOLS_FIRMWARE_SYMBOLS_H

#include <elfutils/libdw.h>
#include <linux/types.h>

#include "firmware/elf-file.h"

/* A Thumb function's address has lost its lowest bit. */
struct symbol {
	const char *name;
	/* The source file of a local symbol, or NULL. */
	const char *file;
	__u64 address, size;
	__u16 section;
	__u8 type, binding;
	bool is_thumb;
	/* A function that only chooses another at load time. Its @type is STT_FUNC. */
	bool is_ifunc;
};

/* Arm's mapping symbols, such as $x and $d, mark where instructions and data begin. */
enum mark { NO_MARK, CODE_MARK, DATA_MARK };

enum mark symbol_mark(const struct symbol *symbol);
/* Return: the raw name of a function that DWARF describes, or NULL. */
const char *symbol_name_in_dwarf(Dwarf_Die *function);
/* Return: how many there are in *@symbols, which the caller frees. @dwarf may be NULL. */
size_t symbols_read(struct symbol **symbols, const struct elf_file *file, Dwarf *dwarf);

#endif
