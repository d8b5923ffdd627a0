// SPDX-License-Identifier: GPL-2.0
/* All that the stress tests know of each driver. */

#include <stdlib.h>
#include <sys/ioctl.h>

#include "stress.h"

#ifdef __aarch64__

#include "../a53/rig.h"
#include "../mvp/harness.h"

static struct device device;

static void start_firmware(void)
{
	reset_board();
	rig_start(CORE, 1);
}

static void disturb_firmware(void)
{
	if (one_in(20))
		board_command(CORE, ONE_OF(A53_START, A53_START, A53_HOLD_RESET, A53_POWER_OFF));
	else
		board_inject(CORE, REFILL, random() % 100000);
}

static void open_mvp(void)
{
	device_close(&device);
	device = open_fresh(0);
}

static void submit_something(void)
{
	struct extpmu_mvp_run run = noops(1 + random() % 100, 1, 1);
	unsigned int command = EXTPMU_MVP_RUN;

	/* It may never end. */
	if (one_in(4)) {
		run = hostile_program();
		run_until_signal(&device, &run, 1);
		return;
	}
	/* In the direction, the size or the number. */
	if (one_in(8))
		command ^= 1u << ONE_OF(0, 7, 16, 18, 20, 24, 29, 30, 31);
	if (one_in(8))
		run.options = random_word() >> random() % 64;
	ioctl(device.fd, command, one_in(30) ? (void *)random_word() : &run);
}

#endif

#ifndef __sh__

#include "../region/define.h"

static void define_regions(void)
{
	region_define_usual();
	region_make();
	region_try(in_code("exec", pass), in_code("return", pass));
	region_make();
	region_try(in_kernel("exec", "kernel_clone"), in_kernel("return", "kernel_clone"));
	open_on_self(source_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS), -1);
}

static void hit_triggers(void)
{
	if (one_in(4))
		one_in(2) ? begin() : finish();
	else
		pass(1);
}

#endif

const struct pmu pmus[] = {
#ifdef __aarch64__
	{ PMU, "extpmu_a53", REFILL_NAME, false, true, start_firmware, disturb_firmware },
	{ "a53_pmu_2", "extpmu_a53", "a53_inst_retired", false, true },
	{ "mvp_0", "extpmu_mvp", "mvp_noop", false, false, open_mvp, submit_something },
#endif
#ifdef __sh__
	{ "sh4", "extpmu_sh4", "branch_taken", true },
#else
	{ "region", "extpmu_region", "id=1,mode=1", true, true, define_regions, hit_triggers },
#endif
#ifdef __x86_64__
	{ "netburst", "extpmu_netburst", "branch_retired", true },
#endif
	{}
};

void release_pmus(void)
{
#ifdef __aarch64__
	device_close(&device);
#endif
#ifndef __sh__
	regions_clear();
#endif
}

struct perf_event_attr usual_attr(const struct pmu *pmu)
{
	struct perf_event_attr attr = event_attr(pmu->name, pmu->event);

	attr.disabled = 0;
	attr.inherit = pmu->per_task;
	return attr;
}

int open_usual(const struct pmu *pmu)
{
	if (pmu->per_task)
		return event_open_on(usual_attr(pmu), 0, -1, -1);
	return event_open(usual_attr(pmu), -1);
}
