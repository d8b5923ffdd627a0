// SPDX-License-Identifier: GPL-2.0
/*
 * What perf still holds of a PMU once its own events have closed: software events
 * that were in their groups, and the multiplexing timer. perf_pmu_unregister()
 * frees the memory under both.
 */

#include <linux/delay.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>

#include <extpmu/perf-internals.h>

#include "drain.h"

#define POLL_MS		20
/* The last event of our own can take a moment to leave, too. */
#define SILENT_POLLS	5

static bool task_has_stragglers(struct task_struct *task, struct pmu *pmu)
{
	struct perf_event_context *context = extpmu_task_context(task, perf_hw_context);
	struct perf_event *event;

	if (!context)
		return false;
	list_for_each_entry_rcu(event, &context->event_list, event_entry)
		if (extpmu_scheduling_pmu(event) == pmu)
			return true;
	return false;
}

static bool has_stragglers(struct extpmu *ext)
{
	struct task_struct *process, *task;
	bool found = false;
	int cpu;

	/* A migration has them on no CPU for a while. */
	mutex_lock(&ext->migration_lock);
	for_each_possible_cpu(cpu)
		found |= extpmu_schedules_on_cpu(&ext->pmu, cpu);
	mutex_unlock(&ext->migration_lock);

	if (ext->pmu.task_ctx_nr == perf_hw_context) {
		rcu_read_lock();
		for_each_process_thread(process, task)
			found |= task_has_stragglers(task, &ext->pmu);
		rcu_read_unlock();
	}
	return found;
}

/* Waits until perf_pmu_unregister() is safe. No event of @ext's own may be left. */
void extpmu_drain(struct extpmu *ext)
{
	unsigned int polls, cpu;

	for (polls = 0; has_stragglers(ext); polls++) {
		if (polls == SILENT_POLLS)
			pr_warn("%s: its removal waits for the software events of its groups; close them\n",
				ext->pmu.name);
		msleep(POLL_MS);
	}
	for_each_possible_cpu(cpu)
		extpmu_cancel_multiplexing(&ext->pmu, cpu);
}
