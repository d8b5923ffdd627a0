// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/messages.h"
#include "cmd/record-options.h"
#include "cmd/record.h"
#include "firmware/keep.h"
#include "firmware/memory.h"
#include "pmu/cpu.h"
#include "pmu/sysfs.h"
#include "profile/annotate.h"
#include "profile/census.h"
#include "util/command.h"
#include "util/spawn.h"
#include "util/text.h"

/* Up to one sample in so many may fit no function, as in a ROM or a stub. */
#define SAMPLES_PER_STRAY 20

static void add_arguments(struct perf_run *perf, const struct record_options *options,
			  const struct cpu_pmu *pmu)
{
	/* Linux's own tasks would only slow the start and fill the file. */
	static char * const firmware_only[] = {
		"--synth=no", "--no-buildid", "--no-bpf-event", NULL
	};
	bool may_sample_linux = pmu->runs_linux;

	perf_add_all(perf, (char *[]) { "record", "-a", "-o", (char *)options->output, NULL });
	if (!options->has_events && !pmu->runs_linux)
		perf_add_all(perf, firmware_only);
	if (!options->has_events) {
		perf_add(perf, "-e");
		perf_add(perf, cpu_pmu_aim_events(pmu, text_of("%spc", pmu->prefix)));
	}
	for (size_t i = 0; i < options->count; i++) {
		const char *text = options->arguments[i].text;
		bool is_events = options->arguments[i].is_events;

		perf_add(perf, is_events ? cpu_pmu_aim_events(pmu, text) : text);
		may_sample_linux |= is_events && cpu_pmu_is_named(pmu, text);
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

static void add_to_build_id_cache(const char *folder, const struct image *image)
{
	int copy = open(text_of("%s/%s", folder, image->copies->path), O_RDONLY | O_CLOEXEC);
	struct perf_run perf = {};

	/* perf 6.1 may make a copy that all can read, so the folder round it must be private. */
	umask(0077);
	/* --add splits a path at its commas, so it gets a name that has none. */
	perf_add_all(&perf, (char *[]) { "buildid-cache", "--add=/proc/self/fd/0", NULL });
	if (copy < 0 || perf_start(&perf, copy) || perf_wait(&perf))
		warnx("perf will find the symbols only when run in %s", folder);
}

/* Return: false if there are samples, and none fits a function. */
static bool check_fit(const struct census *census, const struct image *image,
		      const struct cpu_pmu *pmu)
{
	size_t outside = census->total - census->in_functions, differences;

	if (!census->total) {
		if (!pmu->runs_linux)
			warnx("core %d gave no sample; 'extpmu status' may say why", pmu->core);
		return true;
	}
	if (outside * SAMPLES_PER_STRAY > census->total) {
		warnx("%s looks like the wrong ELF: %zu of %zu samples fit none of its functions",
		      image->path, outside, census->total);
		return census->in_functions;
	}
	differences = image_compare_with_memory(image);
	if (differences)
		warnx("%s looks like the wrong ELF: %zu words of code differ from those in memory",
		      image->path, differences);
	return true;
}

/* Return: as check_fit(). */
static bool add_names(const struct data_file *file, const struct imageset *images,
		      const struct cpu_pmu *pmu, const char *folder)
{
	__u32 pid = cpu_firmware_pid(pmu->core);
	struct census census;

	or_exit(annotate_recording(file, images, pid));
	add_to_build_id_cache(folder, images->images);
	or_exit(census_take(&census, file, images, pid));
	return check_fit(&census, images->images, pmu);
}

static bool is_same_file(const struct stat *before, const char *path)
{
	struct stat after;

	return !stat(path, &after) && after.st_ino == before->st_ino &&
	       !memcmp(&after.st_mtim, &before->st_mtim, sizeof(after.st_mtim));
}

static const struct cpu_pmu *choose_pmu(const struct record_options *options)
{
	const struct cpu_pmu *pmu;
	int reader;

	or_exit(cpu_pmu_choose(&pmu, options->core));
	if (!options->elf && !pmu->runs_linux)
		errx(EXIT_USAGE, "core %d runs firmware; name its ELF with --elf", pmu->core);
	/* With any other CPU, perf would fail with no reason given. */
	reader = pmu_reader(pmu->path);
	if (options->cpus && strcmp(options->cpus, text_of("%d", reader)))
		errx(EXIT_USAGE,
		     "-C can name only CPU %d, which reads core %d; choose the core with --core",
		     reader, pmu->core);
	return pmu;
}

int record_main(int argc, char **argv)
{
	struct record_options options;
	struct imageset images = {};
	const struct cpu_pmu *pmu;
	struct perf_run perf = {};
	struct command command;
	struct stat before = {};
	struct data_file file;
	const char *folder;
	int status;

	record_options_parse(&options, argc, argv);
	if (options.elf)
		or_exit(imageset_add_option(&images, options.elf));
	if (images.count && !images.images->has_lines)
		warnx("%s was built without -g, so perf will show functions but no source lines",
		      options.elf);
	pmu = choose_pmu(&options);

	or_exit(signals_hold());
	folder = dirname(text_of("%s", options.output));
	if (images.count)
		or_exit(imageset_keep(&images, folder));
	or_exit(command_prepare(&command, options.command));

	stat(options.output, &before);
	watch_driver_messages();
	add_arguments(&perf, &options, pmu);
	status = -run_perf(&perf, &command);
	repeat_driver_messages();
	if (status)
		warnx("%s", error_message());
	if (is_same_file(&before, options.output) || file_open(&file, options.output))
		errx(1, "perf made no recording");

	if (images.count && !add_names(&file, &images, pmu, folder))
		status = 1;
	command_reap(&command);
	return status ?: command.status;
}
