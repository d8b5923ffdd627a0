// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/messages.h"
#include "cmd/names.h"
#include "cmd/record-options.h"
#include "cmd/record-stale.h"
#include "cmd/record.h"
#include "cmd/tasks.h"
#include "firmware/keep.h"
#include "pmu/cpu.h"
#include "pmu/sysfs.h"
#include "tasks/plan-file.h"
#include "util/command.h"
#include "util/files.h"
#include "util/spawn.h"
#include "util/text.h"

/* Held back from perf, so that there is room to finish the file if perf fills the disk. */
#define ROOM_FOR_NAMES (32 << 10)
/* A task needs only its TID. So few readings keep samples cheap, and still test the view. */
#define SAMPLES_PER_READING 32

struct recording {
	struct record_options options;
	struct imageset images;
	const struct cpu_pmu *pmu;
	/* What check_images_before() returned. */
	__u64 matched_before;
	/* For --tasks and --watch. Without them, the tag is 0. */
	struct defined_reads reads;
	__u32 tag;
};

static char *aim_events(const struct recording *recording, const char *events)
{
	char *aimed = cpu_pmu_aim_events(recording->pmu, events);

	if (!recording->tag)
		return aimed;
	return reads_add_to_events(&recording->reads, recording->tag, recording->pmu, aimed);
}

static void add_arguments(struct perf_run *perf, const struct recording *recording)
{
	const struct record_options *options = &recording->options;
	const struct cpu_pmu *pmu = recording->pmu;
	/* Linux's own tasks would only slow the start and fill the file. */
	static char * const firmware_only[] = {
		"--synth=no", "--no-buildid", "--no-bpf-event", NULL
	};
	bool may_sample_linux = pmu->runs_linux;

	perf_add_all(perf, (char *[]) { "record", "-a", "-o", (char *)options->output, NULL });
	if (!options->has_events && !pmu->runs_linux)
		perf_add_all(perf, firmware_only);
	if (recording->tag)
		perf_add(perf, "--raw-samples");
	if (!options->has_events) {
		perf_add(perf, "-e");
		perf_add(perf, aim_events(recording, text_of("%spc", pmu->prefix)));
	}
	for (size_t i = 0; i < options->count; i++) {
		const char *text = options->arguments[i].text;
		bool is_events = options->arguments[i].is_events;

		perf_add(perf, is_events ? aim_events(recording, text) : text);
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
		while (!ret && !perf_has_ended(perf) &&
		       command_wait(command, started[0], FOR_EVER) == WAKE_TIMEOUT)
			continue;
	}
	close(input[1]);
	command_stop(command);
	return perf_wait(perf) ?: ret;
}

/* Return: false if the names are known to be of no use, or something is withheld. */
static bool name_samples(const struct recording *recording, struct data_file *file)
{
	const struct imageset *images = &recording->images;
	const struct cpu_pmu *pmu = recording->pmu;
	struct recorded recorded;
	struct census census;
	bool is_whole;
	__u64 stale;

	or_exit(census_take(&census, file, images, pmu->core));
	if (!census.total && !pmu->runs_linux)
		warnx("core %d gave no sample; 'extpmu status' may say why", pmu->core);
	stale = check_images_after(images, pmu, &census, recording->matched_before);
	or_exit(recorded_open(&recorded, file, images,
			      !stale && (census.in_functions || !census.total)));
	or_exit(add_names(file, images, stale, census.pid, &recorded.findings.threads));
	is_whole = report_recorded(&recorded);
	if (!stale && check_fit(&census))
		return is_whole;
	warnx("%s has every sample, but lacks those names; add them with 'extpmu symbolize'",
	      file->path);
	return false;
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
	/* With any other CPU, perf would fail with no reason given. */
	reader = pmu_reader(pmu->path);
	if (options->cpus && strcmp(options->cpus, text_of("%d", reader)))
		errx(EXIT_USAGE,
		     "-C can name only CPU %d, which reads core %d; choose the core with --core",
		     reader, pmu->core);
	return pmu;
}

static void prepare_reads(struct recording *recording, struct plan *plan, const char *folder)
{
	struct trial trial;

	settle_plan(&trial, plan, recording->pmu);
	if (!recording->options.reads.watch_count)
		trial.reads.record_every = SAMPLES_PER_READING;
	or_exit(reads_define(&recording->reads, recording->pmu, &trial.reads));
	or_exit(plan_save(plan, folder, &recording->tag));
	plan_close(plan);
}

/* Return: the folder of the output, in which the images are now kept. */
static const char *prepare(struct recording *recording)
{
	const struct record_options *options = &recording->options;
	const char *folder = dirname(text_of("%s", options->output));
	bool has_reads = options->reads.source || options->reads.watch_count;
	struct imageset *images = &recording->images;
	struct plan plan;

	for (size_t i = 0; i < options->elf_count; i++)
		add_image(images, options->elfs[i]);
	if (has_reads)
		or_exit(plan_open(&plan, images, &options->reads));
	recording->pmu = choose_pmu(options);
	or_exit(signals_hold());
	if (images->count) {
		recording->matched_before = check_images_before(images, recording->pmu);
		or_exit(imageset_keep(images, folder));
	}
	if (has_reads)
		prepare_reads(recording, &plan, folder);
	return folder;
}

/* Return: as name_samples(). */
static bool finish(const struct recording *recording)
{
	struct data_file file;

	if (file_open_to_edit(&file, recording->options.output))
		errx(1, "perf made no recording: %s", error_message());
	or_exit(rescue_if_needed(&file, recording->pmu));
	if (recording->images.count)
		return name_samples(recording, &file);
	if (!recording->pmu->runs_linux)
		warnx("%s has no names yet; add them with 'extpmu symbolize'", file.path);
	return true;
}

int record_main(int argc, char **argv)
{
	struct recording recording = {};
	struct record_options *options = &recording.options;
	struct perf_run perf = {};
	struct command command;
	struct stat before = {};
	const char *folder;
	int status, room;

	record_options_parse(options, argc, argv);
	folder = prepare(&recording);
	or_exit(command_prepare(&command, options->command));

	stat(options->output, &before);
	watch_driver_messages();
	add_arguments(&perf, &recording);
	room = reserve_room(folder, ROOM_FOR_NAMES);
	status = -run_perf(&perf, &command);
	if (room >= 0)
		close(room);
	repeat_driver_messages();
	if (status)
		warnx("%s", error_message());
	if (is_same_file(&before, options->output))
		errx(1, "perf made no recording");

	if (!finish(&recording))
		status = 1;
	command_reap(&command);
	return status ?: command.status;
}
