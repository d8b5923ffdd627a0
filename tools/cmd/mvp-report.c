// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <math.h>
#include <string.h>

#include "cmd/mvp-report.h"
#include "util/alloc.h"
#include "util/text.h"

static bool is_shown(const struct mvp_report *report, size_t event)
{
	return !(report->left_out >> event & 1);
}

static bool is_marked(const struct mvp_report *report, size_t event)
{
	return report->marks_estimates && event != MVP_RUN;
}

/* A line cannot say that it covers more than its own interval, so it then has no value. */
static void print_line(const struct fields *fields, const struct mvp_report *report, double value,
		       int decimals, const char *unit, const char *key)
{
	__autofree char *name = text_of("%s/%s", report->name, key);

	output_fields(stdout, fields, report->figures.held_back ? NAN : value, decimals, unit,
		      name);
}

static void print_row(const struct mvp_report *report, size_t event)
{
	const double *cycles = report->figures.cycles;
	const char *label = mvp_events[event].label;
	__autofree char *count = text_of("%s%.0f", is_marked(report, event) ? "~" : "",
					 cycles[event]);
	__autofree char *share = text_of("%.1f%%", 100 * cycles[event] / cycles[MVP_RUN]);

	/* Without the whole breakdown, a label cannot lead to the lines below it. */
	printf("%14s %7s  %-20s %.*s\n", isfinite(cycles[event]) ? count : "n/a",
	       isfinite(cycles[event] / cycles[MVP_RUN]) ? share : "", mvp_events[event].name,
	       (int)strcspn(label, report->left_out ? "," : ""), label);
}

static void print_table(const struct mvp_report *report, double utilisation)
{
	if (isfinite(utilisation))
		printf(" %.1f%% utilisation of %g MHz", utilisation, report->clock_hz / 1e6);
	puts(report->marks_estimates ? " (~ marks an estimate)" : "");
	for (size_t i = 0; i < MVP_EVENTS; i++)
		if (is_shown(report, i))
			print_row(report, i);
}

void mvp_report_print(const struct mvp_report *report, const struct fields *fields)
{
	const struct mvp_figures *figures = &report->figures;
	double utilisation = report->clock_hz ? mvp_utilisation(figures, report->clock_hz) : NAN;

	/* An interval includes the whole of a short program that began just before it. */
	if (fields->time && utilisation > 100)
		utilisation = 100;

	if (fields->separator) {
		print_line(fields, report, utilisation, 1, "%", "utilisation");
		for (size_t i = 0; i < MVP_EVENTS; i++)
			if (is_shown(report, i))
				print_line(fields, report, figures->cycles[i], 0,
					   is_marked(report, i) ? "estimated_cycles" : "cycles",
					   mvp_events[i].name);
		return;
	}

	if (!fields->time)
		printf("\n%s over %.3f s:", report->name, figures->seconds);
	else if (figures->held_back)
		printf("\n%s at %s s, over the last %.3f s:", report->name, fields->time,
		       figures->seconds);
	else
		printf("\n%s at %s s:", report->name, fields->time);

	if (isnan(figures->cycles[MVP_RUN]) && is_shown(report, MVP_RUN))
		puts(" not counted");
	else if (!figures->cycles[MVP_RUN])
		puts(" idle");
	else
		print_table(report, utilisation);
}

void mvp_report_explain(struct mvp_report *report, const char *reason)
{
	fflush(stdout);
	if (reason && reason != report->reason)
		warnx("%s: figures are missing: %s", report->name, reason);
	report->reason = reason;
}
