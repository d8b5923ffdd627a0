/* SPDX-License-Identifier: GPL-2.0 */
/* Lengths of time as users write them, such as 200us or 1.5s. */
#ifndef TOOLS_UTIL_DURATION_H
#define TOOLS_UTIL_DURATION_H

#include <linux/types.h>

/* The time needs a unit, and must be above 0. An error says what it was @for_what. */
int duration_parse(__u64 *ns, const char *for_what, const char *text);
/* Return: the time in the unit that suits it, such as "1.5 ms". The caller frees it. */
char *duration_text(__u64 ns);

#endif
