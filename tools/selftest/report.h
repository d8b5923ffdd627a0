/* SPDX-License-Identifier: GPL-2.0 */
/* What extpmu selftest has found out about the system, or about one core. */
#ifndef TOOLS_SELFTEST_REPORT_H
#define TOOLS_SELFTEST_REPORT_H

#include <stddef.h>

#include "util/error.h"

enum result { RESULT_FACT, RESULT_PASSED, RESULT_FAILED, RESULT_SKIPPED, RESULTS };

struct report_line {
	/* For JSON, and for people. */
	const char *key, *label;
	enum result result;
	/* The finding in words, or the reason for a skip. */
	char *text;
	/* The figure in that text, or NAN. */
	double value;
};

struct report {
	struct report_line *lines;
	size_t count;
};

/* What one line of a report is about. */
struct topic {
	const char *key, *label;
};

/* Return: the new line, which has no value yet. */
__printf(4, 5) struct report_line *report_add(struct report *report, const struct topic *topic,
					      enum result result, const char *format, ...);

#endif
