// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/batches.h"
#include "cmd/messages.h"
#include "cmd/names.h"
#include "cmd/record-capture.h"
#include "cmd/record-perf.h"
#include "cmd/record-stale.h"
#include "cmd/record.h"
#include "cmd/stacks.h"
#include "cmd/tasks.h"
#include "firmware/keep.h"
#include "pmu/isolation.h"
#include "pmu/sysfs.h"
#include "profile/annotate.h"
#include "tasks/plan-file.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/text.h"

/* Held back, so that there is room to finish the file if the samples fill the disk. */
#define ROOM_FOR_NAMES (32 << 10)
/* A task needs only its TID. So few readings keep samples cheap, and still test the view. */
#define SAMPLES_PER_READING 32

/* Return: false if the names are known to be of no use, or something is withheld. */
static bool name_samples(const struct recording *recording, struct data_file *file,
			 const struct census *census)
{
	const struct imageset *images = &recording->images;
	__u64 stale = check_images_after(images, recording->pmu, census, recording->matched_before);
	struct recorded recorded;
	bool is_whole;

	or_exit(recorded_open(&recorded, file, images,
			      !stale && (census->in_functions || !census->total)));
	or_exit(add_names(file, images, stale, census->pid, &recorded.findings.threads));
	is_whole = report_recorded(&recorded);
	if (!stale && check_fit(census))
		return finish_stacks(file, images, census->pid) && is_whole;
	warnx("%s has every sample, but lacks those names; add them with 'extpmu symbolize'",
	      file->path);
	return false;
}

static bool is_same_file(const struct stat *before, const char *path)
{
	struct stat after = {};

	stat(path, &after);
	return after.st_ino == before->st_ino &&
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

static void prepare_reads(struct recording *recording)
{
	const struct record_options *options = &recording->options;
	struct trial trial;

	settle_plan(&trial, &recording->plan, recording->pmu);
	recording->layout = trial.reads;
	/* A task's name comes with a reading, and --last may keep just one sample of that task. */
	if (!options->reads.watch_count && !options->flight.last_ns)
		recording->layout.record_every = SAMPLES_PER_READING;
	or_exit(reads_define(&recording->reads, recording->pmu, &recording->layout));
	recording->tag = plan_tag(&recording->plan);
}

static void prepare(struct recording *recording)
{
	const struct record_options *options = &recording->options;
	bool has_reads = options->reads.source || options->reads.watch_count;
	struct imageset *images = &recording->images;
	const struct cpu_pmu *pmu;

	/* Before any work. If there is no such core, that is said after the files are checked. */
	keep_off_core(cpu_pmu_choose(&pmu, options->core) ? NULL : pmu);
	recording->folder = dirname(text_of("%s", options->output));
	for (size_t i = 0; i < options->elf_count; i++)
		add_image(images, options->elfs[i]);
	if (options->stacks.size)
		check_stack_images(images);
	if (has_reads)
		or_exit(plan_open(&recording->plan, images, &options->reads));
	recording->pmu = choose_pmu(options);
	or_exit(signals_hold());
	if (images->count)
		recording->matched_before = check_images_before(images, recording->pmu);
	if (has_reads)
		prepare_reads(recording);
}

/* Puts what goes with the recording in its folder. */
static int keep_firmware(struct recording *recording)
{
	int ret = imageset_keep(&recording->images, recording->folder);

	return ret || !recording->tag ? ret : plan_save(&recording->plan, recording->folder);
}

/* Return: whether only perf record can do what was asked. Otherwise the events are parsed. */
static bool needs_perf(const struct recording *recording, struct record_events *events)
{
	const struct record_options *options = &recording->options;
	const char *cause = options->for_perf_only;

	if (!cause && !events_parse(events, recording))
		return false;
	if (!cause)
		or_exit(events_check_kind(recording));
	cause = cause ? text_of("only perf record knows '%s'", cause) : error_message();
	if (is_flight(&options->flight))
		errx(EXIT_USAGE, "%s; --last, --until and --until-stuck work without perf", cause);
	if (options->stacks.size)
		errx(EXIT_USAGE, "%s; --stacks works without perf", cause);
	if (options->settings.frequency > NS_PER_SECOND / EXTPMU_A53_TIMER_PERIOD ||
	    (!options->has_events && options->settings.period &&
	     options->settings.period < EXTPMU_A53_TIMER_PERIOD))
		errx(EXIT_USAGE, "%s, and perf samples at up to 100 kHz", cause);
	if (recording->pmu->runs_linux || affinity_has_isolated_cpus())
		warnx("%s; so perf takes the samples, and it interrupts every CPU", cause);
	return true;
}

static void warn_of(int error, int *status)
{
	if (!error)
		return;
	warnx("%s", error_message());
	*status = *status ?: -error;
}

/* Return: 0, or the exit status for what went wrong. */
static int take_samples(struct recording *recording, struct capture *capture,
			struct command *command)
{
	bool by_perf = needs_perf(recording, &capture->events);
	bool writes_at_end = recording->options.flight.last_ns;
	int status = 0, room = -1, ret;

	watch_driver_messages();
	if (!by_perf)
		or_exit(capture_prepare(capture, recording));
	if (!writes_at_end)
		or_exit(keep_firmware(recording));
	or_exit(command_prepare(command, recording->options.command));

	if (!writes_at_end)
		room = reserve_room(recording->folder, ROOM_FOR_NAMES);
	ret = by_perf ? record_with_perf(recording, command) : capture_run(capture, command);
	repeat_driver_messages();
	warn_of(ret, &status);
	if (recording->options.stacks.size)
		report_halts(recording->pmu);

	/* The samples cannot be had again, so they are written even if this fails. */
	ret = writes_at_end ? keep_firmware(recording) : 0;
	warn_of(ret, &status);
	if (ret)
		recording->images.count = 0;
	if (!by_perf)
		warn_of(capture_finish(capture), &status);
	if (room >= 0)
		close(room);
	return status;
}

/* Return: as name_samples(). */
static bool finish(const struct recording *recording, const struct narrator *narrator)
{
	const struct cpu_pmu *pmu = recording->pmu;
	struct data_file file;
	struct census census;
	bool is_whole = true;

	if (file_open_to_edit(&file, recording->options.output))
		errx(1, "there is no recording: %s", error_message());
	or_exit(rescue_if_needed(&file, pmu));
	or_exit(census_take(&census, &file, &recording->images, pmu->core));
	if (!census.of_any_kind)
		warnx("core %d gave no sample; 'extpmu status' may say why", pmu->core);

	or_exit(annotate_modules(&file, narrator->late_modules, narrator->late_count));
	/* On a core that Linux runs, an ELF is for what a hypervisor or the Secure world did. */
	if (recording->images.count && (census.has_samples || !pmu->runs_linux))
		is_whole = name_samples(recording, &file, &census);
	else if (census.has_samples && !pmu->runs_linux)
		warnx("%s has no names yet; add them with 'extpmu symbolize'", file.path);
	is_whole &= finish_batches(&file);
	if (census.of_any_kind && !recording->options.settings.quiet)
		warnx("wrote %zu samples to %s", census.of_any_kind, file.path);
	return is_whole;
}

/* The command's own status must not pass for a trigger's. */
static int status_of_command(const struct recording *recording, const struct command *command)
{
	bool is_triggers = command->status >= TRIGGER_FUNCTION && command->status <= TRIGGER_RESET;

	if (!is_triggers || !is_flight(&recording->options.flight))
		return command->status;
	warnx("the command exited with %d", command->status);
	return 1;
}

int record_main(int argc, char **argv)
{
	struct recording recording = {};
	struct record_options *options = &recording.options;
	struct capture capture = {};
	struct command command;
	struct stat before = {};
	bool is_whole;
	int status;

	record_options_parse(options, argc, argv);
	/* main() has given us its own arguments, less the first. */
	recording.argv = argv - 1;
	prepare(&recording);

	stat(options->output, &before);
	status = take_samples(&recording, &capture, &command);
	if (is_same_file(&before, options->output))
		errx(1, "there is no recording");
	is_whole = finish(&recording, &capture.narrator);
	if (!options->settings.no_cache)
		cache_linux_names(&capture.narrator);
	command_reap(&command);
	if (status || capture.triggers.fired)
		return status ?: (int)capture.triggers.fired;
	return is_whole ? status_of_command(&recording, &command) : 1;
}
