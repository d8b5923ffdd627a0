// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <string.h>

#include "analysis/metrics.h"
#include "util/clock.h"

/* The busy_time event looks at the core this often, on average. */
#define BUSY_LOOK_NS	250e3
/* This many looks keep the standard error of the busy share within 5 points. */
#define MIN_LOOKS	100
/* The greatest relative standard error with which the busy time may divide a count. */
#define MAX_BUSY_ERROR	0.05
/* From this busy share on, it hardly matters whether cycles run in WFI. */
#define NEVER_ASLEEP	0.97
/* How far the times of two pinned counts may differ, as a share of the run. */
#define MAX_SPAN_DIFFERENCE 0.02

const char * const core_events[CORE_EVENTS][2] = {
	[LOST_NS] = { "lost_time" },
	[BUSY_NS] = { "busy_time" },
	[CYCLES] = { "cpu_cycles" },
	[INSTRUCTIONS] = { "inst_retired" },
	[IRQS] = { "exc_irq" },
	[FIQS] = { "exc_fiq" },
	[L1D_ACCESSES] = { "l1d_cache" },
	[L1D_MISSES] = { "l1d_cache_refill" },
	[L1I_ACCESSES] = { "l1i_cache" },
	[L1I_MISSES] = { "l1i_cache_refill" },
	[L2_ACCESSES] = { "l2d_cache" },
	[L2_MISSES] = { "l2d_cache_refill" },
	[BRANCHES] = { "br_pred" },
	[BRANCH_MISSES] = { "br_mis_pred" },
	[STALL_ICACHE] = { "ic_dep_stall", "stall_frontend_cache" },
	[STALL_ITLB] = { "iutlb_dep_stall", "stall_frontend_tlb" },
	[STALL_DECODE] = { "decode_dep_stall", "stall_frontend_pderr" },
	[STALL_OTHER_FETCH] = { "other_iq_dep_stall" },
	[STALL_ADDRESS] = { "agu_dep_stall", "stall_backend_ilock_agu" },
	[STALL_SIMD] = { "simd_dep_stall", "stall_backend_ilock_fpu" },
	[STALL_OTHER_INTERLOCK] = { "other_interlock_stall" },
	[STALL_LOAD] = { "ld_dep_stall", "stall_backend_ld_cache" },
	[STALL_STORE] = { "st_dep_stall", "stall_backend_st" },
	[STALL_FRONTEND] = { "stall_frontend" },
	[STALL_BACKEND] = { "stall_backend" },
};

/* Where a core counts the two ends of its pipeline, the causes after each are parts of it. */
static const struct {
	enum core_event event;
	const char *key, *label;
} stalls[STALLS] = {
	{ STALL_FRONTEND, "stall_frontend", "  out of instructions" },
	{ STALL_ICACHE, "stall_icache", "    instruction cache miss" },
	{ STALL_ITLB, "stall_itlb", "    instruction TLB miss" },
	{ STALL_DECODE, "stall_decode", "    pre-decode error" },
	{ STALL_OTHER_FETCH, "stall_other_fetch", "    otherwise out of instructions" },
	{ STALL_BACKEND, "stall_backend", "  waiting for data or a free unit" },
	{ STALL_ADDRESS, "stall_address", "    waiting for an address" },
	{ STALL_SIMD, "stall_simd", "    waiting for SIMD or floating point" },
	{ STALL_OTHER_INTERLOCK, "stall_other_interlock", "    another interlock" },
	{ STALL_LOAD, "stall_load", "    load miss" },
	{ STALL_STORE, "stall_store", "    store" },
};

static const char core_lacks[] = "this kind of core does not have the events";
static const char no_work[] = "the core did no work";
static const char counters_taken[] =
	"the counters are taken, by a hypervisor such as Xen or by another user";
static const char stood_still[] =
	"the counters stood still: the core was out of reach, or a hypervisor such as Xen has them";
static const char few_turns[] =
	"the events had too few turns on the counters; measure for longer, or close other events";
static const char seldom_asleep[] =
	"the core was too seldom seen asleep to tell whether cycles run in WFI; measure for longer";
static const char seldom_busy[] =
	"cycles run in WFI, and too little work was seen to allow for that; measure for longer";

/* A value, or NAN and the reason. */
struct figure {
	double value;
	const char *reason;
};

static struct figure known(double value)
{
	return (struct figure) { value, NULL };
}

static struct figure unknown(const char *reason)
{
	return (struct figure) { NAN, reason };
}

/* An event that the core lacks comes first, because nothing would cure that. */
static const char *reason_of(struct figure a, struct figure b)
{
	return b.reason == core_lacks ? b.reason : a.reason ?: b.reason;
}

static struct figure sum(struct figure a, struct figure b)
{
	return (struct figure) { a.value + b.value, reason_of(a, b) };
}

static struct figure ratio(struct figure part, struct figure whole, const char *if_zero)
{
	if (part.reason || whole.reason)
		return unknown(reason_of(part, whole));
	return whole.value ? known(part.value / whole.value) : unknown(if_zero);
}

static bool lacks(const struct core_counts *counts, enum core_event event)
{
	return counts->lacking >> event & 1;
}

static double running_share(const struct core_counts *counts, enum core_event event)
{
	return counts->of[event].running_ns / counts->of[event].enabled_ns;
}

/* A pinned counter that stood still while cycles were counted cannot be scaled up. */
static bool is_counted(const struct core_counts *counts, enum core_event event)
{
	bool pinned_counter = event > CYCLES && event < FIRST_SHARED;

	if (isnan(counts->of[event].value))
		return false;
	return !pinned_counter ||
	       running_share(counts, event) >= running_share(counts, CYCLES) - MAX_SPAN_DIFFERENCE;
}

static struct figure count_of(const struct core_counts *counts, enum core_event event)
{
	const struct count *count = &counts->of[event];

	if (lacks(counts, event))
		return unknown(core_lacks);
	if (is_counted(counts, event))
		return known(count->value);
	if (count->error == EBUSY)
		return unknown(counters_taken);
	if (count->error == ENOENT)
		return unknown("this core's PMU does not offer the events");
	if (count->error)
		return unknown("the driver refused the events");
	if (event == BUSY_NS)
		return unknown("the core was out of reach");
	if (event < FIRST_SHARED || !is_counted(counts, INSTRUCTIONS))
		return unknown(stood_still);
	if (!counts->of[INSTRUCTIONS].value)
		return unknown(no_work);
	return unknown(few_turns);
}

static double busy_looks(const struct core_counts *counts)
{
	return counts->runs * counts->of[BUSY_NS].running_ns / BUSY_LOOK_NS;
}

static struct figure busy_share(const struct core_counts *counts)
{
	struct figure ns = count_of(counts, BUSY_NS);

	if (ns.reason)
		return ns;
	if (busy_looks(counts) < MIN_LOOKS)
		return unknown("the busy share is sampled, and needs 25 ms or more");
	return known(fmin(ns.value / counts->of[BUSY_NS].enabled_ns, 1));
}

static struct figure busy_cycles(const struct core_counts *counts)
{
	struct figure cycles = count_of(counts, CYCLES), busy = busy_share(counts);
	double up_share;

	if (cycles.reason || counts->wfi == WFI_CYCLES_STOP)
		return cycles;
	if (!count_of(counts, INSTRUCTIONS).value)
		return known(0);
	if (busy.reason)
		return busy;
	if (counts->wfi == WFI_CYCLES_UNKNOWN && busy.value >= NEVER_ASLEEP)
		return cycles;
	if (counts->wfi == WFI_CYCLES_UNKNOWN)
		return unknown(seldom_asleep);

	if (1 - busy.value > MAX_BUSY_ERROR * MAX_BUSY_ERROR * busy.value * busy_looks(counts))
		return unknown(seldom_busy);
	up_share = 1 - counts->down_ns / counts->of[CYCLES].running_ns;
	return known(cycles.value * fmin(busy.value / up_share, 1));
}

static struct metric metric(const char *key, const char *label, const char *unit, int decimals,
			    struct figure figure)
{
	return (struct metric) {
		key, label, unit, decimals, figure.value, figure.reason, figure.reason == core_lacks
	};
}

static struct metric percentage(const char *key, const char *label, struct figure share)
{
	share.value *= 100;
	return metric(key, label, "%", 1, share);
}

static struct figure miss_rate(const struct core_counts *counts, enum core_event misses,
			       enum core_event tries)
{
	return ratio(count_of(counts, misses), count_of(counts, tries),
		     "the count to divide by is 0");
}

static void compute_stalls(const struct core_counts *counts, struct figure cycles,
			   struct metric metrics[METRICS])
{
	bool has_ends = !lacks(counts, STALL_FRONTEND) && !lacks(counts, STALL_BACKEND);
	struct figure stalled = known(0);

	for (size_t i = 0; i < STALLS; i++) {
		bool is_end = stalls[i].event == STALL_FRONTEND || stalls[i].event == STALL_BACKEND;
		struct figure share = ratio(count_of(counts, stalls[i].event), cycles, no_work);
		const char *label = stalls[i].label + (is_end || has_ends ? 0 : strlen("  "));

		metrics[METRIC_FIRST_STALL + i] = percentage(stalls[i].key, label, share);
		if (is_end == has_ends)
			stalled = sum(stalled, share);
	}
	metrics[METRIC_STALLED] = percentage("stalled", "of busy cycles stalled:", stalled);
}

void compute_metrics(const struct core_counts *counts, struct metric metrics[METRICS])
{
	struct figure seconds = known(counts->of[LOST_NS].enabled_ns / NS_PER_SECOND);
	struct figure interrupts = sum(count_of(counts, IRQS), count_of(counts, FIQS));
	struct figure cycles = busy_cycles(counts);

	metrics[METRIC_IPC] = metric("ipc", "IPC, while busy", "", 2,
				     ratio(count_of(counts, INSTRUCTIONS), cycles, no_work));
	metrics[METRIC_BUSY] = percentage("busy", "busy", busy_share(counts));
	metrics[METRIC_INTERRUPTS] = metric("interrupts", "interrupts", "/s", 0,
					    ratio(interrupts, seconds, "no time passed"));
	metrics[METRIC_L1D] = percentage("l1d_miss_rate", "L1 data cache miss rate",
					 miss_rate(counts, L1D_MISSES, L1D_ACCESSES));
	metrics[METRIC_L1I] = percentage("l1i_miss_rate", "L1 instruction cache miss rate",
					 miss_rate(counts, L1I_MISSES, L1I_ACCESSES));
	metrics[METRIC_L2] = percentage("l2_miss_rate", "L2 cache miss rate",
					miss_rate(counts, L2_MISSES, L2_ACCESSES));
	metrics[METRIC_BRANCH] = percentage("branch_miss_rate", "branch miss rate",
					    miss_rate(counts, BRANCH_MISSES, BRANCHES));
	compute_stalls(counts, cycles, metrics);

	metrics[METRIC_LOST] = metric("lost_time", "went uncounted", "ns", 0,
				      count_of(counts, LOST_NS));
	metrics[METRIC_CYCLES] = metric("cycles", "cycles", "", 0, count_of(counts, CYCLES));
}
