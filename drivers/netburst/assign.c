// SPDX-License-Identifier: GPL-2.0
/* What happens each time that an event goes onto the p4 driver's counters. */

#include "netburst.h"

static int netburst_before_add(struct kprobe *probe, struct pt_regs *regs)
{
	struct perf_event *event = netburst_probed_event(regs);

	/*
	 * p4_pmu_schedule_events() gives an event its previous counter back, even if another
	 * event has taken it since. Both then read one count, and stopping them makes the
	 * kernel warn. A new event is checked properly, so make this one look new.
	 */
	event->hw.idx = -1;

	/*
	 * Raw and generic events rely on the repairs too, so they keep the module loaded.
	 * The kernel's own events do not: the NMI watchdog's would do so for ever.
	 */
	if (!extpmu_is_kernel_event(event))
		netburst_hold_module(event);

	extpmu_vary_turn(event->pmu);
	return 0;
}

NOKPROBE_SYMBOL(netburst_before_add);

static struct kprobe netburst_add_probe = {
	.pre_handler = netburst_before_add,
};

int devm_netburst_repair_assignments(struct device *dev, struct pmu *p4)
{
	return devm_netburst_shorten_turns(dev, p4) ?:
	       devm_netburst_probe(dev, &netburst_add_probe, p4->add);
}
