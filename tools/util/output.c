// SPDX-License-Identifier: GPL-2.0
#include <math.h>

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
