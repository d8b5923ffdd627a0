// SPDX-License-Identifier: GPL-2.0
/* The report of extpmu passes, for people. */

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cmd/passes-text.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/duration.h"
#include "util/text.h"

#define BAR "##############################"
/* Of each task that held up the latest start. */
#define MAX_FUNCTIONS_SHOWN 8

static void print_pass(const char *name, const struct pass *pass)
{
	printf("%-10s %12.1f us%s\n", name, in_us(pass->ns), pass->has_gaps ? " at most" : "");
}

static void print_maximum(const struct passes *passes, const char *pause)
{
	const struct stretch *worst = &passes->worst;
	bool is_open = worst->open_start || worst->open_end;

	printf("maximum    %12.1f us", in_us(worst->ns));
	if (is_open || worst->gaps)
		printf(is_open ? " at least" : " at most");
	if (is_open && worst->gaps)
		printf(", unless a gap hides %s", pause);
	printf(", from time %.6f\n", in_seconds(worst->first_ns));

	if (is_open)
		printf("  the recording %s in it\n", worst->open_end ? "ends" : "begins");
	if (worst->gaps)
		printf("  at least %12.1f us: %s could hide in %zu %s, %.1f us in all\n",
		       in_us(passes->least_maximum_ns), pause, worst->gaps,
		       worst->gaps > 1 ? "gaps" : "gap", in_us(worst->gap_ns));
	if (passes->rival.ns > worst->ns)
		printf("  up to    %12.1f us could hide in gaps elsewhere, from time %.6f\n",
		       in_us(passes->rival.ns), in_seconds(passes->rival.first_ns));
}

static void print_summary(const struct passes *passes, enum choice_form form)
{
	printf("%-10s %12zu", form == OUTSIDE_IDLE ? "stretches" : "passes", passes->count);
	if (passes->with_gaps)
		printf(" of which %zu with gaps", passes->with_gaps);
	putchar('\n');
	if (passes->count) {
		print_pass("minimum", &passes->shortest);
		print_pass("median", &passes->typical);
	}
	print_maximum(passes, form == OUTSIDE_IDLE ? "idle time" : "a pause");
	printf("resolution %12.1f us\n", in_us(passes->period_ns));
}

static void print_times(__u64 worst_ns, __u64 typical_ns, const char *name)
{
	printf("%14.1f %14.1f %+14.1f  %s\n", in_us(worst_ns), in_us(typical_ns),
	       in_us((__s64)(worst_ns - typical_ns)), name);
}

static void print_count(__u64 worst, __u64 typical, const char *name)
{
	__autofree char *safe = printable(name);

	printf("%14llu %14llu %+14lld  %s\n", worst, typical, (__s64)(worst - typical), safe);
}

static void print_comparison(const struct breakdown *breakdown, const struct profile *profile)
{
	const struct breakdown_span *worst = &breakdown->spans[WORST_PASS];
	const struct breakdown_span *typical = &breakdown->spans[TYPICAL_PASS];

	printf("\n%14s %14s %14s  function\n", "worst (us)", "typical (us)", "excess (us)");
	for (size_t i = 0; i < breakdown->passes.count; i++) {
		const struct breakdown_row *row = breakdown->passes.rows[i];

		print_times(row->ns[WORST_PASS], row->ns[TYPICAL_PASS],
			    naming_function(&profile->naming, row->function));
	}
	if (worst->gap_ns || typical->gap_ns)
		print_times(worst->gap_ns, typical->gap_ns, "[gaps]");

	printf("\n%14s %14s %14s  count\n", "worst", "typical", "excess");
	print_count(worst->samples, typical->samples, "samples");
	for (size_t i = 0; i < profile->event_count; i++)
		print_count(worst->counts[i], typical->counts[i], profile->events[i]->name);
}

static void print_spread(const char *name, const struct spread *spread, __u64 resolution_ns)
{
	if (spread->count)
		printf("%-10s %12.1f %12.1f %12.1f %12.1f %12.1f\n", name, in_us(spread->min),
		       in_us(spread->median), in_us(spread->p99), in_us(spread->max),
		       in_us(resolution_ns));
}

static void print_spreads(const struct passes_report *report)
{
	const struct spread *periods = &report->timing.periods;
	const struct timing *timing = &report->timing;
	const struct passes *passes = &report->passes;

	printf("\n%-10s %12s %12s %12s %12s %12s\n", "(us)", "minimum", "median", "99%", "maximum",
	       "resolution");
	print_spread("length", &timing->lengths, passes->period_ns);
	print_spread("period", periods, passes->period_ns);
	print_spread("lateness", &report->lateness.spread, passes->period_ns);
	if (periods->count > 1)
		printf("jitter     %12.1f us peak to peak, %s %.1f us, resolution %.1f us\n",
		       in_us(periods->max - periods->min), "standard deviation",
		       in_us(periods->deviation), in_us(2 * passes->period_ns));

	if (timing->lengths.count < passes->count || periods->count + 1 < passes->starts)
		printf("  gaps leave %zu of the lengths and %zu of the periods in doubt\n",
		       passes->count - timing->lengths.count, passes->starts - 1 - periods->count);
	if (timing->lengths.count && timing->p99_at_most > timing->lengths.p99 + passes->period_ns)
		printf("  the 99th percentile of the length could thus be up to %.1f us\n",
		       in_us(timing->p99_at_most));
	if (periods->count + 1 < passes->starts &&
	    timing->period_at_most > periods->max + GAP_PERIODS * passes->period_ns)
		printf("  the longest period could thus be up to %.1f us\n",
		       in_us(timing->period_at_most));
}

static void print_histogram(const struct spread *spread, const char *what)
{
	__u64 most = 0;

	if (!spread->count)
		return;
	for (size_t i = 0; i < spread->row_count; i++)
		most = MAX(most, spread->rows[i].count);

	printf("\n%14s %14s %14s\n", "from (us)", "below (us)", what);
	for (size_t i = 0; i < spread->row_count; i++) {
		const struct spread_row *row = &spread->rows[i];
		int bar = howmany(row->count * (sizeof(BAR) - 1), most);

		printf("%14.1f %14.1f %14llu%s%.*s\n", in_us(row->from), in_us(row->below),
		       row->count, bar ? "  " : "", bar, BAR);
	}
}

/* Return: how many of the @count rows are of the same task as the first. */
static size_t print_holder(struct breakdown_row * const *rows, size_t count,
			   const struct profile *profile)
{
	const struct named_task *task = profile->naming.tasks[rows[0]->task];
	__u64 rest = rows[0]->task_ns;
	size_t i;

	printf("%14.1f  %s (%d)\n", in_us(rest), task->name, task->tid);
	for (i = 0; i < count && rows[i]->task == rows[0]->task; i++) {
		if (i >= MAX_FUNCTIONS_SHOWN)
			continue;
		printf("%14.1f    %s\n", in_us(rows[i]->ns[LONGEST_WAIT]),
		       naming_function(&profile->naming, rows[i]->function));
		rest -= rows[i]->ns[LONGEST_WAIT];
	}
	if (rest)
		printf("%14.1f    [%zu more]\n", in_us(rest), i - MAX_FUNCTIONS_SHOWN);
	return i;
}

static void print_lateness(const struct passes_report *report)
{
	const struct breakdown_table *wait = &report->breakdown.wait;
	const struct lateness *lateness = &report->lateness;
	__u64 gap_ns = report->breakdown.spans[LONGEST_WAIT].gap_ns;

	printf("\nstarts     %12zu\n", lateness->spread.count);
	if (lateness->unseen)
		printf("  and      %12llu that the samples cannot time\n", lateness->unseen);
	if (lateness->extra)
		printf("  besides  %12zu %s that began no period\n", lateness->extra,
		       lateness->extra > 1 ? "passes" : "pass");
	printf("missed     %12llu period%s\n", lateness->missed, lateness->missed == 1 ? "" : "s");
	printf("drift      %+12.1f ppm\n", lateness->drift_ppm);
	printf("latest     %12.1f us late, due at time %.6f\n", in_us(lateness->spread.max),
	       in_seconds(lateness->worst_due_ns));
	if (lateness->at_most_ns > lateness->spread.max + GAP_PERIODS * report->passes.period_ns)
		printf("  up to    %12.1f us, counting the periods with no start to time\n",
		       in_us(lateness->at_most_ns));

	if (lateness->spread.max)
		printf("\n%14s  who held the core meanwhile\n", "time (us)");
	for (size_t i = 0; i < wait->count;)
		i += print_holder(wait->rows + i, wait->count - i, &report->profile);
	if (gap_ns)
		printf("%14.1f  [gaps]\n", in_us(gap_ns));
	print_histogram(&lateness->spread, "starts");
}

static void print_gate(const struct gate *gate)
{
	static const char * const words[] = {
		[WITHIN_LIMIT] = "kept", [OVER_LIMIT] = "exceeded", [CANNOT_TELL] = "cannot tell",
	};
	__autofree char *limit = duration_text(gate->limit_ns);

	printf("\n%s %s: %s", gate->option, limit, words[gate->verdict.outcome]);
	/* The other reasons go to standard error. */
	if (gate->verdict.outcome == WITHIN_LIMIT)
		printf("; %s", gate->verdict.reason);
	putchar('\n');
}

void passes_print_text(const struct passes_report *report)
{
	if (!report->has_passes)
		return;
	print_summary(&report->passes, report->options.form);
	print_comparison(&report->breakdown, &report->profile);
	if (report->passes.count)
		print_spreads(report);
	print_histogram(&report->timing.lengths, "passes");
	if (report->lateness.spread.count)
		print_lateness(report);
	for (size_t i = 0; i < GATES; i++)
		if (report->gates[i].limit_ns)
			print_gate(&report->gates[i]);
}
