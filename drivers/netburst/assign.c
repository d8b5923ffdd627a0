// SPDX-License-Identifier: GPL-2.0
/*
 * p4_pmu_schedule_events() gives an event its previous counter back, even if another
 * event has taken it since. Both then read one count, and stopping them makes the
 * kernel warn. A new event is checked properly, so make each event look new as it
 * goes onto the PMU.
 */

#include <linux/kprobes.h>

#include "netburst.h"

static int netburst_forget_counter(struct kprobe *probe, struct pt_regs *regs)
{
	struct perf_event *event = (struct perf_event *)regs_get_kernel_argument(regs, 0);

	event->hw.idx = -1;
	return 0;
}

NOKPROBE_SYMBOL(netburst_forget_counter);

static struct kprobe netburst_add_probe = {
	.pre_handler = netburst_forget_counter,
};

static void netburst_remove_probe(void *probe)
{
	unregister_kprobe(probe);
}

int devm_netburst_repair_assignments(struct device *dev, const struct pmu *p4)
{
	int err;

	netburst_add_probe.addr = (kprobe_opcode_t *)p4->add;
	err = register_kprobe(&netburst_add_probe);
	if (err)
		return dev_err_probe(dev, err, "cannot put a kprobe on %ps\n", p4->add);
	return devm_add_action_or_reset(dev, netburst_remove_probe, &netburst_add_probe);
}
