// SPDX-License-Identifier: GPL-2.0
#include "data/walk.h"
#include "pmu/cpu.h"
#include "profile/census.h"

struct counter {
	struct census *census;
	const struct imageset *images;
	__u32 pid;
};

static int count_sample(const struct sample *sample, void *context)
{
	struct counter *counter = context;
	struct census *census = counter->census;

	if (sample->pid == counter->pid && sample->ip != cpu_asleep_ip()) {
		census->total++;
		census->in_functions += !!imageset_at(counter->images, sample->ip).function;
	}
	return 0;
}

int census_take(struct census *census, const struct data_file *file,
		const struct imageset *images, __u32 pid)
{
	struct counter counter = { census, images, pid };
	const struct visitor visitor = { .sample = count_sample, .context = &counter };

	*census = (struct census) {};
	return file_walk(file, &visitor);
}
