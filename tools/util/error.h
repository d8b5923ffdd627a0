/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that fails leaves a message here and returns a negative number, which
 * is minus the exit status that suits the failure. Only the commands print.
 */
#ifndef TOOLS_UTIL_ERROR_H
#define TOOLS_UTIL_ERROR_H

#include <errno.h>

#define EXIT_USAGE 2

#define __printf(format_index, first) __attribute__((format(printf, format_index, first)))

/* The format may have %m, and the arguments may include error_message(). */
__printf(1, 2) void error_set(const char *format, ...);
/* Return: the message of the latest failure. */
const char *error_message(void);

#define fail_with(status, ...)	(error_set(__VA_ARGS__), -(status))
#define fail(...)		fail_with(1, __VA_ARGS__)
#define fail_usage(...)		fail_with(EXIT_USAGE, __VA_ARGS__)

#endif
