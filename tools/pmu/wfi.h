/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding out whether a core's cycle counter runs while the core sleeps in WFI. Arm
 * allows either. So look at the counter at moments when no instruction retires.
 */
#ifndef TOOLS_PMU_WFI_H
#define TOOLS_PMU_WFI_H

#include "pmu/counters.h"

enum wfi_cycles {
	WFI_CYCLES_UNKNOWN,
	WFI_CYCLES_STOP,
	WFI_CYCLES_RUN,
};

struct wfi_probe {
	/* Pinned groups of one event each. */
	struct counter_group *cycles, *instructions;
	enum wfi_cycles verdict;
	/* For WFI_CYCLES_RUN: how long the counter stood still, with the core off or in reset. */
	__u64 down_ns;

	/* private: */
	struct group_reading last_cycles, last_instructions;
	/* The looks that found the core quiet, by what the counter did meanwhile. */
	unsigned int ran, stopped;
	/* Those of @stopped in which the core had just worked, and so was hardly off. */
	unsigned int stopped_after_work;
};

/* Takes one look. Return: the ns until the next, or a negative number if none is needed. */
__s64 wfi_probe_look(struct wfi_probe *probe);

#endif
