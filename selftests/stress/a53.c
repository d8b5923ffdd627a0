// SPDX-License-Identifier: GPL-2.0
/* How to stress the A53 PMUs: one that watches firmware, and one that watches Linux. */

#include <stdlib.h>

#include <extpmu/a53.h>

#include "../a53/linux.h"
#include "stress.h"

static void start_firmware(void)
{
	reset_board();
	/* Where they are ignored, no driver can survive a power-down in mid-burst. */
	board_switch(CORE, A53_HONOUR_POWER_REQUESTS, true);
	rig_start(CORE, 1);
}

/* These have code of their own. */
static void favour_pseudo_events(struct perf_event_attr *attr)
{
	if (one_in(4))
		attr->config = one_in(4) ? EXTPMU_A53_LOST_TIME : EXTPMU_A53_PC;
}

static void disturb_firmware(void)
{
	if (one_in(20))
		board_command(CORE, ONE_OF(A53_START, A53_START, A53_HOLD_RESET, A53_POWER_OFF));
	else
		board_inject(CORE, REFILL, random() % 100000);
}

static __u64 count_refills(unsigned int wanted)
{
	int fd = start_counting(REFILL_NAME);

	board_inject(CORE, REFILL, wanted);
	return event_count(fd);
}

static __u64 count_loads(unsigned int wanted)
{
	int fd = event_open(user_loads_attr(OUR_PMU), -1);

	run_on_cpu(0);
	event_enable(fd);
	return count_user_loads(fd, OUR_CORE, wanted);
}

const struct pmu a53_firmware_pmu = {
	.name = PMU,
	.module = "extpmu_a53",
	.event = REFILL_NAME,
	.privileged = true,
	.prepare = start_firmware,
	.vary = favour_pseudo_events,
	.work = disturb_firmware,
	.count = count_refills,
};

const struct pmu a53_linux_pmu = {
	.name = OUR_PMU,
	.module = "extpmu_a53",
	.event = "a53_inst_retired",
	.privileged = true,
	.vary = favour_pseudo_events,
	.count = count_loads,
};
