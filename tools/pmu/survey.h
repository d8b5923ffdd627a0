/* SPDX-License-Identifier: GPL-2.0 */
/* What extpmu status has found so far. */
#ifndef TOOLS_PMU_SURVEY_H
#define TOOLS_PMU_SURVEY_H

#include <stdbool.h>
#include <stdio.h>

#include "util/error.h"

struct survey {
	/* Where to describe it. */
	FILE *to;
	size_t pmus;
	bool all_usable;
};

/* Notes a PMU, or a device that should have one, and writes the text as a line. */
__printf(3, 4) void survey_add(struct survey *survey, bool usable, const char *format, ...);
/* Writes a line that is no verdict on a PMU. */
__printf(2, 3) void survey_remark(struct survey *survey, const char *format, ...);

#endif
