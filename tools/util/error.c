// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/error.h"

/* Room for two paths and a sentence. */
static char message[3 * PATH_MAX];

void error_set(const char *format, ...)
{
	char text[sizeof(message)];
	int error = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	memcpy(message, text, strlen(text) + 1);
	errno = error;
}

const char *error_message(void)
{
	return message;
}
