// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "extpmu.h"

void *checked(void *allocation)
{
	if (!allocation)
		errx(1, "out of memory");
	return allocation;
}

char *text_of(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return checked(text);
}

unsigned int parse_number(const char *option, const char *text)
{
	char *end;
	long value = strtol(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	bool has_digits = end != text;

	while (isspace((unsigned char)*end))
		end++;
	if (!has_digits || *end || value < 0 || value > INT_MAX)
		errx(EXIT_USAGE, "%s takes a whole number, not '%s'", option, text);
	return value;
}

char *read_line(const char *path)
{
	FILE *file = fopen(path, "re");
	char line[4096];
	bool got_line;
	int error;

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
	char *path = text_of("%s/%s", folder, name), *line = read_line(path);
	bool says = line && !strcmp(line, text);

	free(line);
	free(path);
	return says;
}
