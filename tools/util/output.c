// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "util/alloc.h"
#include "util/output.h"

void output_fields(FILE *to, const struct fields *fields, double value, int decimals,
		   const char *unit, const char *name)
{
	if (fields->time)
		fprintf(to, "%s%s", fields->time, fields->separator);
	if (isfinite(value))
		fprintf(to, "%.*f", decimals, value);
	fprintf(to, "%s%s%s%s\n", fields->separator, unit, fields->separator, name);
}

char *output_escape(const char *text, const char *separator)
{
	size_t size;
	char *field;
	FILE *to = checked(open_memstream(&field, &size));

	for (; *text; text++)
		fprintf(to, *text == '"' || strchr(separator, *text) ? "\\x%02x" : "%c",
			(unsigned char)*text);
	fclose(to);
	return checked(field);
}
