// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/files.h"

char *read_line(const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	char line[4096];
	bool got_line;
	FILE *file;
	int error;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);

	file = fopen(path, "re");
	if (!file)
		return NULL;
	errno = ENODATA;
	got_line = fgets(line, sizeof(line), file);
	error = errno;
	fclose(file);
	errno = error;
	return got_line ? checked(strndup(line, strcspn(line, "\n"))) : NULL;
}

bool file_says(const char *folder, const char *name, const char *text)
{
	__autofree char *line = read_line("%s/%s", folder, name);

	return line && !strcmp(line, text);
}

bool path_exists(const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return !access(path, F_OK);
}

glob_t find_paths(const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	glob_t found;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return glob(path, GLOB_BRACE, NULL, &found) ? (glob_t) {} : found;
}
