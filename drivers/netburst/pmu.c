// SPDX-License-Identifier: GPL-2.0
/*
 * Pentium 4 events by OProfile's names and unit masks:
 *
 *   perf stat -e netburst/branch_retired.mmtm/
 *
 * This PMU counts nothing. It checks an event, rewrites it as a raw one, and lets
 * the perf core offer that to the kernel's p4 driver, which owns it from then on.
 */

#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <linux/module.h>
#include <linux/sched.h>

#include <asm/cpu_device_id.h>
#include <asm/perf_event_p4.h>

#include "netburst.h"

#define NETBURST_EVENT		GENMASK_ULL(7, 0)
#define NETBURST_UMASK		GENMASK_ULL(23, 8)
#define NETBURST_DEFAULT	BIT_ULL(24)

static const struct extpmu_format netburst_formats[] = {
	{ "event", 0, NETBURST_EVENT },
	{ "umask", 0, NETBURST_UMASK },
	{ "default", 0, NETBURST_DEFAULT },
	{ }
};

static u64 netburst_raw_config(u64 index, u64 mask)
{
	return p4_config_pack_escr(P4_ESCR_EVENT(index) | P4_ESCR_EMASK(mask));
}

/* Return: the unit mask to program, or a negative error number. */
static int netburst_choose_mask(struct perf_event *event, const struct netburst_event *named)
{
	unsigned int mask = FIELD_GET(NETBURST_UMASK, event->attr.config);
	unsigned int usable = netburst_usable_bits(named);

	if (!mask && event->attr.config & NETBURST_DEFAULT)
		return named->default_mask;
	if (!mask)
		return extpmu_refuse(event, -EINVAL,
				     "%s counts nothing without a unit mask; set umask to bits of %#x, or use the event's name",
				     named->name, usable);
	if (mask & ~(usable | named->rejected_bits))
		return extpmu_refuse(event, -EINVAL, "%s has no unit mask %#x; use bits of %#x",
				     named->name, mask & ~(usable | named->rejected_bits), usable);
	if (mask & named->rejected_bits)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "the kernel's p4 driver rejects unit mask %#x of %s; use bits of %#x",
				     mask & named->rejected_bits, named->name, usable);
	return mask;
}

static bool netburst_member_uses(struct perf_event *member, enum netburst_resource resource)
{
	const struct netburst_event *named;

	if (member->attr.type != PERF_TYPE_RAW)
		return false;
	named = netburst_find_event(p4_config_unpack_event(member->attr.config));
	return named && named->resource == resource;
}

/* Whether an earlier member of @event's group needs @resource. */
static bool netburst_group_uses(struct perf_event *event, enum netburst_resource resource)
{
	struct perf_event *sibling, *leader = event->group_leader;

	if (leader == event)
		return false;
	for_each_sibling_event(sibling, leader)
		if (netburst_member_uses(sibling, resource))
			return true;
	return netburst_member_uses(leader, resource);
}

static int netburst_event_init(struct perf_event *event)
{
	unsigned int index = FIELD_GET(NETBURST_EVENT, event->attr.config);
	const struct netburst_event *named;
	int err, mask;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	err = extpmu_check_config(event);
	if (err)
		return err;

	named = netburst_find_event(index);
	if (!named)
		return extpmu_refuse(event, -EINVAL,
				     "there is no event %#x; use a name from the PMU's events folder",
				     index);
	mask = netburst_choose_mask(event, named);
	if (mask < 0)
		return mask;

	if (index == P4_EVENT_MACHINE_CLEAR && hweight32(mask) > 1)
		return extpmu_refuse(event, -EINVAL,
				     "machine_clear would add cycles (clear) to flushes (moclear); count one bit in each event");

	/* The p4 driver refuses such a group too, but does not say why. */
	if (netburst_group_uses(event, named->resource))
		return extpmu_refuse(event, -EINVAL,
				     "%s needs the same ESCR or counter as another event of its group; leave out the braces, and they take turns",
				     named->name);
	/*
	 * Only uop_type uses the RAT ESCR, so this looks for it in the group. Without it,
	 * front_end_event would count the tags that an earlier session left on.
	 */
	if (index == P4_EVENT_FRONT_END_EVENT && !netburst_group_uses(event, NETBURST_RAT_ESCR))
		return extpmu_refuse(event, -EINVAL,
				     "front_end_event counts what uop_type tags; put that before it in a group, as in -e '{netburst/uop_type.tagloads/,netburst/front_end_event/}'");

	/* On a second thread, the p4 driver programs the first one's ESCR for this event. */
	if (index != P4_EVENT_RETIRED_MISPRED_BRANCH_TYPE)
		netburst_hold_module(event);
	else if (!netburst_hold_first_threads(event))
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "the kernel's p4 driver miscounts %s on a core's second thread; name first threads with -C, or turn Hyper-Threading off",
				     named->name);

	/* Once the type has changed, -ENOENT makes perf offer the event to the p4 driver. */
	event->attr.type = PERF_TYPE_RAW;
	event->attr.config = netburst_raw_config(index, mask);
	return -ENOENT;
}

static struct extpmu_driver netburst_driver = {
	.module = THIS_MODULE,
	.formats = netburst_formats,
};

static struct extpmu netburst_pmu = {
	.pmu = {
		.task_ctx_nr = perf_invalid_context,
		.event_init = netburst_event_init,
	},
};

static const struct x86_cpu_id netburst_cpus[] = {
	X86_MATCH_VENDOR_FAM(INTEL, 15, NULL),
	{ }
};
MODULE_DEVICE_TABLE(x86cpu, netburst_cpus);

/* No exported symbol leads to the p4 driver or its destructor, so offer it an event. */
static struct pmu * __init netburst_find_p4_driver(void (**destroy)(struct perf_event *event))
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = netburst_raw_config(P4_EVENT_INSTR_RETIRED, 0x01),
		.disabled = 1,
	};
	struct perf_event *event;
	struct pmu *p4;

	/* A hypervisor can offer architectural counters, which would get the raw event. */
	if (boot_cpu_has(X86_FEATURE_ARCH_PERFMON))
		return ERR_PTR(-ENOENT);

	event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);
	if (IS_ERR(event))
		return ERR_CAST(event);
	p4 = event->pmu;
	*destroy = event->destroy;
	perf_event_release_kernel(event);
	return p4;
}

static struct device *netburst_device;

static int __init netburst_init(void)
{
	void (*destroy)(struct perf_event *event);
	int err = -ENOMEM;
	struct pmu *p4;

	if (!x86_match_cpu(netburst_cpus)) {
		pr_err("netburst: this CPU is not a Pentium 4 or another of Intel's family 15\n");
		return -ENODEV;
	}
	p4 = netburst_find_p4_driver(&destroy);
	if (p4 == ERR_PTR(-ENOENT)) {
		pr_err("netburst: the kernel's p4 driver is not running; see \"Performance Events\" in the boot log\n");
		return -ENODEV;
	}
	if (IS_ERR(p4))
		return PTR_ERR(p4);

	netburst_device = root_device_register(KBUILD_MODNAME);
	if (IS_ERR(netburst_device))
		return PTR_ERR(netburst_device);

	netburst_driver.events = devm_netburst_event_names(netburst_device);
	if (netburst_driver.events)
		err = devm_netburst_repair_reloads(netburst_device) ?:
		      devm_netburst_track_holds(netburst_device, destroy) ?:
		      devm_netburst_repair_assignments(netburst_device, p4) ?:
		      devm_extpmu_register_per_task(netburst_device, &netburst_pmu,
						    &netburst_driver, "netburst");
	if (err)
		root_device_unregister(netburst_device);
	return err;
}
module_init(netburst_init);

static void __exit netburst_exit(void)
{
	root_device_unregister(netburst_device);
}
module_exit(netburst_exit);

MODULE_DESCRIPTION("Pentium 4 perf events by OProfile's names and unit masks");
MODULE_LICENSE("GPL");
