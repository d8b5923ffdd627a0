/* SPDX-License-Identifier: GPL-2.0 */
/* Files, and above all the small ones of sysfs. */
#ifndef TOOLS_UTIL_FILES_H
#define TOOLS_UTIL_FILES_H

#include <glob.h>
#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

#include "util/error.h"

/* Return: the first line, which the caller frees, or NULL with errno set. */
__printf(1, 2) char *read_line(const char *format, ...);
bool file_says(const char *folder, const char *name, const char *text);
__printf(1, 2) bool path_exists(const char *format, ...);
/* Return: the paths that match, perhaps none, for globfree(). The pattern may have braces. */
__printf(1, 2) glob_t find_paths(const char *format, ...);

/* Return: the file that execvp() would run for @name, or else @name. The caller frees it. */
char *find_program(const char *name);

/* Return: whether all @size bytes could be read. */
bool read_at(int fd, __u64 offset, void *to, size_t size);
/* Return: a file with no name that takes up @size bytes in @folder until it is closed, or -1. */
int reserve_room(const char *folder, size_t size);
/* Return: another process that has the file open for writing, or 0 if we can see none. */
pid_t other_writer(const char *path);

#endif
