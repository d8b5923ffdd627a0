// SPDX-License-Identifier: GPL-2.0
/* Kprobes on the p4 driver's callbacks. */

#include "netburst.h"

static void netburst_remove_probe(void *probe)
{
	unregister_kprobe(probe);
}

/* Runs @probe's handler before each call of @callback, until @dev goes. */
int devm_netburst_probe(struct device *dev, struct kprobe *probe, void *callback)
{
	int err;

	probe->addr = callback;
	err = register_kprobe(probe);
	if (err)
		return dev_err_probe(dev, err, "cannot put a kprobe on %ps\n", callback);
	return devm_add_action_or_reset(dev, netburst_remove_probe, probe);
}
