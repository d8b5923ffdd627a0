/* SPDX-License-Identifier: GPL-2.0 */
/* The lines that -x asks for. */
#ifndef TOOLS_UTIL_OUTPUT_H
#define TOOLS_UTIL_OUTPUT_H

#include <stdio.h>

struct fields {
	const char *separator;
	/* The first field, with -I. Otherwise NULL. */
	const char *time;
};

/* Writes "[time,]value,unit,name". A value that is not finite is left empty. */
void output_fields(FILE *to, const struct fields *fields, double value, int decimals,
		   const char *unit, const char *name);
/* Return: @text, in which nothing can pass for a @separator or a quote. The caller frees it. */
char *output_escape(const char *text, const char *separator);

#endif
