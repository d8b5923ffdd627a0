/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_LINUX_CORE_H
#define EXTPMU_A53_LINUX_CORE_H

#include <linux/device.h>
#include <linux/pm_qos.h>

/**
 * struct a53_linux_core - the watched core, as Linux knows it
 * @cpu: its number, or negative if Linux has no CPU for it
 * @online: Linux runs there now
 * @counters_taken: Linux's own PMU driver programs its counters
 * @has_deep_idle: Linux may power it down when it is idle
 * @latency_request: prevents that
 * @prepare_node: for hotplug's callbacks on another CPU
 * @online_node: for those on the core itself
 * @hotplug: called before the core goes offline or online, and again once it has
 */
struct a53_linux_core {
	int cpu;
	bool online, counters_taken, has_deep_idle;
	struct dev_pm_qos_request latency_request;
	struct hlist_node prepare_node, online_node;
	void (*hotplug)(struct a53_linux_core *core, bool under_way);
};

int a53_hotplug_init(void);
void a53_hotplug_exit(void);
int devm_a53_find_linux_core(struct device *dev, struct a53_linux_core *core, u32 affinity);
void a53_block_all_deep_idle(struct pm_qos_request *request);
int a53_block_deep_idle(struct a53_linux_core *core);
void a53_allow_deep_idle(struct a53_linux_core *core);

#endif
