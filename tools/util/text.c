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

/* Return: the length of the UTF-8 character at @text, or 0 if it is malformed or a control. */
static size_t character_length(const unsigned char *text)
{
	static const unsigned int least[] = { [2] = 0xa0, 0x800, 0x10000 };
	size_t length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
	unsigned int code = *text & 0xff >> length;

	if (*text < 0xc0)
		return isprint(*text) && isascii(*text);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

char *printable(const char *text)
{
	char *safe = checked(calloc(strlen(text) + 1, sizeof("\\x00"))), *end = safe;

	while (*text) {
		size_t length = character_length((const unsigned char *)text);

		if (length)
			end = mempcpy(end, text, length);
		else
			end += sprintf(end, "\\x%02x", (unsigned char)*text);
		text += length ?: 1;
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
