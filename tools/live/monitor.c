// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "firmware/memory.h"
#include "live/monitor.h"
#include "profile/census.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/text.h"

/* Below this load, a core that mostly sleeps or runs its idle code is called idle. */
#define MAX_IDLE_LOAD		2
#define MIN_RESTING_PERCENT	80

static void close_sampler(struct monitor *monitor)
{
	if (monitor->is_sampling)
		sampler_close(&monitor->sampler);
	monitor->is_sampling = false;
	monitor->lost_before = 0;
}

static int open_sampler(struct monitor *monitor)
{
	int ret = sampler_open_at(&monitor->sampler, monitor->pmu, &monitor->rtos.trial.reads,
				  monitor->options->period_ns);

	monitor->is_sampling = !ret;
	return ret;
}

int monitor_open(struct monitor *monitor, const struct cpu_pmu *pmu,
		 const struct monitor_options *options)
{
	static const struct imageset no_images;
	int ret;

	*monitor = (struct monitor) {
		.pmu = pmu, .options = options, .must_compare = true,
		.atlas = {
			.images = options->images, .idle_functions = options->idle_functions,
			.pmu = pmu, .resolver = options->resolver,
			.kernel_files = options->kernel_files,
		},
		.threads.with_ids = true,
		.kernel_level = file_says(pmu->path, "caps/kernel_level", "2") ? LEVEL_EL2 :
										 LEVEL_EL1,
	};
	if (!pmu->runs_linux)
		handlers_find(&monitor->handlers, options->images);
	ret = rtos_view_open(&monitor->rtos, pmu, pmu->runs_linux ? &no_images : options->images,
			     &options->reads, options->trial_rounds) ?: open_sampler(monitor);
	monitor->must_settle = !monitor->rtos.trial.saw_firmware;
	return ret ?: cpu_state_read(&monitor->state, pmu);
}

static void clear_samples(struct monitor *monitor)
{
	bool went_down = monitor->report.went_down;

	monitor->report = (struct report) { .went_down = went_down };
	monitor->hits.count = 0;
	monitor->stuck = (struct stuck) {
		.plan = &monitor->rtos.plan, .handlers = &monitor->handlers,
	};
	rtos_view_clear(&monitor->rtos);
	linux_load_clear(&monitor->threads);
}

void monitor_start(struct monitor *monitor)
{
	clear_samples(monitor);
	gauges_open(&monitor->gauges, monitor->pmu, monitor->options->with_counters);
	sampler_enable(&monitor->sampler, true);
}

static void count_level(struct monitor *monitor, const struct sample *sample,
			const struct place *place)
{
	struct report *report = &monitor->report;
	struct reading reading;
	enum level level = LEVEL_EL0_OR_EL1;

	if (sample->ip == cpu_asleep_ip())
		return;
	if (place->in_linux) {
		report->levels[false][place->in_kernel ? monitor->kernel_level : LEVEL_EL0]++;
	} else if (reading_decode(&reading, sample->raw, sample->raw_size)) {
		if (reading.record.flags & EXTPMU_A53_RECORD_EL2)
			level = LEVEL_EL2;
		if (reading.record.flags & EXTPMU_A53_RECORD_EL3)
			level = LEVEL_EL3;
		report->levels[!!(reading.record.flags & EXTPMU_A53_RECORD_SECURE)][level]++;
	}
}

static int take_sample(const struct sample *sample, void *context)
{
	struct monitor *monitor = context;
	struct place place = atlas_find(&monitor->atlas, sample);

	monitor->report.samples++;
	hits_add(&monitor->hits, &place);
	count_level(monitor, sample, &place);
	rtos_view_add(&monitor->rtos, sample);
	if (monitor->pmu->runs_linux)
		linux_load_add(&monitor->threads, sample, place.thread);
	return stuck_add(sample, &monitor->stuck);
}

/* The core may now run the build that we have, or no longer. */
static void follow_restart(struct monitor *monitor)
{
	monitor->report.went_down = true;
	monitor->must_compare = true;
	monitor->must_settle |= monitor->wrong_build ||
				monitor->rtos.trial.verdict.trust != VIEW_CURRENT;
	if (!monitor->wrong_build)
		return;
	free(monitor->wrong_build);
	monitor->wrong_build = NULL;
	monitor->atlas.images = monitor->options->images;
	clear_samples(monitor);
}

static int catch_up(struct monitor *monitor)
{
	unsigned long restarts = monitor->state.restarts;
	int ret = sampler_drain(&monitor->sampler, take_sample, monitor) ?:
		  cpu_state_read(&monitor->state, monitor->pmu);

	if (ret)
		return ret;
	if (monitor->state.restarts != restarts)
		follow_restart(monitor);
	stuck_add_state(&monitor->stuck, &monitor->state);
	gauges_yield(&monitor->gauges);
	return 0;
}

__s64 monitor_poll(struct monitor *monitor)
{
	__s64 now = monotonic_ns(), pause = monitor->options->poll_ns, next_ns;
	int ret = 0;

	if (now >= monitor->next_poll_ns) {
		ret = catch_up(monitor);
		/* At random, or it could always meet one phase of a control loop. */
		monitor->next_poll_ns = now + pause - random() % (pause / 2);
	}
	next_ns = monitor->next_poll_ns;
	if (monitor->pmu->runs_linux) {
		ret = ret ?: sampler_drain(&monitor->sampler, take_sample, monitor);
		next_ns = MIN(next_ns, now + SAMPLER_LINUX_POLL_NS);
	}
	pause = gauges_poll(&monitor->gauges);
	return ret ?: pause < 0 ? next_ns : MIN(now + pause, next_ns);
}

static int read_core(const void *pmu, bool cached, __u64 address, void *to, size_t size)
{
	return memory_read(pmu, cached, address, to, size);
}

static bool is_other_build(const struct monitor *monitor, const struct image *image,
			   const enum sampled *sampled)
{
	const struct memory_reader memory = { read_core, monitor->pmu };
	struct comparison result = image_compare(image, sampled, &memory);

	/* If one function differs, the others have not moved, and their lines still hold. */
	if (result.verdict == IMAGE_NEARLY_MATCHES)
		return sampled[result.first_changed - image->functions];
	return result.verdict == IMAGE_DIFFERS;
}

/* The wrong build's names would look as good as any. */
static void compare_images(struct monitor *monitor)
{
	const struct imageset *images = monitor->options->images;
	struct sample sample = { .pid = cpu_firmware_pid(monitor->pmu->core) };
	const enum sampled *sampled;
	struct census census;

	census_start(&census, images, monitor->pmu->core);
	for (size_t i = 0; i < monitor->hits.count; i++) {
		sample.ip = monitor->hits.at[i].address;
		if (!monitor->hits.at[i].in_linux)
			census_add(&sample, &census);
	}
	census_finish(&census);
	/* Those samples may all be from before the restart. */
	monitor->must_compare = !census.in_functions || monitor->report.went_down;

	sampled = census.sampled;
	for (size_t i = 0; i < images->count; sampled += images->images[i++].function_count) {
		const struct image *image = &images->images[i];

		if (!monitor->wrong_build && is_other_build(monitor, image, sampled))
			monitor->wrong_build =
				text_of("No names: the core runs another build than %s",
					image->path);
	}
	free(census.sampled);
	if (monitor->wrong_build) {
		monitor->atlas.images = NULL;
		hits_drop_names(&monitor->hits);
	}
}

static void note_strays(const struct monitor *monitor, struct report *report)
{
	size_t strays = 0;

	for (const struct place *at = monitor->hits.at; at < monitor->hits.at + monitor->hits.count;
	     at++)
		strays += !at->function && !at->in_linux && at->address != cpu_asleep_ip();
	if (2 * strays > report->samples && monitor->options->images->count)
		report_note(report, text_of("No --elf has a function there: %s",
					    "a wild jump, or the wrong ELF or offset"));
}

static void report_threads(struct monitor *monitor, struct report *report)
{
	const struct load *load = &monitor->threads.load;

	if (!file_says(monitor->pmu->path, "caps/task_ids", "1")) {
		report_note(report, text_of("No tasks: the kernel lacks CONFIG_PID_IN_CONTEXTIDR"));
		return;
	}
	linux_load_conclude(&monitor->threads);
	for (size_t i = 0; i < load->share_count; i++)
		shares_add(&report->tasks, text_of("%s", load->shares[i].name),
			   load->shares[i].samples);
	report->load_percent = load->percent;
}

static double percent_in_idle_code(const struct monitor *monitor, const struct report *report)
{
	const struct shares *functions = &report->functions;
	__u64 samples = 0;

	for (const struct share *at = functions->at; at < functions->at + functions->count; at++)
		if (at->place.address == cpu_asleep_ip() ||
		    atlas_is_idle(&monitor->atlas, &at->place))
			samples += at->samples;
	return report_percent(report, samples);
}

static void judge(struct monitor *monitor, struct report *report)
{
	/* NAN gives way in these. */
	double resting = fmax(percent_in_idle_code(monitor, report),
			      100 - report->gauges.awake_percent);
	bool hides_idle_task;

	/* An RTOS's idle task may spin in any function, so only its tasks give its load. */
	if (!report->tasks.count && !monitor->rtos.has_rtos)
		report->load_percent = 100 - resting;
	if (report->went_down || report->activity > CPU_ASLEEP)
		return;

	stuck_judge_all(&report->stuck, &monitor->stuck, &monitor->atlas);
	hides_idle_task = !report->stuck.place_count && report->tasks.count &&
			  report->tasks.at->is_idle;
	if (hides_idle_task && report->stuck.kind == CORE_STUCK)
		report->stuck.kind = CORE_IDLE;
	/* One small loop can hold both the work and the WFI. */
	if (report->stuck.kind == CORE_IDLE && report->load_percent >= MAX_IDLE_LOAD &&
	    !isnan(report->gauges.awake_percent))
		report->stuck.kind = CORE_MOVES;
	if (report->stuck.kind == CORE_MOVES && report->load_percent < MAX_IDLE_LOAD &&
	    resting > MIN_RESTING_PERCENT)
		report->stuck = (struct stuck_verdict) { .kind = CORE_IDLE };
}

int monitor_report(struct monitor *monitor, struct report *report)
{
	int ret = catch_up(monitor);

	if (ret)
		return ret;
	*report = monitor->report;
	report->activity = monitor->state.activity;
	report->lost = sampler_lost(&monitor->sampler) - monitor->lost_before;
	monitor->lost_before += report->lost;
	report->gauges = gauges_read(&monitor->gauges);
	report->load_percent = NAN;
	if (!report->samples)
		return 0;

	if (monitor->must_compare && monitor->options->images->count)
		compare_images(monitor);
	hits_share_out(&report->functions, &monitor->hits);
	if (monitor->wrong_build) {
		report_note(report, text_of("%s", monitor->wrong_build));
	} else if (monitor->pmu->runs_linux) {
		report_threads(monitor, report);
	} else {
		note_strays(monitor, report);
		rtos_view_report(&monitor->rtos, report);
	}
	judge(monitor, report);
	return 0;
}

int monitor_resume(struct monitor *monitor)
{
	bool settles = monitor->must_settle && monitor->rtos.is_active && monitor->report.samples &&
		       monitor->state.activity <= CPU_ASLEEP;
	int ret = 0;

	if (settles) {
		monitor->must_settle = false;
		close_sampler(monitor);
		ret = rtos_view_settle(&monitor->rtos) ?: open_sampler(monitor);
		if (!ret)
			sampler_enable(&monitor->sampler, true);
	}
	monitor->report.went_down = false;
	clear_samples(monitor);
	return ret;
}

void monitor_close(struct monitor *monitor)
{
	close_sampler(monitor);
	gauges_close(&monitor->gauges);
	rtos_view_close(&monitor->rtos);
	hits_free(&monitor->hits);
	handlers_free(&monitor->handlers);
	linux_load_clear(&monitor->threads);
	atlas_close(&monitor->atlas);
	free(monitor->wrong_build);
}
