// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU of a machine's only CPU. perf keeps pointers to such a PMU in the
 * contexts of tasks, past the last event that pins its module.
 */

#include <linux/export.h>

#include <extpmu/perf-internals.h>

#include "drain.h"
#include "event.h"
#include "pmu.h"
#include "users.h"

static void marks_placeholder(struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
}

/* Gives @task a context that points to the stand-in. */
static int open_placeholder(struct extpmu *ext, struct task_struct *task)
{
	struct perf_event_attr attr = {
		.type = ext->pmu.type,
		.size = sizeof(attr),
		.disabled = 1,
	};
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, -1, task, marks_placeholder, NULL);
	return IS_ERR(event) ? PTR_ERR(event) : perf_event_release_kernel(event);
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

	if (extpmu_has_handler(event, marks_placeholder)) {
		event->pmu = stand_in;
		return 0;
	}

	/* A child's context takes after its parent's. */
	if (stand_in != &ext->pmu && task && !event->parent &&
	    !extpmu_task_context(task, perf_hw_context)) {
		err = open_placeholder(ext, task);
		if (err)
			return err;
	}
	return extpmu_open_event(event);
}

static void unregister_uniprocessor(void *data)
{
	struct extpmu *ext = data;

	extpmu_wait_for_users(ext);
	extpmu_drain(ext);
	perf_pmu_unregister(&ext->pmu);
}

/**
 * devm_extpmu_register_uniprocessor() - offer the PMU of the only CPU
 * @dev: the device that provides it
 * @ext: the PMU, zeroed but for the hrtimer_interval_ms in its pmu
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

	err = extpmu_describe(dev, ext, driver, NULL);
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
