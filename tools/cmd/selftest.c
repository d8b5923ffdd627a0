// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/messages.h"
#include "cmd/options.h"
#include "cmd/selftest.h"
#include "selftest/accuracy.h"
#include "selftest/facts.h"
#include "selftest/silicon.h"
#include "util/affinity.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define LABEL_WIDTH 21

static const char usage[] =
	"usage: extpmu selftest [--core N] [--json]\n\n"
	"Checks the samples and counts of each core that Linux runs against a known loop,\n"
	"measures what only silicon can tell, and prints a report to send in. It\n"
	"runs nothing on a firmware core. Exits with 0 only if no check failed.\n\n"
	"  --core N  check only that core; an isolated one is otherwise left alone\n"
	"  --json    print one JSON object\n";

enum { OPTION_CORE = LONG_ONLY, OPTION_JSON };

static const struct option names[] = {
	{ "core", required_argument, NULL, OPTION_CORE },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const char * const results[RESULTS] = { "fact", "passed", "failed", "skipped" };

struct selftest {
	/* NULL for every core. */
	const struct cpu_pmu *only;
	bool as_json;
	struct json json;
	unsigned int totals[RESULTS];
	/* The last core whose silicon was measured. */
	const struct cpu_pmu *measured;
};

static void print_json(struct json *json, const struct report *report)
{
	json_open(json, "checks", '[');
	for (const struct report_line *line = report->lines; line < report->lines + report->count;
	     line++) {
		json_open(json, NULL, '{');
		json_string(json, "name", line->key);
		json_string(json, "result", results[line->result]);
		json_string(json, "text", line->text);
		if (!isnan(line->value))
			json_number(json, "value", line->value, fmod(line->value, 1) ? 2 : 0);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static bool skipped_alike(const struct report_line *a, const struct report_line *b)
{
	return a->result == RESULT_SKIPPED && b->result == RESULT_SKIPPED &&
	       !strcmp(a->text, b->text);
}

static void print_text(const struct report *report)
{
	static const char * const marks[RESULTS] = { "", "ok: ", "FAILED: ", "skipped: " };

	for (size_t i = 0; i < report->count; i++) {
		__autofree char *text = printable(report->lines[i].text);
		const struct report_line *line = &report->lines[i];

		printf("  %-*s %s%s\n", LABEL_WIDTH, line->label, marks[line->result],
		       i && skipped_alike(line - 1, line) ? "likewise" : text);
	}
	/* If the board hangs, this much has got out. */
	fflush(stdout);
}

/* Prints the lines, and empties the report. */
static void print_report(struct selftest *test, struct report *report)
{
	if (test->as_json)
		print_json(&test->json, report);
	else
		print_text(report);
	for (size_t i = 0; i < report->count; i++) {
		test->totals[report->lines[i].result]++;
		free(report->lines[i].text);
	}
	free(report->lines);
}

static int enter(struct bench *bench, const struct selftest *test, const struct cpu_pmu *pmu)
{
	if (!pmu->runs_linux)
		return fail("it needs our loop, and Linux does not run on this core");
	if (!test->only && affinity_is_isolated(pmu->linux_cpu))
		return fail("the core is isolated; to run our loop there, give --core %d",
			    pmu->core);
	return bench_enter(bench, pmu);
}

static void run_loop_on(struct report *report, struct selftest *test, const struct cpu_pmu *pmu)
{
	struct bench bench;

	if (enter(&bench, test, pmu)) {
		skip_accuracy(report, error_message());
		skip_silicon(report, error_message());
		return;
	}
	check_accuracy(report, &bench);
	if (test->measured && !strcmp(test->measured->prefix, pmu->prefix)) {
		__autofree char *reason = text_of("%s stands for this kind of core",
						  basename(test->measured->path));

		skip_silicon(report, reason);
	} else if (measure_silicon(report, &bench)) {
		test->measured = pmu;
	}
	bench_leave(&bench);
}

static void test_core(struct selftest *test, const struct cpu_pmu *pmu)
{
	const char *name = basename(pmu->path);
	struct report report = {};

	if (test->as_json) {
		json_open(&test->json, NULL, '{');
		json_string(&test->json, "pmu", name);
		json_integer(&test->json, "core", pmu->core);
		json_string(&test->json, "runs", pmu->runs_linux ? "linux" : "firmware");
	} else if (pmu->runs_linux) {
		printf("\n%s, Linux's CPU %d\n", name, pmu->linux_cpu);
	} else {
		printf("\n%s, firmware\n", name);
	}
	fflush(stdout);

	describe_core(&report, pmu);
	run_loop_on(&report, test, pmu);
	print_report(test, &report);
	if (test->as_json)
		json_close(&test->json, '}');
}

static void read_options(struct selftest *test, int argc, char **argv)
{
	struct option_reader reader = { .names = names, .usage = usage };
	int option, core = ANY_CORE;

	while ((option = next_option(&reader, argc, argv)) != -1) {
		if (option == OPTION_CORE)
			core = number_option("--core", optarg);
		else
			test->as_json = true;
	}
	if (argv[optind])
		errx(EXIT_USAGE, "selftest takes only options\n%s", usage);
	if (core != ANY_CORE)
		or_exit(cpu_pmu_choose(&test->only, core));
}

int selftest_main(int argc, char **argv)
{
	struct selftest test = { .json.to = stdout };
	const struct cpu_pmu *pmus;
	size_t count = cpu_pmus_find(&pmus);
	struct report system = {};

	read_options(&test, argc, argv);
	if (count && geteuid())
		errx(1, "the selftest needs root");
	affinity_avoid(-1);

	if (test.as_json)
		json_open(&test.json, NULL, '{');
	else
		puts("extpmu selftest");
	describe_system(&system);
	print_report(&test, &system);

	if (test.as_json)
		json_open(&test.json, "cores", '[');
	for (const struct cpu_pmu *pmu = pmus; pmu < pmus + count; pmu++)
		if (!test.only || pmu == test.only)
			test_core(&test, pmu);

	if (test.as_json) {
		json_close(&test.json, ']');
		for (enum result result = RESULT_PASSED; result < RESULTS; result++)
			json_integer(&test.json, results[result], test.totals[result]);
		json_close(&test.json, '}');
	} else {
		printf("\n%u passed, %u failed, %u skipped\n", test.totals[RESULT_PASSED],
		       test.totals[RESULT_FAILED], test.totals[RESULT_SKIPPED]);
	}
	return !!test.totals[RESULT_FAILED];
}
