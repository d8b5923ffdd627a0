// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/duration.h"
#include "util/text.h"

#define NS_PER_MINUTE	(60 * NS_PER_SECOND)
#define NS_PER_HOUR	(60 * NS_PER_MINUTE)
#define NS_PER_DAY	(24 * NS_PER_HOUR)
/* This leaves room to add a few times in 63 bits. */
#define MAX_DAYS	10000

/* From small to large. The first spelling is the one to print. */
static const struct unit {
	__s64 ns;
	const char *spellings[5];
} units[] = {
	{ 1, { "ns", "nsec" } },
	/* Keyboards give either the micro sign or the Greek letter. */
	{ NS_PER_US, { "us", "usec", "\u00b5s", "\u03bcs" } },
	{ NS_PER_MS, { "ms", "msec" } },
	{ NS_PER_SECOND, { "s", "sec" } },
	{ NS_PER_MINUTE, { "min", "m" } },
	{ NS_PER_HOUR, { "h" } },
	{ NS_PER_DAY, { "d" } },
};

static const char *skip_spaces(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

static const struct unit *find_unit(const char *text)
{
	for (const struct unit *unit = units; unit < units + ARRAY_SIZE(units); unit++)
		for (const char * const *name = unit->spellings; *name; name++)
			if (!strncasecmp(text, *name, strlen(*name)) &&
			    !*skip_spaces(text + strlen(*name)))
				return unit;
	return NULL;
}

int duration_parse(__u64 *ns, const char *for_what, const char *text)
{
	long double value;
	__autofree char *safe = printable(text);
	const struct unit *unit;
	char *end;

	value = strtold(text, &end);
	unit = find_unit(skip_spaces(end));
	if (end == text || !unit)
		return fail_usage("%s takes a time with its unit, such as 200us, not '%s'; %s",
				  for_what, safe, "the units are ns, us, ms, s, min, h and d");
	value = roundl(value * unit->ns);
	if (!(value >= 1 && value <= MAX_DAYS * NS_PER_DAY))
		return fail_usage("%s takes a time from 1ns to %dd, not '%s'", for_what, MAX_DAYS,
				  safe);
	*ns = value;
	return 0;
}

char *duration_text(__u64 ns)
{
	const struct unit *unit = units + ARRAY_SIZE(units) - 1;

	while (unit > units && ns < (__u64)unit->ns)
		unit--;
	return text_of("%g %s", (double)ns / unit->ns, unit->spellings[0]);
}
