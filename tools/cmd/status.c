// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "cmd/options.h"
#include "cmd/status.h"
#include "pmu/kinds.h"

static const char usage[] =
	"usage: extpmu status\n\n"
	"Says of each PMU whether it can be used now and, if not, what to change.\n"
	"Exits with 0 if there are PMUs and all can be used, and otherwise with 1.\n";

static const struct option names[] = {
	{ "help", no_argument, NULL, 'h' },
	{}
};

int status_main(int argc, char **argv)
{
	struct option_reader reader = { .names = names, .usage = usage };
	struct survey survey = { .to = stdout, .all_usable = true };

	if (next_option(&reader, argc, argv) != -1 || argv[optind])
		errx(EXIT_USAGE, "status takes no arguments\n%s", usage);
	survey_pmus(&survey);
	return !survey.all_usable;
}
