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

/* So many of the last samples count as "just now". */
#define LATEST		16
#define LOOK_US		4000
#define LOOK_PERIOD_NS	200000

struct counter {
	struct census *census;
	const struct imageset *images;
	size_t latest[LATEST];
};

static void start(struct counter *counter, __u32 pid)
{
	/* The last entry is for samples that are in no function. */
	enum sampled *sampled = calloc(counter->images->function_count + 1, sizeof(*sampled));

	*counter->census = (struct census) { .pid = pid, .sampled = checked(sampled) };
}

static int count_sample(const struct sample *sample, void *context)
{
	struct counter *counter = context;
	struct census *census = counter->census;
	struct location place;

	if (!cpu_is_firmware_pid(sample->pid))
		return 0;
	census->pid = census->pid ?: sample->pid;
	census->has_samples |= sample->pid == census->pid;
	census->has_other_cores |= sample->pid != census->pid;
	if (sample->pid != census->pid || sample->ip == cpu_asleep_ip())
		return 0;

	place = imageset_at(counter->images, sample->ip);
	counter->latest[census->total++ % LATEST] = place.number;
	census->sampled[place.number] = SAMPLED_EARLIER;
	if (place.function)
		census->in_functions++;
	else
		census->stray = sample->ip;
	return 0;
}

static void finish(const struct counter *counter)
{
	for (size_t i = 0; i < MIN(counter->census->total, LATEST); i++)
		counter->census->sampled[counter->latest[i]] = SAMPLED_JUST_NOW;
}

int census_take(struct census *census, const struct data_file *file,
		const struct imageset *images, int core)
{
	struct counter counter = { .census = census, .images = images };
	const struct visitor visitor = { .sample = count_sample, .context = &counter };
	int ret;

	start(&counter, core == ANY_CORE ? 0 : cpu_firmware_pid(core));
	ret = file_walk(file, &visitor);
	finish(&counter);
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
	struct counter counter = { .census = census, .images = images };
	struct ring ring = {};
	int fd;

	start(&counter, cpu_firmware_pid(pmu->core));
	if (event_from_terms(&event.attr, pmu->path, name))
		return;
	fd = event_open(event.attr, -1, pmu_reader(pmu->path), -1);
	if (fd < 0)
		return;
	if (!ring_map(&ring, fd, getpagesize())) {
		usleep(LOOK_US);
		ring_drain(&ring, &event, count_sample, &counter);
	}
	ring_unmap(&ring);
	close(fd);
	finish(&counter);
}
