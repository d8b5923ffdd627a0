/* SPDX-License-Identifier: GPL-2.0 */
/* A Linux program or library: its symbols, its code, and where its functions lie. */
#ifndef TOOLS_REGION_PROGRAM_H
#define TOOLS_REGION_PROGRAM_H

#include "firmware/symbols.h"
#include "region/instruction.h"

/* The code of one function, or of one part of it. */
struct extent {
	__u64 start, end;
	/* If not, the file says nothing of this code, and it ends somewhere before @end. */
	bool is_exact;
};

/* Its addresses are those that the linker gave. */
struct program {
	const char *path;
	/* @debug is zeroed unless a separate debug file was found. */
	struct elf_file file, debug;
	/* From either file. NULL if it was built without -g. */
	Dwarf *dwarf;
	/* All but the dynamic ones. A stripped file has none, unless Go made it. */
	struct symbol *symbols;
	size_t symbol_count;
	bool is_go;

	/* private: by start */
	struct extent *extents;
	size_t extent_count;
};

/* Close it even after a failure. */
int program_open(struct program *program, const char *path);
void program_close(struct program *program);
/* Return: whether @address is in the file's code, and then sets *@offset to where. */
bool program_code_offset(const struct program *program, __u64 address, __u64 *offset);
bool program_decode(const struct program *program, __u64 address, struct instruction *to);
bool program_starts_extent(const struct program *program, __u64 address);
/* Return: the extent that has @address, or else the whole gap in the code where it lies. */
struct extent program_extent_at(const struct program *program, __u64 address);

#endif
