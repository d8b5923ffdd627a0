/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the very build of a program or of the kernel that a mapping stands for. */
#ifndef TOOLS_SYSTEM_PROGRAM_FILE_H
#define TOOLS_SYSTEM_PROGRAM_FILE_H

#include "data/make.h"

#define VDSO_PATH "[vdso]"

/* Its size is 0 if the file has none, or is no ELF file. */
struct build_id program_file_build_id(int fd);
bool build_ids_equal(const struct build_id *a, const struct build_id *b);
/* Return: a file with the code that this kernel maps into every process, or -1. */
int program_file_open_vdso(void);
/* Looks at the mapping's path, and in perf's cache. Return: the ELF file, or -1. */
int program_file_open(const struct mapping *mapping);

/* Return: where perf's cache has that build's @file, such as "elf". The caller frees it. */
char *program_file_in_cache(const struct build_id *id, const char *file);
/* Puts the running kernel's symbols in perf's cache, as perf record does, unless it has them. */
int program_file_cache_kernel(const struct build_id *id);

#endif
