// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/histogram.h"
#include "cmd/messages.h"
#include "cmd/region-report.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/output.h"
#include "util/text.h"

#define BAR		"########################################"
#define NOT_COUNTED	"<not counted>"

/* Those up to TOTAL are the columns of -x. */
enum figure { PASSES, NEW, MIN, MAX, TOTAL, MEDIAN, P90, P99, CUT_SHORT, FIGURES };

static const char * const figure_names[FIGURES] = {
	"passes", "new", "min", "max", "total", "median", "p90", "p99", "cut_short",
};

/* One source in one region. */
struct result {
	const struct region_request *request;
	const struct source *source;
	const struct extpmu_region_summary *summary;
	/* The event, after the function if there are several. */
	char *label;
	__u64 figures[FIGURES];
	/* Why figures are missing, or NULL. */
	char *withheld;
};

/* A pass that has no count may be the least or the greatest, so the others prove nothing. */
static char *why_withheld(const struct extpmu_region_summary *summary)
{
	if (summary->missed)
		return text_of("a trigger may have been missed %llu times", summary->missed);
	if (summary->dropped)
		return text_of("%llu passes were dropped: counting paused, or they changed thread",
			       summary->dropped);
	return NULL;
}

static void work_out(struct result *result, bool several)
{
	const struct extpmu_region_summary *summary = result->summary;
	__u64 ended = summary->passes + summary->dropped;
	char *label = text_of("%s%s%s", several ? result->request->name : "", several ? ":" : "",
			      result->source->name);

	result->label = printable(label);
	free(label);
	result->withheld = why_withheld(summary);
	result->figures[PASSES] = ended;
	result->figures[NEW] = summary->latest;
	result->figures[MIN] = summary->min;
	result->figures[MAX] = summary->max;
	result->figures[TOTAL] = summary->total;
	result->figures[MEDIAN] = histogram_percentile(summary, 50);
	result->figures[P90] = histogram_percentile(summary, 90);
	result->figures[P99] = histogram_percentile(summary, 99);
	result->figures[CUT_SHORT] = summary->starts > ended ? summary->starts - ended : 0;
}

static bool has_figure(const struct result *result, enum figure figure)
{
	if (figure == PASSES || figure == CUT_SHORT)
		return !result->summary->missed;
	return !result->withheld;
}

/* Return: text that is valid until the next call. */
static const char *figure_text(const struct result *result, enum figure figure)
{
	static char text[24];

	snprintf(text, sizeof(text), "%llu", result->figures[figure]);
	return has_figure(result, figure) ? text : NOT_COUNTED;
}

static void print_fields(const struct result *result, const struct region_options *options)
{
	if (options->region_count > 1) {
		/* A C++ name can hold the separator. */
		__autofree char *name = output_escape(result->request->name, options->separator);

		printf("%s:", name);
	}
	fputs(result->source->name, stdout);
	for (enum figure figure = 0; figure <= TOTAL; figure++)
		printf("%s%s", options->separator, figure_text(result, figure));
	putchar('\n');
}

static void print_histogram(const struct result *result)
{
	struct histogram_row rows[HISTOGRAM_ROWS];
	size_t count = result->withheld ? 0 : histogram_rows(result->summary, rows);
	__u64 passes = result->summary->passes;

	if (count)
		putchar('\n');
	for (const struct histogram_row *row = rows; row < rows + count; row++) {
		/* Rounded up, so that a lone outlier shows. */
		int bar = (row->passes * strlen(BAR) + passes - 1) / passes;

		printf("  %12llu .. %-12llu %10llu%s%.*s\n", row->from, row->to, row->passes,
		       row->passes ? " " : "", bar, BAR);
	}
}

static void print_list(const struct result *result)
{
	const char *unit = result->source->unit;

	printf("%s%s%s\n", result->label, unit ? ", in " : "", unit ?: "");
	for (enum figure figure = 0; figure <= P99; figure++)
		printf("  %-6s %14s\n", figure_names[figure], figure_text(result, figure));
	if (result->figures[CUT_SHORT])
		printf("  cut short %11s\n", figure_text(result, CUT_SHORT));
	if (result->request->end.covers)
		printf("  covers %s\n", result->request->end.covers);
	print_histogram(result);
}

static const enum figure columns[] = { PASSES, MIN, MEDIAN, P90, P99, MAX, TOTAL, CUT_SHORT };

/* The function, the event, those figures, and what a row covers. */
#define NAME_CELLS	2
#define CELLS		(NAME_CELLS + ARRAY_SIZE(columns) + 1)

struct row {
	char *cells[CELLS];
};

static void fill_heading(struct row *row)
{
	row->cells[0] = text_of("function");
	row->cells[1] = text_of("event");
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		row->cells[NAME_CELLS + i] = text_of("%s", columns[i] == CUT_SHORT ? "cut short" :
							   figure_names[columns[i]]);
	row->cells[CELLS - 1] = text_of("covers");
}

static void fill_row(struct row *row, const struct result *result)
{
	const char *unit = result->source->unit;
	__autofree char *event = printable(result->source->name);

	row->cells[0] = printable(result->request->name);
	row->cells[1] = unit ? text_of("%s (%s)", event, unit) : text_of("%s", event);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		row->cells[NAME_CELLS + i] = text_of("%s", figure_text(result, columns[i]));
	row->cells[CELLS - 1] = printable(result->request->end.covers ?: "all calls");
}

/* The last two columns appear only if they have something to say. */
static void print_table(const struct result *results, size_t count)
{
	__autofree struct row *rows = checked(calloc(count + 1, sizeof(*rows)));
	bool any_cut_short = false, any_partial = false;
	int widths[CELLS] = {};

	fill_heading(rows);
	for (size_t i = 0; i < count; i++) {
		fill_row(&rows[i + 1], &results[i]);
		any_cut_short |= results[i].figures[CUT_SHORT];
		any_partial |= !!results[i].request->end.covers;
	}
	for (struct row *row = rows; row <= rows + count; row++)
		for (size_t i = 0; i < CELLS; i++)
			if ((int)strlen(row->cells[i]) > widths[i])
				widths[i] = strlen(row->cells[i]);

	for (struct row *row = rows; row <= rows + count; row++) {
		printf("%-*s  %-*s", widths[0], row->cells[0], widths[1], row->cells[1]);
		for (size_t i = NAME_CELLS; i < CELLS - 1 - !any_cut_short; i++)
			printf("  %*s", widths[i], row->cells[i]);
		if (any_partial)
			printf("  %s", row->cells[CELLS - 1]);
		putchar('\n');
		for (size_t i = 0; i < CELLS; i++)
			free(row->cells[i]);
	}
	if (count == 1)
		print_histogram(results);
}

static void add_histogram(struct json *json, const struct result *result)
{
	struct histogram_row rows[HISTOGRAM_ROWS];
	size_t count = result->withheld ? 0 : histogram_rows(result->summary, rows);

	json_open(json, "histogram", '[');
	for (const struct histogram_row *row = rows; row < rows + count; row++) {
		json_open(json, NULL, '{');
		json_integer(json, "from", row->from);
		json_integer(json, "to", row->to);
		json_integer(json, "passes", row->passes);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void print_json(const struct result *results, size_t count)
{
	struct json json = { .to = stdout };

	json_open(&json, NULL, '{');
	json_open(&json, "results", '[');
	for (const struct result *result = results; result < results + count; result++) {
		json_open(&json, NULL, '{');
		json_string(&json, "function", result->request->name);
		json_string(&json, "event", result->source->name);
		json_string(&json, "unit", result->source->unit);
		for (enum figure figure = 0; figure < FIGURES; figure++) {
			if (has_figure(result, figure))
				json_integer(&json, figure_names[figure], result->figures[figure]);
			else
				json_literal(&json, figure_names[figure], "null");
		}
		json_integer(&json, "dropped", result->summary->dropped);
		json_string(&json, "withheld", result->withheld);
		json_string(&json, "covers", result->request->end.covers);
		add_histogram(&json, result);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}

static void report_omissions(const struct result *result, const struct region_options *options)
{
	if (!result->summary->starts && !result->withheld)
		warnx("%s: the start never fired", result->label);
	if (result->withheld)
		warnx("%s: %s, so the statistics are withheld", result->label, result->withheld);
	if (result->summary->dropped && result->source->event_count)
		warnx("%s: count fewer events, stay on CPUs that count this one, or use -e %s",
		      result->label, WALL_TIME);
	if (result->figures[CUT_SHORT] && has_figure(result, CUT_SHORT))
		warnx("%s: %llu passes were started but not ended, and are left out", result->label,
		      result->figures[CUT_SHORT]);
	if (options->separator && result->request->end.covers)
		warnx("%s: this covers %s", result->label, result->request->end.covers);
}

static void print_results(const struct result *results, size_t count,
			  const struct region_options *options)
{
	if (options->json) {
		print_json(results, count);
	} else if (options->separator) {
		for (size_t i = 0; i < count; i++)
			print_fields(&results[i], options);
	} else if (options->regions->name) {
		print_table(results, count);
	} else {
		for (size_t i = 0; i < count; i++) {
			if (i)
				putchar('\n');
			print_list(&results[i]);
		}
	}
}

void region_report(const struct region_options *options,
		   const struct extpmu_region_summary *summaries)
{
	size_t count = options->region_count * options->source_count;
	__autofree struct result *results = checked(calloc(count, sizeof(*results)));

	for (size_t i = 0; i < count; i++) {
		results[i].request = &options->regions[i / options->source_count];
		results[i].source = &options->sources[i % options->source_count];
		results[i].summary = &summaries[i];
		work_out(&results[i], options->region_count > 1);
	}
	print_results(results, count, options);
	fflush(stdout);

	for (size_t i = 0; i < count; i++) {
		if (summaries[i].missed)
			repeat_driver_messages();
		report_omissions(&results[i], options);
		free(results[i].label);
		free(results[i].withheld);
	}
}
