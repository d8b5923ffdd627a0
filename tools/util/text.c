// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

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

char *printable(const char *text)
{
	char *safe = checked(calloc(strlen(text) + 1, sizeof("\\x00"))), *end = safe;

	for (; *text; text++) {
		if (iscntrl((unsigned char)*text))
			end += sprintf(end, "\\x%02x", *text);
		else
			*end++ = *text;
	}
	return safe;
}

int parse_number(const char *for_what, const char *text)
{
	char *end;
	long value = strtol(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	bool has_digits = end != text;

	while (isspace((unsigned char)*end))
		end++;
	if (!has_digits || *end || value < 0 || value > INT_MAX)
		return fail_usage("%s takes a whole number, not '%s'", for_what, text);
	return value;
}
