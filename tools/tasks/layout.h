/* SPDX-License-Identifier: GPL-2.0 */
/* From a plan to the physical addresses that the driver reads. */
#ifndef TOOLS_TASKS_LAYOUT_H
#define TOOLS_TASKS_LAYOUT_H

#include "tasks/plan.h"

/* Fails, with the remedy, if the plan's value lies outside the firmware's memory. */
int layout_check(const struct plan *plan, size_t value, const struct memory_ranges *memory);
/* Every value and state that the plan uses must have passed that check. */
void layout_reads(struct extpmu_a53_reads *reads, const struct plan *plan,
		  const struct memory_ranges *memory);

#endif
