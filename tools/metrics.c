// SPDX-License-Identifier: GPL-2.0
/* What extpmu stat makes of an A53's counts. */

#include <math.h>
#include <stdio.h>

#include "metrics.h"

#define NS_PER_SECOND 1e9

const struct stat_event stat_events[COUNTS] = {
	[ELAPSED_NS] = { .name = "a53_pc" },
	[BUSY_NS] = { .name = "a53_busy_time" },
	[LOST_NS] = { .name = "a53_lost_time" },
	[CYCLES] = { .name = "a53_cpu_cycles" },
	[INSTRUCTIONS] = { .name = "a53_inst_retired" },
	[IRQS] = { .name = "a53_exc_irq" },
	[L1D_ACCESSES] = { .name = "a53_l1d_cache", .group = 1 },
	[L1D_MISSES] = { .name = "a53_l1d_cache_refill", .group = 1 },
	[L1I_ACCESSES] = { .name = "a53_l1i_cache", .group = 1 },
	[L1I_MISSES] = { .name = "a53_l1i_cache_refill", .group = 1 },
	[L2_ACCESSES] = { .name = "a53_l2d_cache", .group = 2 },
	[L2_MISSES] = { .name = "a53_l2d_cache_refill", .group = 2 },
	[BRANCHES] = { .name = "a53_br_pred", .group = 2 },
	[BRANCH_MISSES] = { .name = "a53_br_mis_pred", .group = 2 },
	[FIQS] = { .name = "a53_exc_fiq", .group = 3 },
	/* From FIRST_STALL on. */
	{ "a53_ic_dep_stall", 3, "stall_icache", "instruction cache miss" },
	{ "a53_iutlb_dep_stall", 3, "stall_itlb", "instruction TLB miss" },
	{ "a53_decode_dep_stall", 3, "stall_decode", "pre-decode error" },
	{ "a53_other_iq_dep_stall", 4, "stall_other_fetch", "otherwise out of instructions" },
	{ "a53_agu_dep_stall", 4, "stall_address", "waiting for an address" },
	{ "a53_simd_dep_stall", 4, "stall_simd", "waiting for SIMD or floating point" },
	{ "a53_other_interlock_stall", 4, "stall_other_interlock", "another interlock" },
	{ "a53_ld_dep_stall", 5, "stall_load", "load miss" },
	{ "a53_st_dep_stall", 5, "stall_store", "store" },
};

struct printer {
	const char *time, *separator;
};

static void print(const struct printer *printer, double value, int decimals, const char *unit,
		  const char *key, const char *label)
{
	const char *separator = printer->separator;
	char number[32] = "";

	if (isfinite(value))
		snprintf(number, sizeof(number), "%.*f", decimals, value);

	if (!separator) {
		printf("%12s %-2s  %s\n", number[0] ? number : "n/a", number[0] ? unit : "", label);
		return;
	}
	if (printer->time)
		printf("%s%s", printer->time, separator);
	printf("%s%s%s%s%s\n", number, separator, unit, separator, key);
}

static void print_share(const struct printer *printer, double part, double whole, const char *key,
			const char *label)
{
	print(printer, 100 * part / whole, 1, "%", key, label);
}

static double or_zero(double count)
{
	return isnan(count) ? 0 : count;
}

/*
 * The cycle counter may stop in WFI or run on. While awake, this in-order core
 * retires or stalls in every cycle, so believe whichever reading fits that best.
 */
static double busy_cycles(const double counts[COUNTS], double stalls)
{
	double accounted = counts[INSTRUCTIONS] + stalls, if_it_stops = counts[CYCLES];
	double if_it_runs = counts[CYCLES] * counts[BUSY_NS] / counts[ELAPSED_NS];

	return accounted * accounted < if_it_stops * if_it_runs ? if_it_runs : if_it_stops;
}

void print_metrics(const double counts[COUNTS], int core, const char *time, const char *separator)
{
	const struct printer printer = { time, separator };
	double seconds = counts[ELAPSED_NS] / NS_PER_SECOND, stalls = 0, known_stalls = 0, cycles;

	for (int i = FIRST_STALL; i < COUNTS; i++) {
		stalls += counts[i];
		known_stalls += or_zero(counts[i]);
	}
	cycles = busy_cycles(counts, known_stalls);

	if (!separator && time)
		printf("\nCore %d at %s s:\n", core, time);
	else if (!separator)
		printf("\nCore %d over %.3f s:\n", core, seconds);

	print(&printer, counts[INSTRUCTIONS] / cycles, 2, "", "ipc", "IPC, while busy");
	print_share(&printer, counts[BUSY_NS], counts[ELAPSED_NS], "busy", "busy");
	print(&printer, (counts[IRQS] + or_zero(counts[FIQS])) / seconds, 0, "/s", "interrupts",
	      "interrupts");
	print_share(&printer, counts[L1D_MISSES], counts[L1D_ACCESSES], "l1d_miss_rate",
		    "L1 data cache miss rate");
	print_share(&printer, counts[L1I_MISSES], counts[L1I_ACCESSES], "l1i_miss_rate",
		    "L1 instruction cache miss rate");
	print_share(&printer, counts[L2_MISSES], counts[L2_ACCESSES], "l2_miss_rate",
		    "L2 cache miss rate");
	print_share(&printer, counts[BRANCH_MISSES], counts[BRANCHES], "branch_miss_rate",
		    "branch miss rate");

	print_share(&printer, stalls, cycles, "stalled", "of busy cycles stalled:");
	for (int i = FIRST_STALL; i < COUNTS; i++) {
		char label[64];

		snprintf(label, sizeof(label), "  %s", stat_events[i].label);
		print_share(&printer, counts[i], cycles, stat_events[i].key, label);
	}

	if (separator || counts[LOST_NS] > 0)
		print(&printer, counts[LOST_NS], 0, "ns", "lost_time", "went uncounted");
}
