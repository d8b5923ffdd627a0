// SPDX-License-Identifier: GPL-2.0
/* How to stress the region PMU. */

#include "../region/define.h"
#include "stress.h"

/* Regions 1 to 3, and a source. */
static void define_regions(void)
{
	region_define_usual();
	region_make();
	region_try(in_code("exec", pass), in_code("return", pass));
	region_make();
	region_try(in_kernel("exec", "kernel_clone"), in_kernel("return", "kernel_clone"));
	open_on_self(source_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS), -1);
}

static void choose_region(struct perf_event_attr *attr)
{
	static __u64 first_id;

	first_id = first_id ?: event_attr("region", "id=1").config;
	attr->config |= first_id * ONE_OF(1, 1, 1, 2, 2, 2, 3, 4);
	if (attr->sample_period && !one_in(4))
		attr->sample_period = 1;
}

static void hit_triggers(void)
{
	if (one_in(8))
		begin();
	else if (one_in(8))
		finish();
	else
		pass(1);
}

static __u64 count_ticks(unsigned int wanted)
{
	struct statistics all = measure_ticks(in_code("exec", begin), in_code("exec", finish));

	pass(wanted / 2);
	pass(wanted);
	pass(wanted / 3);
	return event_count(all.fds[EXTPMU_REGION_MAX]);
}

const struct pmu region_pmu = {
	.name = "region",
	.module = "extpmu_region",
	.event = "id=1,mode=1",
	.per_task = true,
	.privileged = true,
	.prepare = define_regions,
	.release = regions_clear,
	.vary = choose_region,
	.work = hit_triggers,
	.count = count_ticks,
};
