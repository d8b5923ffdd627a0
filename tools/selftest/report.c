// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "selftest/report.h"
#include "util/alloc.h"

struct report_line *report_add(struct report *report, const struct topic *topic,
			       enum result result, const char *format, ...)
{
	struct report_line line = { topic->key, topic->label, result, .value = NAN };
	va_list args;

	va_start(args, format);
	if (vasprintf(&line.text, format, args) < 0)
		checked(NULL);
	va_end(args);

	report->lines = grow_array(report->lines, report->count, sizeof(line));
	report->lines[report->count] = line;
	return &report->lines[report->count++];
}
