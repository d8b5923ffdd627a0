// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "data/ring.h"
#include "data/walk.h"
#include "pmu/event.h"
#include "pmu/sysfs.h"
#include "profile/census.h"
#include "util/alloc.h"
#include "util/text.h"

#define LOOK_US		4000
#define LOOK_PERIOD_NS	200000

void census_start(struct census *census, const struct imageset *images, int core)
{
	*census = (struct census) {
		.pid = core == ANY_CORE ? 0 : cpu_firmware_pid(core),
		/* The last entry is for samples that are in no function. */
		.sampled = checked(calloc(images->function_count + 1, sizeof(*census->sampled))),
		.images = images,
	};
}

int census_add(const struct sample *sample, void *context)
{
	struct census *census = context;
	struct location place;

	census->of_any_kind++;
	if (!cpu_is_firmware_pid(sample->pid))
		return 0;
	census->pid = census->pid ?: sample->pid;
	census->has_samples |= sample->pid == census->pid;
	census->has_other_cores |= sample->pid != census->pid;
	if (sample->pid != census->pid || sample->ip == cpu_asleep_ip())
		return 0;

	place = imageset_at(census->images, sample->ip);
	census->latest[census->total++ % CENSUS_LATEST] = place.number;
	census->sampled[place.number] = SAMPLED_EARLIER;
	if (place.function)
		census->in_functions++;
	else
		census->stray = sample->ip;
	return 0;
}

void census_finish(struct census *census)
{
	for (size_t i = 0; i < MIN(census->total, CENSUS_LATEST); i++)
		census->sampled[census->latest[i]] = SAMPLED_JUST_NOW;
}

int census_take(struct census *census, const struct data_file *file,
		const struct imageset *images, int core)
{
	const struct visitor visitor = { .sample = census_add, .context = census };
	int ret;

	census_start(census, images, core);
	ret = file_walk(file, &visitor);
	census_finish(census);
	return ret;
}

void census_take_now(struct census *census, const struct cpu_pmu *pmu,
		     const struct imageset *images)
{
	__autofree char *name = text_of("%spc", pmu->prefix);
	struct sample_event event = {
		.attr = {
			.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID,
			.sample_period = LOOK_PERIOD_NS,
		},
	};
	struct ring ring = {};
	int fd;

	census_start(census, images, pmu->core);
	if (event_from_terms(&event.attr, pmu->path, name))
		return;
	fd = event_open(event.attr, -1, pmu_reader(pmu->path), -1);
	if (fd < 0)
		return;
	if (!ring_map(&ring, fd, getpagesize())) {
		usleep(LOOK_US);
		ring_drain(&ring, &event, census_add, census);
	}
	ring_unmap(&ring);
	close(fd);
	census_finish(census);
}
