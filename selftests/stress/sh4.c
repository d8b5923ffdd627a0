// SPDX-License-Identifier: GPL-2.0
/* How to stress the sh4 PMU. */

#include <err.h>

#include "../sh4/loops.h"
#include "../sh4/model.h"
#include "stress.h"

static void open_model(void)
{
	if (!model_open())
		errx(1, "the stress tests need the emulated board");
}

static void inject_many(void)
{
	model_inject(UBC_A_MATCH, random_word() >> (18 + random() % 46));
	loop_of_yields(2);
}

static __u64 count_matches(unsigned int wanted)
{
	int fd = start_event("ubc_a_match", 0);

	model_inject(UBC_A_MATCH, wanted);
	return event_count(fd);
}

const struct pmu sh4_pmu = {
	.name = "sh4",
	.module = "extpmu_sh4",
	.event = "ubc_a_match",
	.per_task = true,
	.prepare = open_model,
	.work = inject_many,
	.count = count_matches,
};
