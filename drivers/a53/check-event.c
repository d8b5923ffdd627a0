// SPDX-License-Identifier: GPL-2.0
/* Who may open which event, and which kind of event it is. */

#include <linux/capability.h>
#include <linux/security.h>

#include <uapi/extpmu/a53.h>

#include "check-event.h"
#include "event-batch.h"
#include "event-counter.h"
#include "event-lost.h"
#include "event-stack.h"
#include "event-timer.h"
#include "pmu.h"
#include "sample.h"

static const struct extpmu_format common_formats[] = {
	{ "vmid", 1, A53_CONFIG1_VMID },
	{ "event", 0, GENMASK(15, 0) },
	/* For VMID 0, which would otherwise mean "any". */
	{ "by_vmid", 1, A53_CONFIG1_BY_VMID },
	{ "batch", 1, EXTPMU_A53_CONFIG1_BATCH },
	{ "stack", 1, A53_CONFIG1_STACK },
	{ "stack_load", 1, A53_CONFIG1_STACK_LOAD },
	{ "reads", 2, A53_CONFIG2_READS },
	/* Ignored. A recording keeps it, even one that was cut short. */
	{ "tag", 2, A53_CONFIG2_TAG },
	{}
};

/* Return: the terms of this core's events, or NULL. */
const struct extpmu_format *devm_a53_formats(struct device *dev, const struct a53_pmu *a53)
{
	struct extpmu_format *formats, *vmid;

	formats = devm_kmemdup(dev, common_formats, sizeof(common_formats), GFP_KERNEL);
	vmid = formats;
	if (vmid && a53_has_pmpcsr(&a53->pc))
		vmid->mask = A53_CONFIG1_WIDE_VMID;
	return formats;
}

static int check_privilege(struct perf_event *event)
{
	if (!perfmon_capable())
		return extpmu_refuse(event, -EACCES,
				     "it shows Secure and hypervisor state, so it needs root or CAP_PERFMON");
	if (security_locked_down(LOCKDOWN_PERF))
		return extpmu_refuse(event, -EPERM,
				     "the kernel is locked down for confidentiality; boot without that");
	return 0;
}

static int check_number(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	u64 config = event->attr.config;

	if (config == A53_EVENT_CHAIN)
		return extpmu_refuse(event, -EINVAL,
				     "CHAIN counts the wraps of whichever counter is next to it; every count has 64 bits without it");
	if (!extpmu_find_event(to_extpmu(event->pmu), config))
		return extpmu_refuse(event, -EINVAL,
				     "a %s has no event %#llx; perf list -v shows those it has",
				     a53->type->name, config);
	if (config < EXTPMU_A53_PC && a53->linux_core.counters_taken)
		return extpmu_refuse(event, -EBUSY,
				     "armv8_pmuv3 drives this core's counters; use its events, or remove the core from the device tree's /pmu node");
	if (event->attr.config1 & EXTPMU_A53_CONFIG1_BATCH &&
	    (config != EXTPMU_A53_PC || event->attr.config1 & A53_CONFIG1_STACK))
		return extpmu_refuse(event, -EINVAL, "only %s_pc has batches, and then no stacks",
				     a53->type->prefix);
	if (config != EXTPMU_A53_PC && a53_filters_by_vmid(event))
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "the counters cannot tell one VMID from another; only %s_pc can",
				     a53->type->prefix);
	if (a53_filters_by_vmid(event) && READ_ONCE(a53->linux_core.online) &&
	    !a53_pc_tells_guests())
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "with VHE, telling a guest's programs from Linux's needs CONFIG_PID_IN_CONTEXTIDR");
	return 0;
}

static int check_sampling(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	const char *prefix = a53->type->prefix;
	u64 config = event->attr.config;

	if (!is_sampling_event(event))
		return 0;
	if (config == EXTPMU_A53_LOST_TIME || config == EXTPMU_A53_BUSY_TIME)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "%s_lost_time and %s_busy_time can only be counted; to record them, use '{%s_pc,...}:S'",
				     prefix, prefix, prefix);
	if (config != EXTPMU_A53_PC && a53_wants_stacks(event))
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "only %s_pc can halt the core for its stack", prefix);
	if (config != EXTPMU_A53_PC && !a53->overflow.irq)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "sampling a counter needs its overflow interrupt; add it to the device-tree node, or sample %s_pc",
				     prefix);
	if (!IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) && READ_ONCE(a53->linux_core.online))
		pr_warn_ratelimited("%s: samples will name no task and no user symbol, because this kernel lacks CONFIG_PID_IN_CONTEXTIDR\n",
				    event->pmu->name);
	return extpmu_check_sampling(event);
}

const struct extpmu_event_ops *a53_check_event(struct perf_event *event)
{
	int err = check_privilege(event) ?: check_number(event) ?: check_sampling(event);

	/* perf sets exclude_guest unasked, so that one has to pass. */
	if (!err && (event->attr.exclude_host || event->attr.exclude_idle))
		err = extpmu_refuse(event, -EOPNOTSUPP,
				    "the hardware filters by exception level alone; drop exclude_host and exclude_idle");
	if (err)
		return ERR_PTR(err);

	switch (event->attr.config) {
	case EXTPMU_A53_PC:
		if (a53_wants_stacks(event))
			return &a53_stack_ops;
		if (event->attr.config1 & EXTPMU_A53_CONFIG1_BATCH)
			return &a53_batch_ops;
		return &a53_pc_ops;
	case EXTPMU_A53_LOST_TIME:
		return &a53_lost_time_ops;
	case EXTPMU_A53_BUSY_TIME:
		return &a53_busy_time_ops;
	default:
		return &a53_counter_ops;
	}
}
