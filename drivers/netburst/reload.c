// SPDX-License-Identifier: GPL-2.0
/*
 * Because of an erratum, the p4 driver writes a counter twice to load it. But
 * p4_pmu_set_period() fetches the second value too early, and so writes the one
 * from the counter's previous load, or 0. Counts are then off by up to 2^40.
 *
 * No callback of ours runs there, so watch the writes and put the first value back.
 * A kernel that writes the same value twice is left alone.
 */

#include <linux/percpu.h>
#include <linux/tracepoint.h>

#include <asm/msr.h>
#include <asm/msr-trace.h>
#include <asm/perf_event_p4.h>

#include "netburst.h"

/* The first write of a pair, until the second comes. No period is loaded as 0. */
static DEFINE_PER_CPU(u64 [ARCH_P4_MAX_CCCR], netburst_first_write);

static void netburst_msr_written(void *data, unsigned int msr, u64 value, int failed)
{
	unsigned int counter = msr - MSR_P4_BPU_PERFCTR0, cccr = msr - MSR_P4_BPU_CCCR0;
	u64 first;

	/* A write to the control register never comes within a pair, so start afresh. */
	if (cccr < ARCH_P4_MAX_CCCR)
		this_cpu_write(netburst_first_write[cccr], 0);
	if (counter >= ARCH_P4_MAX_CCCR)
		return;

	first = this_cpu_read(netburst_first_write[counter]);
	this_cpu_write(netburst_first_write[counter], first ? 0 : value);
	if (first && first != value) {
		/* These writes call this function again, as a pair that needs no repair. */
		wrmsrq(msr, first);
		wrmsrq(msr, first);
	}
}

static void netburst_stop_repairing(void *unused)
{
	unregister_trace_write_msr(netburst_msr_written, NULL);
	tracepoint_synchronize_unregister();
}

int devm_netburst_repair_reloads(struct device *dev)
{
	return register_trace_write_msr(netburst_msr_written, NULL) ?:
	       devm_add_action_or_reset(dev, netburst_stop_repairing, NULL);
}
