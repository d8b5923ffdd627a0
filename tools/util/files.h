/* SPDX-License-Identifier: GPL-2.0 */
/* Small files, as in sysfs. Each path is given as a format. */
#ifndef TOOLS_UTIL_FILES_H
#define TOOLS_UTIL_FILES_H

#include <glob.h>
#include <stdbool.h>

#include "util/error.h"

/* Return: the first line, which the caller frees, or NULL with errno set. */
__printf(1, 2) char *read_line(const char *format, ...);
bool file_says(const char *folder, const char *name, const char *text);
__printf(1, 2) bool path_exists(const char *format, ...);
/* Return: the paths that match, perhaps none, for globfree(). The pattern may have braces. */
__printf(1, 2) glob_t find_paths(const char *format, ...);

#endif
