// SPDX-License-Identifier: GPL-2.0
/* The kinds of core that the driver serves. */

#include <linux/module.h>

#include <asm/cputype.h>

#include "cpu-type.h"
#include "events-a53.h"

static const struct of_device_id cortex_a53_linux_pmus[] = {
	{ .compatible = "arm,cortex-a53-pmu" },
	{ .compatible = "arm,armv8-pmuv3" },
	{}
};

static const struct a53_cpu_type cortex_a53 = {
	.name = "Cortex-A53",
	.prefix = "a53",
	.midr = MIDR_CORTEX_A53,
	.pidr = { [A53_PMU_FRAME] = 0xbb9d3, [A53_DEBUG_FRAME] = 0xbbd03 },
	.devarch = { [A53_PMU_FRAME] = 0x47702a16, [A53_DEBUG_FRAME] = 0x47706a15 },
	.event_counters = GENMASK(5, 0),
	.events = a53_events,
	/* Those that both a ZynqMP's manual (UG1087) and an RK3399 announce. */
	.usual_common_events = 0x63ffbfff,
	.max_cycles_per_ns = 2,
	.max_events_per_cycle = 2,
	.pc_frame = A53_DEBUG_FRAME,
	.linux_pmus = cortex_a53_linux_pmus,
	.core_affinity_level = 0,
	.cores_per_cluster = 4,
};

const struct of_device_id a53_of_match[] = {
	{ .compatible = "arm,cortex-a53-external-pmu", .data = &cortex_a53 },
	{}
};
MODULE_DEVICE_TABLE(of, a53_of_match);
