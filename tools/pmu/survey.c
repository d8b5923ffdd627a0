// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "pmu/survey.h"

void survey_add(struct survey *survey, bool usable, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(survey->to, format, args);
	va_end(args);
	fputc('\n', survey->to);
	survey->pmus++;
	survey->all_usable &= usable;
}

void survey_remark(struct survey *survey, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(survey->to, format, args);
	va_end(args);
	fputc('\n', survey->to);
}
