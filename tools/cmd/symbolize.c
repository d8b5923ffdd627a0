// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <libgen.h>
#include <signal.h>

#include "cmd/batches.h"
#include "cmd/messages.h"
#include "cmd/names.h"
#include "cmd/options.h"
#include "cmd/stacks.h"
#include "cmd/symbolize.h"
#include "cmd/tasks.h"
#include "data/expand.h"
#include "firmware/keep.h"
#include "util/text.h"

static const char usage[] =
	"usage: extpmu symbolize [-i FILE] [--core N] --elf FIRMWARE[@+OFFSET]...\n\n"
	"Gives a recording the firmware's names, in place of any that it has. It also\n"
	"finishes a recording that was cut off; that alone needs no --elf. It needs no\n"
	"module.\n\n"
	"  --elf FIRMWARE      a file that the core ran; may be repeated\n"
	"  --core N            the core, if the recording has the firmware of several\n"
	"  -i, --input FILE    the recording; the default is perf.data\n";

enum { ELF = LONG_ONLY, CORE };

static const struct option names[] = {
	{ "elf", required_argument, NULL, ELF },
	{ "core", required_argument, NULL, CORE },
	{ "input", required_argument, NULL, 'i' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

struct symbolize_options {
	struct imageset images;
	const char *input;
	int core;
};

static void parse_options(struct symbolize_options *options, int argc, char **argv)
{
	struct option_reader reader = {
		.names = names, .repeatable = (int []) { ELF, 0 }, .usage = usage,
	};
	int option;

	*options = (struct symbolize_options) { .input = "perf.data", .core = ANY_CORE };
	while ((option = next_option(&reader, argc, argv)) != -1) {
		if (option == ELF)
			add_image(&options->images, optarg);
		else if (option == CORE)
			options->core = number_option("--core", optarg);
		else
			options->input = optarg;
	}
	if (optind < argc)
		errx(EXIT_USAGE, "give the recording with -i, and each ELF file with --elf\n%s",
		     usage);
}

/* A recording of Linux has no firmware to name. */
static int finish_without_names(const char *path)
{
	struct data_file file;

	if (file_open_to_edit(&file, path) || !(file.unfinished || file_has_batches(&file)))
		errx(EXIT_USAGE, "name the firmware's ELF file with --elf\n%s", usage);
	or_exit(rescue_if_needed(&file, NULL));
	return !finish_batches(&file);
}

static void check_census(const struct census *census, const struct symbolize_options *options)
{
	if (options->core == ANY_CORE && census->has_other_cores)
		errx(EXIT_USAGE, "%s has the firmware of several cores; choose one with --core",
		     options->input);
	if (!census->pid)
		errx(1, "%s has no samples of firmware", options->input);
	if (!census->has_samples)
		errx(1, "%s has no samples of firmware on core %d", options->input, options->core);
	if (!check_fit(census))
		errx(1, "%s keeps the names that it had", options->input);
}

int symbolize_main(int argc, char **argv)
{
	struct symbolize_options options;
	struct recorded recorded;
	struct data_file file;
	struct census census;
	bool is_whole;

	parse_options(&options, argc, argv);
	/* A limit on the size of files then gives an error, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
	if (!options.images.count)
		return finish_without_names(options.input);
	or_exit(file_open_to_edit(&file, options.input));
	or_exit(rescue_if_needed(&file, NULL));
	or_exit(census_take(&census, &file, &options.images, options.core));
	check_census(&census, &options);

	or_exit(imageset_keep(&options.images, dirname(text_of("%s", options.input))));
	or_exit(recorded_open(&recorded, &file, &options.images, true));
	or_exit(add_names(&file, &options.images, 0, census.pid, &recorded.findings.threads));
	warnx("nothing was compared with the core's memory; %s",
	      "the names are right if the core ran this very build");
	is_whole = report_recorded(&recorded);
	return !(finish_batches(&file) && finish_stacks(&file, &options.images, census.pid) &&
		 is_whole);
}
