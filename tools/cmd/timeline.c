// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/messages.h"
#include "cmd/options.h"
#include "cmd/tasks.h"
#include "cmd/timeline-json.h"
#include "cmd/timeline.h"
#include "util/clock.h"
#include "util/error.h"

#define DEFAULT_OUTPUT "timeline.json"

static const char usage[] =
	"usage: extpmu timeline [-i RECORDING] [-o FILE] [--time START,STOP]\n\n"
	"Writes what 'extpmu record' saw as Chrome trace JSON, which Perfetto opens: each\n"
	"task's functions, the watched variables, the counters and the gaps.\n\n"
	"  -i, --input RECORDING  the default is perf.data\n"
	"  -o, --output FILE      the default is standard output, or " DEFAULT_OUTPUT " if that\n"
	"                         is a terminal\n"
	"  --time START,STOP      only this span, in seconds; or 10%/2 or 0%-10%, as in perf\n";

enum { TIME = LONG_ONLY };

static const struct option names[] = {
	{ "input", required_argument, NULL, 'i' },
	{ "output", required_argument, NULL, 'o' },
	{ "time", required_argument, NULL, TIME },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static void choose_spans(struct time_spans *spans, const char *text, const struct profile *profile)
{
	const struct time_span whole = { profile->first_ns, profile->last_ns };

	or_exit(spans_parse(spans, text, whole));
	for (size_t i = 0; i < spans->count; i++)
		if (spans->list[i].from <= whole.to && spans->list[i].to >= whole.from)
			return;
	errx(1, "--time is outside the recording, which runs from %.6f to %.6f",
	     in_seconds(whole.from), in_seconds(whole.to));
}

static FILE *open_output(const char *path, const struct data_file *input)
{
	struct stat ours, theirs;
	FILE *to;

	if (!strcmp(path, "-"))
		return stdout;
	if (!fstat(input->fd, &ours) && !stat(path, &theirs) && ours.st_dev == theirs.st_dev &&
	    ours.st_ino == theirs.st_ino)
		errx(EXIT_USAGE, "-o %s would overwrite the recording", path);
	to = fopen(path, "we");
	if (!to)
		err(1, "cannot write %s", path);
	return to;
}

static void explain_missing_variables(const struct readings *readings)
{
	const struct recorded *recorded = &readings->recorded;

	if (recorded->obstacle)
		warnx("no variable is shown: %s", recorded->obstacle);
	else if (recorded->findings.plan &&
		 readings->count < recorded->plan.value_count - FIRST_WATCH)
		explain_findings(&recorded->findings);
}

int timeline_main(int argc, char **argv)
{
	struct option_reader reader = { .names = names, .usage = usage };
	const char *input = "perf.data", *output = NULL, *time = ",";
	struct readings readings;
	struct time_spans spans;
	struct profile profile;
	int option;
	FILE *to;

	while ((option = next_option(&reader, argc, argv)) != -1)
		*(option == 'i' ? &input : option == 'o' ? &output : &time) = optarg;
	if (argv[optind])
		errx(EXIT_USAGE, "to read the recording %s, put -i before it", argv[optind]);

	or_exit(profile_open(&profile, input));
	choose_spans(&spans, time, &profile);
	or_exit(readings_open(&readings, &profile));
	explain_missing_variables(&readings);
	if (!output && isatty(STDOUT_FILENO)) {
		output = DEFAULT_OUTPUT;
		warnx("writing %s", output);
	}

	to = open_output(output ?: "-", &profile.file);
	or_exit(timeline_write_json(to, &profile, &readings, &spans));
	if (to != stdout && (ferror(to) | fclose(to)))
		err(1, "cannot write %s", output);
	free(spans.list);
	readings_close(&readings);
	profile_close(&profile);
	return 0;
}
