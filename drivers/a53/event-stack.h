/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_EVENT_STACK_H
#define EXTPMU_A53_EVENT_STACK_H

#include <extpmu/pmu.h>
#include <uapi/extpmu/a53.h>

#define A53_CONFIG1_STACK	GENMASK(47, 32)
#define A53_CONFIG1_STACK_LOAD	GENMASK(63, 48)

/* perf gives the same terms to the members of a group that only count. */
static inline bool a53_wants_stacks(struct perf_event *event)
{
	return is_sampling_event(event) && event->attr.config1 & EXTPMU_A53_CONFIG1_STACKS;
}

extern const struct extpmu_event_ops a53_stack_ops;

#endif
