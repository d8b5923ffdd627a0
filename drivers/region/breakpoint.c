// SPDX-License-Identifier: GPL-2.0
/*
 * A hardware breakpoint, for a return address that can take no uprobe: one in generated code
 * or in the vDSO, or one at an instruction that uprobes refuse. A thread has one at most.
 */

#include <linux/hw_breakpoint.h>
#include <linux/slab.h>

#include "function.h"

struct breakpoint {
	struct list_head node;
	struct perf_event *event;
};

#ifdef CONFIG_ARM64

static int move(struct perf_event *event, unsigned long address)
{
	unsigned long flags;

	local_irq_save(flags);
	extpmu_move_breakpoint(event, address);
	local_irq_restore(flags);
	return 0;
}

#else

static int move(struct perf_event *event, unsigned long address)
{
	struct perf_event_attr attr = event->attr;

	attr.bp_addr = address;
	return event->attr.bp_addr == address ? 0 : modify_user_hw_breakpoint(event, &attr);
}

#endif

static void handle(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	/* arm64 does not step over a module's breakpoint, so it has to get out of the way. */
	if (IS_ENABLED(CONFIG_ARM64))
		move(event, 0);
	region_call_arrive(event->overflow_handler_context, regs);
}

static void remove(struct breakpoint *breakpoint)
{
	list_del(&breakpoint->node);
	unregister_hw_breakpoint(breakpoint->event);
	kfree(breakpoint);
}

static int add(struct region_function *function, unsigned long address)
{
	struct breakpoint *breakpoint = kzalloc(sizeof(*breakpoint), GFP_KERNEL);
	struct perf_event_attr attr;
	int err;

	if (!breakpoint)
		return -ENOMEM;
	hw_breakpoint_init(&attr);
	attr.bp_addr = address;
	attr.bp_len = IS_ENABLED(CONFIG_X86) ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	attr.bp_type = HW_BREAKPOINT_X;
	attr.exclude_kernel = 1;
	attr.remove_on_exec = 1;
	/* perf does not throttle an event whose samples have a period. */
	attr.sample_type = PERF_SAMPLE_PERIOD;

	breakpoint->event = register_user_hw_breakpoint(&attr, handle, function, current);
	err = PTR_ERR_OR_ZERO(breakpoint->event);
	if (err)
		kfree(breakpoint);
	else
		list_add(&breakpoint->node, &function->breakpoints);
	return err;
}

/* Puts the current thread's breakpoint at @address. Those of dead threads go on the way. */
void region_break_at(struct region_function *function, unsigned long address)
{
	struct breakpoint *breakpoint, *next;
	struct perf_event *own = NULL;
	int err;

	mutex_lock(&function->planting);
	list_for_each_entry_safe(breakpoint, next, &function->breakpoints, node) {
		if (READ_ONCE(breakpoint->event->state) <= PERF_EVENT_STATE_EXIT)
			remove(breakpoint);
		else if (breakpoint->event->hw.target == current)
			own = breakpoint->event;
	}
	err = own ? move(own, address) : add(function, address);
	mutex_unlock(&function->planting);
	if (!err)
		return;
	atomic_long_inc(&function->set->watch.missed);
	pr_warn_ratelimited("region: region %u cannot see a return: it needs a hardware breakpoint, and the thread has none free\n",
			    function->set->region->id);
}

void region_breakpoints_free(struct region_function *function)
{
	struct breakpoint *breakpoint, *next;

	list_for_each_entry_safe(breakpoint, next, &function->breakpoints, node)
		remove(breakpoint);
}
