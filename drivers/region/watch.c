// SPDX-License-Identifier: GPL-2.0
/* What the data triggers of both architectures share. */

#include <linux/hw_breakpoint.h>

#include "region.h"

/* Return: what asks for a watchpoint or breakpoint in the threads that @event measures. */
struct perf_event_attr region_watch_attr(const struct perf_event *event, u64 address, u64 size,
					 u32 type)
{
	struct perf_event_attr attr;

	hw_breakpoint_init(&attr);
	attr.bp_addr = address;
	attr.bp_len = size;
	attr.bp_type = type;
	attr.exclude_kernel = 1;
	attr.inherit = event->attr.inherit;
	/* perf does not throttle an event whose samples have a period. */
	attr.sample_type = PERF_SAMPLE_PERIOD;
	/* After an exec the address means nothing, unless the event waits for that exec. */
	attr.remove_on_exec = !event->attr.enable_on_exec;
	return attr;
}

/* The handler finds @set as its context. */
int region_watch_add(struct perf_event *event, struct region_probes *set, int index,
		     struct perf_event_attr *attr, perf_overflow_handler_t handler)
{
	struct perf_event *added;

	added = register_user_hw_breakpoint(attr, handler, set, event->hw.target);
	if (IS_ERR(added))
		return PTR_ERR(added);
	WRITE_ONCE(set->watch.events[index], added);
	return 0;
}

void region_watch_remove(struct region_probes *set)
{
	int i;

	for (i = 0; i < REGION_WATCH_EVENTS; i++)
		unregister_hw_breakpoint(set->watch.events[i]);
}
