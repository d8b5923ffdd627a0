/* SPDX-License-Identifier: GPL-2.0 */
/* A linked program or its debug file, as it was when opened, whatever happens to it later. */
#ifndef TOOLS_FIRMWARE_ELF_FILE_H
#define TOOLS_FIRMWARE_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>

struct elf_file {
	char *path;
	Elf *elf;
	GElf_Ehdr header;
	const char *bytes;
	size_t size;
};

struct elf_section {
	Elf_Scn *handle;
	GElf_Shdr header;
	const char *name;
};

/* Every section then has a name, and lies within the file. Close the file even after a failure. */
int elf_file_open(struct elf_file *file, const char *path);
/* The same for a Linux program or library, which need not be for Arm. */
int elf_file_open_linux(struct elf_file *file, const char *path);
/* Opens the separate debug file, if @file needs one and it is there. Zero @debug first. */
int elf_file_open_debug(struct elf_file *debug, const struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* Steps from a zeroed @section to the first one. Return: false after the last. */
bool elf_file_next(const struct elf_file *file, struct elf_section *section);
/* Return: the first section of that name, with no handle if there is none. */
struct elf_section elf_file_section(const struct elf_file *file, const char *name);
bool elf_file_has_symbols(const struct elf_file *file);
bool elf_file_has_lines(const struct elf_file *file);

/*
 * Return: the bytes of .debug_@name, once libdw has unpacked them, to be changed in place.
 * They are empty if there is no such section, or if the file is big-endian.
 */
Elf_Data elf_file_dwarf(const struct elf_file *file, const char *name);

#endif
