// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "cmd/messages.h"
#include "cmd/stat-linux.h"
#include "cmd/stat-tasks.h"
#include "util/files.h"

bool stat_linux_open(struct stat_linux *threads, const struct cpu_pmu *pmu)
{
	*threads = (struct stat_linux) {};
	if (!file_says(pmu->path, "caps/task_ids", "1")) {
		warnx("no value for load: the kernel lacks CONFIG_PID_IN_CONTEXTIDR");
		return false;
	}
	if (sampler_open_with(&threads->sampler, pmu, "reads=0", SAMPLER_PERIOD_NS)) {
		warnx("no value for load: %s", error_message());
		return false;
	}
	threads->resolver = resolver_open_live(CLOCK_MONOTONIC);
	return true;
}

static int take_sample(const struct sample *sample, void *context)
{
	struct stat_linux *threads = context;
	/* With no address, the resolver reads no symbols. */
	const struct sample task = { .time = sample->time, .pid = sample->pid, .tid = sample->tid };

	linux_load_add(&threads->tally, sample, resolver_find(threads->resolver, &task).thread);
	return 0;
}

__s64 stat_linux_poll(struct stat_linux *threads)
{
	sampler_enable(&threads->sampler, true);
	or_exit(sampler_drain(&threads->sampler, take_sample, threads));
	return SAMPLER_LINUX_POLL_NS;
}

void stat_linux_report(struct stat_linux *threads, const struct fields *fields)
{
	__u64 lost = sampler_lost(&threads->sampler) - threads->lost_before;

	threads->lost_before += lost;
	or_exit(sampler_drain(&threads->sampler, take_sample, threads));
	linux_load_conclude(&threads->tally);
	print_load(fields, &threads->tally.load, lost, &threads->reason_given);
	threads->has_load |= !threads->tally.load.reason;
	linux_load_clear(&threads->tally);
}

void stat_linux_close(struct stat_linux *threads)
{
	sampler_close(&threads->sampler);
	linux_load_clear(&threads->tally);
	resolver_close(threads->resolver);
}
