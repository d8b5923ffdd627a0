// SPDX-License-Identifier: GPL-2.0
/* extpmu record: stock perf record, plus what it needs to name firmware's functions. */

#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <extpmu/a53.h>

#include "recording.h"

/* perf record's one-letter options that take no value, and so can precede -e or -o. */
#define PERF_FLAGS "abBdginNPqRsTvW"

static const char usage[] =
	"usage: extpmu record --elf FIRMWARE [--core N] [perf record options] [-- COMMAND]\n\n"
	"Samples the firmware's core until COMMAND ends or Ctrl-C, with a53_pc unless -e\n"
	"names another event. A copy of the ELF goes in extpmu-firmware/, beside the\n"
	"recording: move the two together, and run perf report in their folder.\n";

struct options {
	const char *elf, *output;
	int core;
	/* perf's arguments, and which of them are lists of events. */
	char **args;
	bool *is_events, has_events;
	size_t count;
};

/* Return: the value of an option given as "--name=VALUE" or "--name VALUE", or NULL. */
static char *long_option(char ***next, const char *name)
{
	char *arg = **next;
	size_t length = strlen(name);

	if (strncmp(arg, name, length) || (arg[length] && arg[length] != '='))
		return NULL;
	if (arg[length])
		return arg + length + 1;
	if (!*++*next)
		errx(EXIT_USAGE, "%s needs a value", name);
	return **next;
}

static void pass_on(struct options *options, char *arg, bool is_events)
{
	options->is_events[options->count] = is_events;
	options->args[options->count++] = arg;
}

/* The same for perf's "-xVALUE", "-x VALUE" and "-qx VALUE", or for its long name. */
static char *perf_option(struct options *options, char ***next, char letter, const char *name)
{
	char *arg = **next;
	size_t flags;

	if (arg[0] != '-' || arg[1] == '-')
		return long_option(next, name);
	flags = 1 + strspn(arg + 1, PERF_FLAGS);
	if (arg[flags] != letter)
		return NULL;
	if (flags > 1)
		pass_on(options, text_of("%.*s", (int)flags, arg), false);
	if (arg[flags + 1])
		return arg + flags + 1;
	if (!*++*next)
		errx(EXIT_USAGE, "-%c needs a value", letter);
	return **next;
}

static void refuse_other_outputs(const char *arg)
{
	static const char * const unsupported[] = {
		"--switch-output", "--threads", "--timestamp-filename", "--kcore", "--dry-run",
	};

	for (size_t i = 0; i < ARRAY_SIZE(unsupported); i++)
		if (!strncmp(arg, unsupported[i], strlen(unsupported[i])))
			errx(EXIT_USAGE, "%s is not supported: the symbols go into one plain file",
			     unsupported[i]);
}

static void parse_option(struct options *options, char ***next)
{
	char *value;

	if (!strcmp(**next, "--help") || !strcmp(**next, "-h")) {
		fputs(usage, stdout);
		exit(0);
	}

	value = long_option(next, "--elf");
	if (value) {
		options->elf = value;
		return;
	}
	value = long_option(next, "--core");
	if (value) {
		options->core = parse_number("--core", value);
		return;
	}
	value = perf_option(options, next, 'o', "--output");
	if (value) {
		options->output = value;
		return;
	}
	value = perf_option(options, next, 'e', "--event");
	if (value) {
		pass_on(options, "-e", false);
		pass_on(options, value, true);
		options->has_events = true;
		return;
	}
	refuse_other_outputs(**next);
	pass_on(options, **next, false);
}

static void parse_options(struct options *options, int argc, char **argv)
{
	struct stat status;

	*options = (struct options) {
		.output = "perf.data",
		.core = ANY_CORE,
		.args = checked(calloc(3 * argc, sizeof(char *))),
		.is_events = checked(calloc(3 * argc, sizeof(bool))),
	};
	for (argv++; *argv && strcmp(*argv, "--"); argv++)
		parse_option(options, &argv);
	while (*argv)
		pass_on(options, *argv++, false);

	if (!options->elf)
		errx(EXIT_USAGE, "name the firmware's ELF file with --elf\n%s", usage);
	if (!strcmp(options->output, "-") ||
	    (!stat(options->output, &status) && !S_ISREG(status.st_mode)))
		errx(EXIT_USAGE, "cannot record to %s: the symbols go into one plain file",
		     options->output);
}

/* A bare name would open on every core, so "a53_pc:h" becomes "a53_pmu_3/a53_pc/h". */
static char *aim_at_core(const char *events, int core)
{
	char *aimed;
	size_t size;
	FILE *to = checked(open_memstream(&aimed, &size));
	bool in_terms = false;

	while (*events) {
		size_t word = strcspn(events, "{},/: ");
		bool bare = !in_terms && !strncasecmp(events, "a53_", 4) &&
			    strncasecmp(events, "a53_pmu", 7);

		if (bare)
			fprintf(to, "a53_pmu_%d/", core);
		fwrite(events, word, 1, to);
		events += word;
		if (bare && *events == '/') {
			in_terms = true;
			if (*++events != '/')
				fputc(',', to);
		} else if (bare) {
			fputc('/', to);
			events += *events == ':';
		} else if (*events) {
			in_terms ^= *events == '/';
			fputc(*events++, to);
		}
	}
	fclose(to);
	return checked(aimed);
}

static int run_perf(const struct options *options)
{
	/* Linux's own tasks would only slow the start and fill the file. */
	static char * const firmware_only[] = {
		"--synth=no", "--no-buildid", "--no-bpf-event", "-e", NULL
	};
	struct perf_run perf = {};

	perf_add(&perf, "record");
	perf_add(&perf, "-a");
	perf_add(&perf, "-o");
	perf_add(&perf, options->output);
	if (!options->has_events) {
		perf_add_all(&perf, firmware_only);
		perf_add(&perf, aim_at_core("a53_pc", options->core));
	}
	for (size_t i = 0; i < options->count; i++)
		perf_add(&perf, options->is_events[i] ?
			 aim_at_core(options->args[i], options->core) : options->args[i]);
	perf_start(&perf);
	return perf_wait(&perf);
}

static void add_to_build_id_cache(const char *folder, const struct firmware *firmware)
{
	int copy = open(text_of("%s/%s", folder, firmware->kept_as), O_RDONLY);
	struct perf_run perf = {};

	/* --add splits a path at its commas, so it gets a name that has none. */
	perf_add(&perf, "buildid-cache");
	perf_add(&perf, text_of("--add=/proc/self/fd/%d", copy));
	perf_start(&perf);
	if (perf_wait(&perf))
		warnx("perf will find the symbols only when run in %s", folder);
}

static bool judge_samples(const struct recording *recording, const struct firmware *firmware,
			  int core)
{
	struct sample_census census =
		recording_census(recording, firmware, EXTPMU_A53_FIRMWARE_PID(core));
	size_t outside = census.total - census.in_functions;

	if (!census.total) {
		if (census.complete)
			warnx("core %d gave no sample; 'extpmu status' may say why", core);
		return true;
	}
	if (outside * 20 > census.total)
		warnx("%s looks like the wrong ELF: %zu of %zu samples fit none of its functions",
		      firmware->path, outside, census.total);
	else
		firmware_compare_with_memory(firmware);
	return census.in_functions;
}

static bool is_same_file(const struct stat *before, const char *path)
{
	struct stat after;

	return !stat(path, &after) && after.st_ino == before->st_ino &&
	       !memcmp(&after.st_mtim, &before->st_mtim, sizeof(after.st_mtim));
}

int record_main(int argc, char **argv)
{
	struct recording recording;
	struct firmware firmware;
	struct options options;
	struct stat before = {};
	const char *folder;
	int status;

	parse_options(&options, argc, argv);
	firmware_open(&firmware, options.elf);
	options.core = choose_core(options.core);
	folder = dirname(text_of("%s", options.output));
	firmware_keep(&firmware, folder);

	stat(options.output, &before);
	status = run_perf(&options);
	if (is_same_file(&before, options.output) || !recording_open(&recording, options.output)) {
		warnx("perf made no recording");
		return status ?: 1;
	}

	recording_add_firmware(&recording, &firmware, EXTPMU_A53_FIRMWARE_PID(options.core));
	add_to_build_id_cache(folder, &firmware);
	return judge_samples(&recording, &firmware, options.core) ? status : 1;
}
