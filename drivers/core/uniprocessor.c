// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU of a machine's only CPU. perf keeps pointers to such a PMU in the
 * contexts of tasks, past the last event that pins its module.
 */

#include <linux/delay.h>
#include <linux/export.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>

#include "core.h"

#define UNLOAD_POLL_MS 20

static void marks_placeholder(struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
}

/* Opens and closes an event. Return: its context, to be used only if it is a CPU's. */
static struct perf_event_context *open_placeholder(u32 type, struct task_struct *task)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event_context *context;
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, task ? -1 : 0, task, marks_placeholder,
						 NULL);
	if (IS_ERR(event))
		return ERR_CAST(event);
	context = event->ctx;
	perf_event_release_kernel(event);
	return context;
}

static int uniprocessor_event_init(struct perf_event *event)
{
	struct extpmu *ext = to_extpmu(event->pmu);
	struct task_struct *task = event->hw.target;
	/* Pairs with the end of registration. */
	struct pmu *stand_in = smp_load_acquire(&ext->stand_in);
	int err;

	/* perf offers us generic and raw events if no other PMU has them. */
	if (!stand_in || (event->attr.type != ext->pmu.type && event->attr.type != PERF_TYPE_RAW &&
			  !extpmu_is_generic(event)))
		return -ENOENT;

	if (event->overflow_handler == marks_placeholder) {
		event->pmu = stand_in;
		return 0;
	}

	/* A child's context takes after its parent's. */
	if (stand_in != &ext->pmu && task && !event->parent &&
	    !extpmu_task_context(task, perf_hw_context)) {
		err = PTR_ERR_OR_ZERO(open_placeholder(ext->pmu.type, task));
		if (err)
			return err;
	}
	return extpmu_open_event(event);
}

static bool context_refers_to(struct perf_event_context *context, struct pmu *pmu)
{
	struct perf_event *event;

	if (!context)
		return false;
	list_for_each_entry_rcu(event, &context->event_list, event_entry)
		if (extpmu_scheduling_pmu(event) == pmu)
			return true;
	return false;
}

/* A software event that was once in a group with ours stays on our schedule. */
static bool has_stragglers(struct extpmu *ext)
{
	struct task_struct *process, *task;
	bool found;

	rcu_read_lock();
	found = context_refers_to(ext->cpu_context, &ext->pmu);
	for_each_process_thread(process, task)
		found |= context_refers_to(extpmu_task_context(task, perf_hw_context), &ext->pmu);
	rcu_read_unlock();
	return found;
}

static void unregister_uniprocessor(void *data)
{
	struct extpmu *ext = data;

	extpmu_wait_for_users(ext);
	if (has_stragglers(ext))
		pr_warn("%s: unloading waits for the software events of its groups to be closed\n",
			ext->pmu.name);
	while (has_stragglers(ext))
		msleep(UNLOAD_POLL_MS);

	/* perf frees its multiplexing timer without cancelling it. */
	msleep(ext->pmu.hrtimer_interval_ms + UNLOAD_POLL_MS);
	perf_pmu_unregister(&ext->pmu);
}

/**
 * devm_extpmu_register_uniprocessor() - offer the PMU of the only CPU
 * @dev: the device that provides it
 * @ext: the PMU, zeroed
 * @driver: its driver
 * @name: its name, which must live as long
 *
 * As devm_extpmu_register(), but events can follow tasks, and the driver's
 * check_event also sees generic and raw ones.
 *
 * Return: 0 or a negative error number
 */
int devm_extpmu_register_uniprocessor(struct device *dev, struct extpmu *ext,
				      const struct extpmu_driver *driver, const char *name)
{
	struct pmu *stand_in;
	int err;

	if (num_possible_cpus() > 1)
		return dev_err_probe(dev, -EOPNOTSUPP, "this driver handles only one CPU\n");

	ext->cpu_context = open_placeholder(PERF_TYPE_SOFTWARE, NULL);
	err = PTR_ERR_OR_ZERO(ext->cpu_context) ?: extpmu_describe(dev, ext, driver, NULL);
	if (err)
		return err;

	extpmu_set_callbacks(&ext->pmu);
	ext->pmu.event_init = uniprocessor_event_init;
	ext->pmu.task_ctx_nr = perf_hw_context;
	ext->pmu.capabilities = PERF_PMU_CAP_EXTENDED_HW_TYPE | EXTPMU_CAP_SHARES_CONTEXT;
	err = perf_pmu_register(&ext->pmu, name, -1) ?:
	      devm_add_action_or_reset(dev, unregister_uniprocessor, ext);
	if (err)
		return err;

	stand_in = extpmu_make_stand_in(&ext->pmu);
	/* Lets events in. */
	smp_store_release(&ext->stand_in, stand_in);
	return stand_in ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_GPL(devm_extpmu_register_uniprocessor);
