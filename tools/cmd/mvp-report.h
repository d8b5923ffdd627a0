/* SPDX-License-Identifier: GPL-2.0 */
/* The report of extpmu stat --mvp, wherever its figures come from. */
#ifndef TOOLS_CMD_MVP_REPORT_H
#define TOOLS_CMD_MVP_REPORT_H

#include "analysis/mvp-estimate.h"
#include "util/output.h"

struct mvp_report {
	const char *name;
	/* 0 if it is not known. */
	double clock_hz;
	struct mvp_figures figures;
	/* A bit for each event that was not asked for, and so gets no line. */
	unsigned int left_out;
	/* Whether to mark all events but mvp_run as estimates. */
	bool marks_estimates;

	/* private: */
	const char *reason;
};

void mvp_report_print(const struct mvp_report *report, const struct fields *fields);
/* Says why figures are missing, unless @reason is NULL or the same as last time. */
void mvp_report_explain(struct mvp_report *report, const char *reason);

#endif
