// SPDX-License-Identifier: GPL-2.0
/* The report of extpmu passes, for programs. Documentation/passes.rst lists the keys. */

#include <math.h>

#include "cmd/passes-json.h"
#include "util/clock.h"
#include "util/json.h"

static void put_us(struct json *json, const char *key, bool is_known, double ns)
{
	json_number(json, key, is_known ? in_us(ns) : NAN, 3);
}

static void put_time(struct json *json, const char *key, bool is_known, __u64 ns)
{
	json_number(json, key, is_known ? in_seconds(ns) : NAN, 9);
}

static void put_histogram(struct json *json, const char *key, const struct spread *spread)
{
	json_open(json, key, '[');
	for (size_t i = 0; i < spread->row_count; i++) {
		json_open(json, NULL, '{');
		put_us(json, "from_us", true, spread->rows[i].from);
		put_us(json, "below_us", true, spread->rows[i].below);
		json_integer(json, "count", spread->rows[i].count);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_lengths(struct json *json, const struct passes_report *report)
{
	const struct spread *lengths = &report->timing.lengths;
	const struct passes *passes = &report->passes;
	const struct run *run = &passes->longest_run;

	json_integer(json, "count", passes->count);
	put_us(json, "min_us", passes->count, passes->shortest.ns);
	put_us(json, "median_us", passes->count, passes->typical.ns);
	put_us(json, "p99_us", lengths->count, lengths->p99);
	put_us(json, "max_us", report->has_passes, passes->worst.ns);
	put_us(json, "resolution_us", true, passes->period_ns);
	json_integer(json, "with_gaps", passes->with_gaps);
	put_us(json, "p99_at_most_us", passes->count, report->timing.p99_at_most);
	put_us(json, "max_at_least_us", report->has_passes, run->last_ns - run->first_ns);
	put_us(json, "max_at_most_us", report->has_passes, passes->loosest.outer_ns);
	json_bool(json, "max_is_open", passes->worst.open_start || passes->worst.open_end);
	put_time(json, "max_time_s", report->has_passes, passes->worst.first_ns);
	put_histogram(json, "histogram", lengths);
}

static void put_periods(struct json *json, const struct timing *timing)
{
	const struct spread *periods = &timing->periods;

	put_us(json, "period_min_us", periods->count, periods->min);
	put_us(json, "period_median_us", periods->count, periods->median);
	put_us(json, "period_p99_us", periods->count, periods->p99);
	put_us(json, "period_max_us", periods->count, periods->max);
	put_us(json, "period_max_at_most_us", timing->period_at_most, timing->period_at_most);
	put_us(json, "jitter_us", periods->count > 1, periods->max - periods->min);
	put_us(json, "jitter_stddev_us", periods->count > 1, periods->deviation);
}

static void put_comparison(struct json *json, const struct passes_report *report)
{
	const struct breakdown *breakdown = &report->breakdown;
	const struct profile *profile = &report->profile;

	json_open(json, "functions", '[');
	for (size_t i = 0; i < breakdown->passes.count; i++) {
		const struct breakdown_row *row = breakdown->passes.rows[i];

		json_open(json, NULL, '{');
		json_string(json, "name", naming_function(&profile->naming, row->function));
		put_us(json, "worst_us", true, row->ns[WORST_PASS]);
		put_us(json, "typical_us", report->passes.count, row->ns[TYPICAL_PASS]);
		json_close(json, '}');
	}
	json_close(json, ']');

	json_open(json, "events", '[');
	for (size_t i = 0; report->has_passes && i < profile->event_count; i++) {
		json_open(json, NULL, '{');
		json_string(json, "name", profile->events[i]->name);
		json_integer(json, "worst", breakdown->spans[WORST_PASS].counts[i]);
		if (report->passes.count)
			json_integer(json, "typical", breakdown->spans[TYPICAL_PASS].counts[i]);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_holders(struct json *json, const struct passes_report *report)
{
	const struct breakdown_table *wait = &report->breakdown.wait;
	const struct profile *profile = &report->profile;

	json_open(json, "held_by", '[');
	for (size_t i = 0; i < wait->count; i++) {
		const struct breakdown_row *row = wait->rows[i];

		json_open(json, NULL, '{');
		json_string(json, "task", profile->naming.tasks[row->task]->name);
		json_number(json, "tid", (__s32)profile->naming.tasks[row->task]->tid, 0);
		json_string(json, "function", naming_function(&profile->naming, row->function));
		put_us(json, "us", true, row->ns[LONGEST_WAIT]);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_lateness(struct json *json, const struct passes_report *report)
{
	const struct lateness *lateness = &report->lateness;
	const struct spread *spread = &lateness->spread;

	json_integer(json, "late_count", spread->count);
	put_us(json, "late_median_us", spread->count, spread->median);
	put_us(json, "late_p99_us", spread->count, spread->p99);
	put_us(json, "late_max_us", spread->count, spread->max);
	put_us(json, "late_max_at_least_us", spread->count, lateness->at_least_ns);
	put_us(json, "late_max_at_most_us", spread->count, lateness->at_most_ns);
	put_time(json, "late_max_due_s", spread->count, lateness->worst_due_ns);
	json_number(json, "missed_periods", spread->count ? (double)lateness->missed : NAN, 0);
	json_number(json, "unseen_periods", spread->count ? (double)lateness->unseen : NAN, 0);
	json_number(json, "drift_ppm", spread->count ? lateness->drift_ppm : NAN, 3);
	put_histogram(json, "late_histogram", spread);
	put_holders(json, report);
}

static void put_gate(struct json *json, const char *key, const struct gate *gate)
{
	if (!gate->limit_ns)
		return;
	json_open(json, key, '{');
	put_us(json, "limit_us", true, gate->limit_ns);
	json_integer(json, "status", gate->verdict.outcome);
	json_string(json, "reason", gate->verdict.reason);
	json_close(json, '}');
}

void passes_print_json(const struct passes_report *report)
{
	struct json json = { .to = stdout };

	json_open(&json, NULL, '{');
	put_lengths(&json, report);
	put_periods(&json, &report->timing);
	put_comparison(&json, report);
	if (report->options.period_ns)
		put_lateness(&json, report);
	put_gate(&json, "max_gate", &report->gates[LENGTH_GATE]);
	put_gate(&json, "max_late_gate", &report->gates[LATENESS_GATE]);
	json_close(&json, '}');
}
