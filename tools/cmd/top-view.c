// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "cmd/places.h"
#include "cmd/top-view.h"
#include "util/alloc.h"
#include "util/clock.h"

/* Each table has an empty line and a heading. */
#define TABLE_TOP_ROWS 2

static void print_state(FILE *to, const struct top_view *view)
{
	const struct report *report = &view->report;
	enum cpu_activity activity = report->activity;

	/* Whether it slept at the very end of the second is of no interest. */
	if (activity <= CPU_ASLEEP)
		activity = report->gauges.awake_percent == 0 ? CPU_ASLEEP : CPU_RUNNING;
	fprintf(to, "Core %d: %s", view->core, cpu_activity_name(activity));
	if (view->restarted_ns && activity <= CPU_HALTED)
		fprintf(to, ", restarted %lld s ago",
			(monotonic_ns() - view->restarted_ns) / NS_PER_SECOND);
	if (report->stuck.kind == CORE_IDLE) {
		fputs(", idle", to);
	} else if (report->stuck.kind == CORE_STUCK) {
		__autofree char *loop = describe_loop(&report->stuck);

		fprintf(to, ", stuck in %s", loop);
	}
	fputc('\n', to);
}

static void print_figure(FILE *to, const char *label, double value, int decimals, const char *unit)
{
	if (isnan(value))
		fprintf(to, "%s n/a", label);
	else
		fprintf(to, "%s %.*f%s", label, decimals, value, unit);
}

static void print_figures(FILE *to, const struct top_view *view)
{
	const struct report *report = &view->report;

	print_figure(to, "Load", report->load_percent, 1, "%");
	print_figure(to, "   IPC", report->gauges.ipc, 2, "");
	print_figure(to, "   Interrupts", report->gauges.interrupts_per_second, 0, "/s");
	fprintf(to, "\nSamples %llu   Lost %llu", report->samples, report->lost);
	if (view->lost > report->lost)
		fprintf(to, " (%llu in all)", view->lost);
	fputc('\n', to);
}

static size_t table_rows(size_t entries)
{
	return entries ? TABLE_TOP_ROWS + entries : 0;
}

static void print_watched(FILE *to, const struct report *report)
{
	static const char format[] = "%14s %14s %14s  %s\n";

	if (report->watched_count) {
		fputc('\n', to);
		fprintf(to, format, "Last", "Least", "Greatest", "Variable");
	}
	for (size_t i = 0; i < report->watched_count; i++) {
		const struct watched *watched = &report->watched[i];

		fprintf(to, format, watched->last ?: "n/a", watched->least ?: "n/a",
			watched->greatest ?: "n/a", watched->name);
	}
}

/* Return: how many of the @rows are left. */
static size_t print_shares(FILE *to, const struct report *report, const struct shares *shares,
			   const char *heading, size_t rows)
{
	size_t count = rows > TABLE_TOP_ROWS ? MIN(shares->count, rows - TABLE_TOP_ROWS) : 0;

	if (count)
		fprintf(to, "\n%7s  %s\n", "Share", heading);
	for (size_t i = 0; i < count; i++)
		fprintf(to, "%6.1f%%  %s\n", report_percent(report, shares->at[i].samples),
			shares->at[i].name);
	return rows - table_rows(count);
}

char *top_view_text(const struct top_view *view, size_t rows)
{
	const struct report *report = &view->report;
	size_t size, for_functions;
	char *text;
	FILE *to = checked(open_memstream(&text, &size));

	print_state(to, view);
	print_figures(to, view);
	for (size_t i = 0; i < report->note_count; i++)
		fprintf(to, "%s\n", report->notes[i]);
	print_watched(to, report);

	rows -= MIN(rows, 3 + report->note_count + table_rows(report->watched_count));
	for_functions = MIN(table_rows(report->functions.count), (rows + 1) / 2);
	rows = print_shares(to, report, &report->tasks, "Task", rows - for_functions);
	print_shares(to, report, &report->functions, "Function", rows + for_functions);
	fclose(to);
	return checked(text);
}
