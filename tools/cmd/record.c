// SPDX-License-Identifier: GPL-2.0
/* extpmu record: stock perf record, plus what it needs to name firmware's functions. */

#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <extpmu/a53.h>

#include "util/command.h"
#include "cmd/record-options.h"
#include "data/file.h"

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

static void add_arguments(struct perf_run *perf, const struct record_options *options,
			  bool runs_linux)
{
	/* Linux's own tasks would only slow the start and fill the file. */
	static char * const firmware_only[] = {
		"--synth=no", "--no-buildid", "--no-bpf-event", NULL
	};
	bool may_sample_linux = runs_linux;

	perf_add_all(perf, (char *[]) { "record", "-a", "-o", (char *)options->output, NULL });
	if (!options->has_events && !runs_linux)
		perf_add_all(perf, firmware_only);
	if (!options->has_events)
		perf_add_all(perf, (char *[]) { "-e", aim_at_core("a53_pc", options->core), NULL });
	for (size_t i = 0; i < options->count; i++) {
		const struct perf_argument *argument = &options->arguments[i];

		perf_add(perf, argument->is_events ? aim_at_core(argument->text, options->core) :
						     argument->text);
		may_sample_linux |= argument->is_events && strstr(argument->text, "a53_pmu");
	}
	/* Without this, perf 6.1 follows programs only while they run on the reader. */
	if (may_sample_linux)
		perf_add_all(perf, (char *[]) { "-e", "dummy:u", NULL });
}

/* Return: whether the pipe gave a byte before it closed or we were told to stop. */
static bool await_start(int started)
{
	enum wake wake;
	char byte;

	do {
		wake = signals_wait(started, FOR_EVER);
	} while (wake != WAKE_READABLE && wake != WAKE_STOP);
	return wake == WAKE_READABLE && read(started, &byte, 1) == 1;
}

/*
 * perf is kept away from our signals, but COMMAND must get them. So we run COMMAND, and
 * perf runs a stand-in, which says when recording has begun and ends when its input does.
 */
static int run_perf(struct perf_run *perf, struct command *command)
{
	int input[2], started[2], ret = 0;

	if (pipe2(input, O_CLOEXEC) || pipe2(started, O_CLOEXEC) || fcntl(started[1], F_SETFD, 0))
		return fail("cannot make a pipe to perf: %m");
	perf_add_all(perf, (char *[]) { "--", "/bin/sh", "-c", "echo >$0; read end; :", NULL });
	perf_add(perf, text_of("/proc/self/fd/%d", started[1]));
	or_exit(perf_start(perf, input[0]));
	close(input[0]);
	close(started[1]);

	if (await_start(started[0])) {
		ret = command_run(command);
		/* The pipe closes if perf ends first, as it does at --max-size. */
		while (!ret && command_wait(command, started[0], FOR_EVER) == WAKE_TIMEOUT)
			continue;
	}
	close(input[1]);
	command_stop(command);
	return perf_wait(perf) ?: ret;
}

static void add_to_build_id_cache(const char *folder, const struct firmware *firmware)
{
	int copy = open(text_of("%s/%s", folder, firmware->kept_as), O_RDONLY | O_CLOEXEC);
	struct perf_run perf = {};

	/* perf 6.1 may make a copy that all can read, so the folder round it must be private. */
	umask(0077);
	/* --add splits a path at its commas, so it gets a name that has none. */
	perf_add_all(&perf, (char *[]) { "buildid-cache", "--add=/proc/self/fd/0", NULL });
	if (copy < 0 || perf_start(&perf, copy) || perf_wait(&perf))
		warnx("perf will find the symbols only when run in %s", folder);
}

static bool judge_samples(const struct recording *recording, const struct firmware *firmware,
			  int core, bool runs_linux)
{
	struct sample_census census =
		recording_census(recording, firmware, EXTPMU_A53_FIRMWARE_PID(core));
	size_t outside = census.total - census.in_functions;

	if (!census.total) {
		if (census.complete && !runs_linux)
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

/* With any other CPU, perf would fail with no reason given. */
static void check_cpus(const char *cpus, char *pmu)
{
	int reader = reader_of_pmu(pmu);

	if (cpus && strcmp(cpus, text_of("%d", reader)))
		errx(EXIT_USAGE,
		     "-C can name only CPU %d, which reads %s; choose the core with --core",
		     reader, basename(pmu));
}

int record_main(int argc, char **argv)
{
	struct record_options options;
	struct recording recording;
	struct perf_run perf = {};
	struct firmware firmware;
	struct command command;
	struct stat before = {};
	char *folder, *pmu;
	int kernel_log, status;
	bool runs_linux;

	record_options_parse(&options, argc, argv);
	if (options.elf)
		firmware_open(&firmware, options.elf);
	else if (options.core == ANY_CORE)
		errx(EXIT_USAGE, "name the firmware's ELF file with --elf\n%s", record_usage);
	options.core = choose_core(options.core);
	pmu = text_of(PMU_FOLDER "/a53_pmu_%d", options.core);
	runs_linux = file_says(pmu, "runs", "linux");
	if (!options.elf && !runs_linux)
		errx(EXIT_USAGE, "core %d runs firmware; name its ELF with --elf", options.core);
	check_cpus(options.cpus, pmu);

	or_exit(signals_hold());
	folder = dirname(text_of("%s", options.output));
	if (options.elf)
		or_exit(firmware_keep(&firmware, folder));
	or_exit(command_prepare(&command, options.command));

	stat(options.output, &before);
	kernel_log = open_kernel_log();
	add_arguments(&perf, &options, runs_linux);
	status = -run_perf(&perf, &command);
	repeat_driver_messages(kernel_log);
	if (status)
		warnx("%s", error_message());
	if (is_same_file(&before, options.output) || !recording_open(&recording, options.output))
		errx(1, "perf made no recording");

	if (options.elf) {
		recording_add_firmware(&recording, &firmware,
				       EXTPMU_A53_FIRMWARE_PID(options.core));
		add_to_build_id_cache(folder, &firmware);
		if (!judge_samples(&recording, &firmware, options.core, runs_linux))
			status = 1;
	}
	command_reap(&command);
	return status ?: command.status;
}
