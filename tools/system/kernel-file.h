/* SPDX-License-Identifier: GPL-2.0 */
/* vmlinux or a module's .ko, for the lines of the code that kallsyms names. */
#ifndef TOOLS_SYSTEM_KERNEL_FILE_H
#define TOOLS_SYSTEM_KERNEL_FILE_H

#include <elfutils/libdwfl.h>

#include "data/make.h"

struct kernel_file {
	/* For the caller's list. */
	struct kernel_file *next;
	bool is_module;
	/* NULL if it has no debug information. */
	Dwarf *dwarf;
	/* kernel_file_match() sets these: the name, as in struct linux_place, and _stext. */
	char *program;
	__u64 running_text;

	/* private: */
	const char *path;
	Dwfl *session;
	Dwfl_Module *module;
	Dwarf_Addr bias, text;
};

/* Return: NULL if the file is neither a kernel nor a module. */
struct kernel_file *kernel_file_open(const char *path);
/* Fails unless Linux is running that very build, and the file has its lines. */
int kernel_file_match(struct kernel_file *file);
/*
 * @address is one at run time, in the @function that begins at @start.
 * Return: whether *@in_dwarf is now its address in the file's debug information.
 */
bool kernel_file_locate(__u64 *in_dwarf, const struct kernel_file *file, const char *function,
			__u64 start, __u64 address);
void kernel_file_close(struct kernel_file *file);

#endif
