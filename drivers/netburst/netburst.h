/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_NETBURST_H
#define EXTPMU_NETBURST_H

#include <linux/kprobes.h>
#include <linux/ptrace.h>

#include <extpmu/perf-internals.h>
#include <extpmu/pmu.h>

#define NETBURST_MASK_BITS 11

/* The registers for which events compete. A logical CPU has one of each. */
enum netburst_resource {
	NETBURST_BPU_COUNTER,
	NETBURST_CRU_ESCR0,
	NETBURST_CRU_ESCR2,
	NETBURST_DAC_ESCR,
	NETBURST_MS_ESCR,
	NETBURST_RAT_ESCR,
	NETBURST_SAAT_ESCR,
	NETBURST_TBPU_ESCR,
};

/**
 * struct netburst_event - one of OProfile's events
 * @name: its name there, in lower case
 * @resource: what it cannot share with another event
 * @default_mask: the unit mask of the bare name
 * @bits: the name of each usable bit of the unit mask
 * @rejected_bits: bits that OProfile has, but the p4 driver does not accept
 */
struct netburst_event {
	const char *name;
	enum netburst_resource resource;
	u16 default_mask;
	const char *bits[NETBURST_MASK_BITS];
	u16 rejected_bits;
};

/* assign.c */
int devm_netburst_repair_assignments(struct device *dev, struct pmu *p4);

/* events.c */
const struct netburst_event *netburst_find_event(unsigned int index);
unsigned int netburst_usable_bits(const struct netburst_event *event);
const struct extpmu_event_name *devm_netburst_event_names(struct device *dev);

/* hold.c */
int devm_netburst_track_holds(struct device *dev, void (*destroy)(struct perf_event *event));
void netburst_hold_module(struct perf_event *event);
bool netburst_hold_first_threads(struct perf_event *event);

/* kprobe.c */
int devm_netburst_probe(struct device *dev, struct kprobe *probe, void *callback);

/* Return: in a probe's handler, the event that the probed callback was given. */
static inline struct perf_event *netburst_probed_event(struct pt_regs *regs)
{
	return (struct perf_event *)regs_get_kernel_argument(regs, 0);
}

/* reload.c */
int devm_netburst_repair_reloads(struct device *dev);

/* turns.c */
int devm_netburst_shorten_turns(struct device *dev, struct pmu *p4);

#endif
