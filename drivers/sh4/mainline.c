// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing the counters with mainline's driver, the "cpu" PMU. A kernel for the SH7091,
 * SH7750 or SH7750S always has it, and it cannot be asked to leave a counter alone. So we
 * avoid the counters that it uses, and report the loss when it takes one of ours.
 */

#include <linux/rcupdate.h>
#include <linux/sched.h>

#include "sh4.h"

static void warn_of_loss(struct irq_work *work)
{
	pr_warn_ratelimited("sh4: counts were lost, because the kernel's cpu PMU took the counter; use sh4 events or generic and raw ones, not both at once\n");
}

/*
 * Finds mainline's PMU by opening a raw event. Call this before registering our own PMU,
 * which would otherwise take that event.
 */
int sh4_find_mainline(struct sh4_pmu *sh4)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.disabled = 1,
	};
	struct perf_event *event;

	init_irq_work(&sh4->loss_warning, warn_of_loss);
	event = perf_event_create_kernel_counter(&attr, 0, NULL, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event) == -ENOENT ? 0 : PTR_ERR(event);

	/* That PMU is built in, so it and its context outlive the event. */
	sh4->mainline = event->pmu;
	sh4->mainline_context = extpmu_context_of(event);
	return perf_event_release_kernel(event);
}

static unsigned long counters_in(struct perf_event_context *context, struct pmu *pmu)
{
	unsigned long counters = 0;
	struct perf_event *event;

	extpmu_for_each_context_event(event, context)
		if (event->pmu == pmu && event->state == PERF_EVENT_STATE_ACTIVE)
			counters |= BIT(event->hw.idx);
	return counters;
}

/* Return: a mask of the counters that mainline's events are on now. */
unsigned long sh4_mainline_counters(struct extpmu *ext)
{
	struct sh4_pmu *sh4 = to_sh4(&ext->pmu);
	struct perf_event_context *task_context;
	unsigned long counters;

	if (!sh4->mainline)
		return 0;

	rcu_read_lock();
	counters = counters_in(sh4->mainline_context, sh4->mainline);
	task_context = extpmu_task_context(current, perf_hw_context);
	if (task_context)
		counters |= counters_in(task_context, sh4->mainline);
	rcu_read_unlock();
	return counters;
}

/* Makes the time that @event missed look like time spent waiting for a counter. */
void sh4_report_loss(struct perf_event *event, u64 lost_ns)
{
	/* perf's clock moves in whole ticks here, so a short loss has a length of 0. */
	if (lost_ns)
		extpmu_write_running_time(event, extpmu_running_time(event) - lost_ns);
	else
		extpmu_mark_partial(event);

	/* The scheduler's locks may be held, which rules out printing here. */
	irq_work_queue(&to_sh4(event->pmu)->loss_warning);
}
