// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cmd/passes-json.h"
#include "cmd/passes-text.h"
#include "cmd/passes.h"
#include "profile/readings.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/search.h"
#include "util/text.h"

/* Fewer can keep to a period by chance, as a program's main thread does while it starts. */
#define LEAST_LOOP_STARTS 8

static bool has_gate(const struct passes_options *options)
{
	return options->max_ns || options->max_late_ns;
}

/* Under a gate, a status of 1 must mean that the limit was broken. */
static void or_give_up(const struct passes_options *options, int ret)
{
	if (ret < 0)
		errx(ret == -OVER_LIMIT && has_gate(options) ? CANNOT_TELL : -ret, "%s",
		     error_message());
}

static int open_recording(struct passes_report *report)
{
	const struct passes_options *options = &report->options;
	int ret = profile_open(&report->profile, options->input);

	if (ret && !options->names)
		return fail_usage("%s\nsay what a pass is with --idle, --in or --task, %s",
				  error_message(), "unless the recording has an idle task");

	/* Only these two need to know an RTOS's idle task, which takes another walk. */
	if (!ret && (!options->names || (options->period_ns && options->form != OUTSIDE_IDLE))) {
		struct readings readings;

		ret = readings_open(&readings, &report->profile);
		readings_close(&readings);
	}
	return ret ?: choice_make(&report->choice, &report->profile.naming, options->form,
				  options->names);
}

static int add_sample(const struct profile_sample *sample, void *context)
{
	struct passes_report *report = context;
	enum membership membership = choice_test(&report->choice, &sample->activity);
	__u32 tid = report->profile.naming.tasks[sample->activity.task]->tid;

	if (membership == SAMPLE_CANNOT_TELL) {
		report->nameless_samples += !!sample->activity.nameless_at;
		if (report->options.form == IN_FUNCTIONS)
			report->cut_samples += sample->activity.is_cut;
		return 0;
	}
	if (membership == SAMPLE_INSIDE)
		report->last_tid = tid;
	passes_add(&report->passes, (struct moment) {
		.ns = sample->ns, .inside = membership == SAMPLE_INSIDE,
		.idle = choice_is_idle(&report->choice, &sample->activity),
		.thread = report->options.form == IN_TASK ? tid : 0,
	});
	return 0;
}

static int find_passes(struct passes_report *report)
{
	struct passes *passes = &report->passes;
	int ret;

	passes_free(passes);
	passes_start(passes, report->profile.period_ns);
	passes->end_ns = report->profile.end_ns;
	ret = profile_walk(&report->profile, add_sample, report);
	report->has_passes = passes_finish(passes);
	return ret;
}

static void find_lateness(struct passes_report *report)
{
	free(report->lateness.obstacle);
	report->lateness = (struct lateness) {};
	if (report->choice.task_count > 1 && !report->choice.only_tid)
		report->lateness.obstacle = text_of("it is not clear which task is the loop");
	else
		lateness_find(&report->lateness, &report->passes, report->options.period_ns,
			      contents_thread_has_ended(&report->profile.naming.contents,
							report->last_tid));
}

/*
 * Another thread of the same name could stand in for a start that is late. So one is chosen,
 * if it alone keeps to the period and the others have far fewer passes.
 */
static int choose_loop(struct passes_report *report)
{
	const struct lateness *lateness = &report->lateness;
	size_t loops = 0, own_passes = 0, other_passes = 0;
	struct choice *choice = &report->choice;
	__u32 tid = 0;
	int ret = 0;

	if (choice->task_count < 2 || choice->task_count > MAX_LISTED)
		return 0;
	for (size_t i = 0; !ret && i < choice->task_count; i++) {
		choice->only_tid = choice->tids[i];
		ret = find_passes(report);
		find_lateness(report);
		if (lateness->missed < lateness->spread.count &&
		    lateness->spread.count >= LEAST_LOOP_STARTS) {
			loops++;
			tid = choice->only_tid;
			own_passes = report->passes.starts;
		} else {
			other_passes = MAX(other_passes, report->passes.starts);
		}
	}
	choice->only_tid = loops == 1 && 2 * other_passes < own_passes ? tid : 0;
	return ret;
}

static int break_down(struct passes_report *report)
{
	struct breakdown_span *spans = report->breakdown.spans;
	const struct passes *passes = &report->passes;

	spans[WORST_PASS] = (struct breakdown_span) {
		.from = passes->worst.from, .ns = passes->worst.ns,
	};
	spans[TYPICAL_PASS] = (struct breakdown_span) {
		.from = passes->typical.from, .ns = passes->typical.ns,
	};
	spans[LONGEST_WAIT] = (struct breakdown_span) {
		.from = report->lateness.worst_due_ns, .ns = report->lateness.spread.max,
	};
	return breakdown_find(&report->breakdown, &report->profile);
}

static int analyse(struct passes_report *report)
{
	const struct passes_options *options = &report->options;
	struct passes *passes = &report->passes;
	int ret = (options->period_ns ? choose_loop(report) : 0) ?: find_passes(report);

	if (ret)
		return ret;
	timing_find(&report->timing, passes);
	if (options->period_ns)
		find_lateness(report);

	if (options->max_ns)
		report->gates[LENGTH_GATE] = (struct gate) {
			"--max", options->max_ns, verdict_on_length(passes, options->max_ns),
		};
	if (options->max_late_ns)
		report->gates[LATENESS_GATE] = (struct gate) {
			"--max-late", options->max_late_ns,
			verdict_on_lateness(&report->lateness, options->max_late_ns),
		};
	return report->has_passes ? break_down(report) : 0;
}

static void explain_lack_of_passes(const struct passes_report *report, const char *pass)
{
	const struct passes_options *options = &report->options;
	bool is_always = !report->passes.samples_inside == (options->form == OUTSIDE_IDLE);

	warnx("%s holds no whole %s: for at least %.1f us, the core was %s in %s", options->input,
	      pass, in_us(report->profile.last_ns - report->profile.first_ns),
	      is_always ? "seen only" : "never seen", options->names ?: "the idle task");
}

static void explain_shared_name(const struct choice *choice)
{
	if (choice->only_tid) {
		warnx("%zu tasks have that name; only %u keeps to the period, so it alone counts",
		      choice->task_count, choice->only_tid);
		return;
	}
	fprintf(stderr, "%s: %zu tasks have that name, and all count; to choose, give an ID",
		program_invocation_short_name, choice->task_count);
	for (size_t i = 0; i < MIN(choice->task_count, MAX_LISTED); i++)
		fprintf(stderr, "%s %u", i ? "," : ":", choice->tids[i]);
	fputs(choice->task_count > MAX_LISTED ? " and more\n" : "\n", stderr);
}

static void give_warnings(const struct passes_report *report)
{
	const char *pass = report->options.form == OUTSIDE_IDLE ? "stretch" : "pass";
	const struct passes *passes = &report->passes;

	if (!report->has_passes)
		explain_lack_of_passes(report, pass);
	else if (!passes->count)
		warnx("no %s both begins and ends in the recording, so none is typical", pass);
	else if (report->breakdown.spans[TYPICAL_PASS].samples < GAP_PERIODS)
		warnx("a typical %s has hardly any samples; record with a higher -F", pass);
	if (2 * passes->with_gaps > passes->count)
		warnx("most %ses have gaps; write a less busy CPU to the PMU's cpumask", pass);
	if (report->cut_samples)
		warnx("samples whose stacks are cut count as missing: %zu of them",
		      report->cut_samples);
	if (report->nameless_samples)
		warnx("unnamed samples at those functions' addresses count as missing: %zu of them",
		      report->nameless_samples);
	if (report->choice.unsampled)
		warnx("no sample is in a function '%s'", report->choice.unsampled);
	if (report->choice.task_count > 1)
		explain_shared_name(&report->choice);
	if (report->lateness.obstacle && !report->options.max_late_ns)
		warnx("no lateness is given: %s", report->lateness.obstacle);
}

/* Return: the exit status. A limit that is broken outweighs one that is in doubt. */
static int conclude(const struct passes_report *report)
{
	enum outcome outcome = WITHIN_LIMIT;

	if (!has_gate(&report->options))
		return !report->has_passes || report->lateness.obstacle;
	for (const struct gate *gate = report->gates; gate < report->gates + GATES; gate++) {
		if (gate->verdict.outcome == WITHIN_LIMIT)
			continue;
		warnx("%s: %s", gate->option, gate->verdict.reason);
		if (outcome != OVER_LIMIT)
			outcome = gate->verdict.outcome;
	}
	return outcome;
}

static void free_report(struct passes_report *report)
{
	for (size_t i = 0; i < GATES; i++)
		free(report->gates[i].verdict.reason);
	breakdown_free(&report->breakdown);
	free(report->lateness.obstacle);
	passes_free(&report->passes);
	choice_free(&report->choice);
	profile_close(&report->profile);
	free(report->options.names);
}

int passes_main(int argc, char **argv)
{
	struct passes_report report = {};
	int status;

	passes_options_parse(&report.options, argc, argv);
	or_give_up(&report.options, open_recording(&report) ?: analyse(&report));
	if (report.options.json)
		passes_print_json(&report);
	else
		passes_print_text(&report);
	fflush(stdout);
	give_warnings(&report);
	status = conclude(&report);
	free_report(&report);
	return status;
}
