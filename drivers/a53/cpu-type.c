// SPDX-License-Identifier: GPL-2.0
/* The kinds of core that the driver serves. */

#include <linux/module.h>

#include <asm/cputype.h>

#include <uapi/extpmu/a53.h>

#include "cpu-type.h"
#include "events-arm.h"

static const struct a53_cpu_type cortex_a35 = {
	.name = "Cortex-A35",
	.prefix = "a35",
	.part = ARM_CPU_PART_CORTEX_A35,
	.events = &a35_events,
	.usual_common_events = 0x6fffffff,
	.max_cycles_per_ns = 2,
	.max_events_per_cycle = 2,
};

static const struct a53_cpu_type cortex_a53 = {
	.name = "Cortex-A53",
	.prefix = "a53",
	.part = ARM_CPU_PART_CORTEX_A53,
	.events = &a53_events,
	/* Those that both a ZynqMP's manual (UG1087) and an RK3399 announce. */
	.usual_common_events = 0x63ffbfff,
	.max_cycles_per_ns = 2,
	.max_events_per_cycle = 2,
};

static const struct a53_cpu_type cortex_a55 = {
	.name = "Cortex-A55",
	.prefix = "a55",
	.part = ARM_CPU_PART_CORTEX_A55,
	.events = &a55_events,
	/* Without the events of an L3 cache, which is optional. */
	.usual_common_events = 0x1f0a07f7fffffff,
	.max_cycles_per_ns = 3,
	.max_events_per_cycle = 4,
};

static const struct a53_cpu_type cortex_a57 = {
	.name = "Cortex-A57",
	.prefix = "a57",
	.part = ARM_CPU_PART_CORTEX_A57,
	.events = &a57_a72_events,
	.usual_common_events = 0x7fff0f3f,
	.max_cycles_per_ns = 3,
	.max_events_per_cycle = 4,
};

static const struct a53_cpu_type cortex_a72 = {
	.name = "Cortex-A72",
	.prefix = "a72",
	.part = ARM_CPU_PART_CORTEX_A72,
	.events = &a57_a72_events,
	.usual_common_events = 0x7fff0f3f,
	.max_cycles_per_ns = 3,
	.max_events_per_cycle = 4,
};

static const struct a53_cpu_type cortex_a76 = {
	.name = "Cortex-A76",
	.prefix = "a76",
	.part = ARM_CPU_PART_CORTEX_A76,
	.events = &a76_events,
	/* Without the events of an L3 cache, which is optional. */
	.usual_common_events = 0xf2a07f7fff0f3f,
	.max_cycles_per_ns = 4,
	.max_events_per_cycle = 8,
};

const struct a53_cpu_type a53_unknown_type = {
	.name = "generic Armv8 core",
	.prefix = "core",
	.events = &a53_architected_events,
	/* Those that the architecture requires of a core with caches and branch prediction. */
	.usual_common_events = 0x70019,
	.max_cycles_per_ns = 4,
	.max_events_per_cycle = 8,
};

const struct of_device_id a53_of_match[] = {
	{ .compatible = "arm,cortex-a35-external-pmu", .data = &cortex_a35 },
	{ .compatible = "arm,cortex-a53-external-pmu", .data = &cortex_a53 },
	{ .compatible = "arm,cortex-a55-external-pmu", .data = &cortex_a55 },
	{ .compatible = "arm,cortex-a57-external-pmu", .data = &cortex_a57 },
	{ .compatible = "arm,cortex-a72-external-pmu", .data = &cortex_a72 },
	{ .compatible = "arm,cortex-a76-external-pmu", .data = &cortex_a76 },
	{ .compatible = "arm,armv8-external-pmu", .data = &a53_unknown_type },
	{}
};
MODULE_DEVICE_TABLE(of, a53_of_match);

/* @part is one of Arm's own. */
const struct a53_cpu_type *a53_type_of_part(u32 part)
{
	const struct of_device_id *match;

	for (match = a53_of_match; match->data; match++) {
		const struct a53_cpu_type *type = match->data;

		if (type->part == part)
			return type;
	}
	return &a53_unknown_type;
}

static const struct extpmu_event_name driver_events[] = {
	{ "pc", EXTPMU_A53_PC, "ns" },
	{ "lost_time", EXTPMU_A53_LOST_TIME, "ns" },
	{ "busy_time", EXTPMU_A53_BUSY_TIME, "ns" },
	{}
};

static bool has_event(const struct a53_event_table *table, u32 config)
{
	const struct a53_event_range *range;

	for (range = table->ranges; range->last; range++)
		if (config >= range->first && config <= range->last)
			return true;
	return config >= EXTPMU_A53_PC;
}

/* Copies the core's events to @to, unless that is NULL. Return: how many there are. */
static size_t gather_events(const struct a53_event_table *table, struct extpmu_event_name *to)
{
	const struct extpmu_event_name *lists[] = {
		a53_arm_events, table->own_names, driver_events
	};
	const struct extpmu_event_name *event;
	size_t i, count = 0;

	for (i = 0; i < ARRAY_SIZE(lists); i++) {
		for (event = lists[i]; event && event->name; event++) {
			if (!has_event(table, event->config))
				continue;
			if (to)
				to[count] = *event;
			count++;
		}
	}
	return count;
}

/* Return: the core's events under its prefix, ending with an empty entry; or NULL. */
struct extpmu_event_name *devm_a53_name_events(struct device *dev, const struct a53_cpu_type *type)
{
	size_t i, count = gather_events(type->events, NULL);
	struct extpmu_event_name *events;

	events = devm_kcalloc(dev, count + 1, sizeof(*events), GFP_KERNEL);
	if (!events)
		return NULL;

	gather_events(type->events, events);
	for (i = 0; i < count; i++) {
		events[i].name = devm_kasprintf(dev, GFP_KERNEL, "%s_%s", type->prefix,
						events[i].name);
		if (!events[i].name)
			return NULL;
	}
	return events;
}
