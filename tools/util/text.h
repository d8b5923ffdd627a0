/* SPDX-License-Identifier: GPL-2.0 */
/* Making and reading text. The caller frees each string that it gets. */
#ifndef TOOLS_UTIL_TEXT_H
#define TOOLS_UTIL_TEXT_H

#include "util/error.h"

__printf(1, 2) char *text_of(const char *format, ...);
/* Return: @text with controls and bad UTF-8 as \xNN, so that it cannot steer a terminal. */
char *printable(const char *text);
/* Return: the number, decimal or 0x hexadecimal, or an error that says what it is @for_what. */
int parse_number(const char *for_what, const char *text);

#endif
