// SPDX-License-Identifier: GPL-2.0
/* extpmu stat: its options, and its report of a core. */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/metrics.h"
#include "pmu/mvp.h"
#include "cmd/options.h"
#include "util/signals.h"

static const char usage[] =
	"usage: extpmu stat [--core N] [-I MS] [-r RUNS] [-x SEPARATOR] [-- COMMAND]\n"
	"       extpmu stat --mvp [--exact] [-I MS] [-r RUNS] [-x SEPARATOR] [-- COMMAND]\n\n"
	"Measures an A53 core, or every MVP, until COMMAND ends or Ctrl-C.\n\n"
	"  --mvp         print utilisation and stalls, estimated as the events take turns\n"
	"  --exact       count them instead, by running COMMAND 8 times\n"
	"  -I MS         print every MS milliseconds\n"
	"  -r RUNS       run COMMAND that often, and use the mean counts\n"
	"  -x SEPARATOR  print lines of [time,]value,unit,name\n";

#define NS_PER_SECOND 1e9

enum { CORE = LONG_ONLY, MVP, EXACT };

static struct stat_options parse_options(int argc, char **argv)
{
	static const struct option names[] = {
		{ "core", required_argument, NULL, CORE },
		{ "mvp", no_argument, NULL, MVP },
		{ "exact", no_argument, NULL, EXACT },
		{ "interval-print", required_argument, NULL, 'I' },
		{ "repeat", required_argument, NULL, 'r' },
		{ "field-separator", required_argument, NULL, 'x' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct stat_options options = { .core = ANY_CORE };
	struct option_reader reader = { .names = names, .usage = usage };
	int option;

	while ((option = next_option(&reader, argc, argv)) != -1) {
		switch (option) {
		case CORE:
			options.core = number_option("--core", optarg);
			break;
		case MVP:
			options.mvp = true;
			break;
		case EXACT:
			options.exact = true;
			break;
		case 'I':
			options.interval_ms = positive_option("-I", optarg);
			break;
		case 'r':
			options.runs = positive_option("-r", optarg);
			break;
		case 'x':
			options.separator = separator_option(optarg);
			break;
		}
	}

	options.command = argv + optind;
	if (options.runs && !*options.command)
		errx(EXIT_USAGE, "-r needs a command to repeat, such as '-- sleep 1'");
	if (options.runs > 1 && options.interval_ms)
		errx(EXIT_USAGE, "choose -I or -r, not both");
	if (options.mvp && options.core != ANY_CORE)
		errx(EXIT_USAGE, "choose --core or --mvp, not both");
	if (options.exact && (!options.mvp || !*options.command || options.interval_ms))
		errx(EXIT_USAGE, "--exact needs --mvp and a command to repeat, and cannot have -I");
	return options;
}

struct core_job {
	struct stat_job job;
	int core;
	struct wfi_probe probe;
	/* What earlier intervals have used of the probe's down_ns, and have explained. */
	__u64 down_ns_used;
	const char *reasons_given[METRICS];
};

static void print_metric(const struct metric *metric, const char *time, const char *separator)
{
	char number[32] = "";

	if (!metric->reason)
		snprintf(number, sizeof(number), "%.*f", metric->decimals, metric->value);

	if (!separator) {
		printf("%12s %-2s  %s\n", metric->reason ? "n/a" : number,
		       metric->reason ? "" : metric->unit, metric->label);
		return;
	}
	if (time)
		printf("%s%s", time, separator);
	printf("%s%s%s%s%s\n", number, separator, metric->unit, separator, metric->key);
}

/* One line for each reason. With -I, a figure's reason is given only when it changes. */
static void explain_missing(struct core_job *core, const struct metric *metrics)
{
	for (size_t i = 0; i < METRICS; i++) {
		const char *reason = metrics[i].reason;
		const char *keys = NULL;

		if (!reason || reason == core->reasons_given[i])
			continue;
		for (size_t j = i; j < METRICS; j++) {
			if (metrics[j].reason != reason)
				continue;
			core->reasons_given[j] = reason;
			/* The nine stalls go by the name of their sum. */
			if (j >= METRIC_FIRST_STALL && j < METRIC_LOST &&
			    metrics[METRIC_STALLED].reason == reason)
				continue;
			keys = keys ? text_of("%s, %s", keys, metrics[j].key) : metrics[j].key;
		}
		if (keys)
			warnx("no value for %s: %s", keys, reason);
	}
}

static void report_core(struct stat_job *job, const char *time)
{
	struct core_job *core = (struct core_job *)job;
	const char *separator = job->options->separator;
	const struct core_counts counts = {
		.of = job->counts,
		.runs = job->runs,
		.wfi = core->probe.verdict,
		.down_ns = (double)(core->probe.down_ns - core->down_ns_used) / job->runs,
	};
	struct metric metrics[METRICS];

	compute_metrics(&counts, metrics);
	core->down_ns_used = core->probe.down_ns;

	if (!separator && time)
		printf("\nCore %d at %s s:\n", core->core, time);
	else if (!separator)
		printf("\nCore %d over %.3f s:\n", core->core,
		       job->counts[LOST_NS].enabled_ns / NS_PER_SECOND);
	for (size_t i = 0; i < METRICS; i++)
		if (separator || i != METRIC_LOST || metrics[i].value)
			print_metric(&metrics[i], time, separator);
	fflush(stdout);
	explain_missing(core, metrics);
}

static __s64 probe_wfi(struct stat_job *job)
{
	__s64 pause = wfi_probe_look(&((struct core_job *)job)->probe);

	return pause < 0 ? FOR_EVER : pause;
}

static int core_stat(const struct stat_options *options)
{
	struct core_job core = {
		.job = { .witness = CYCLES, .report = report_core, .poll = probe_wfi },
		.core = choose_core(options->core),
	};
	const char *pmu = text_of(PMU_FOLDER "/a53_pmu_%d", core.core);
	struct stat_job *job = &core.job;
	int status;

	job->options = options;
	/* Each by itself, so that a refusal of one leaves the others. */
	for (size_t i = 0; i < FIRST_SHARED; i++)
		stat_add_group(job, pmu, &core_events[i], 1, true);
	for (size_t i = FIRST_SHARED; i < CORE_EVENTS; i += SHARED_GROUP_SIZE)
		stat_add_group(job, pmu, &core_events[i], MIN(SHARED_GROUP_SIZE, CORE_EVENTS - i),
			       false);
	core.probe.cycles = &job->groups[CYCLES];
	core.probe.instructions = &job->groups[INSTRUCTIONS];

	status = stat_run(job);
	if (!job->counted)
		warnx("could not count on core %d; 'extpmu status' may say why", core.core);
	return status ?: !job->counted;
}

int stat_main(int argc, char **argv)
{
	struct stat_options options = parse_options(argc, argv);

	or_exit(signals_hold());
	return options.mvp ? mvp_stat(&options) : core_stat(&options);
}
