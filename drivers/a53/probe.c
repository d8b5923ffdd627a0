// SPDX-License-Identifier: GPL-2.0
/*
 * perf for a Cortex-A core, seen from another core through its CoreSight PMU
 * and debug frames. The watched core executes nothing on our behalf.
 *
 *   perf stat -e a53_inst_retired,a53_cpu_cycles sleep 1
 *   perf record -a -e a53_pc sleep 1
 *
 * Documentation/a53.rst has the events, the filters and the limits.
 */

#include <linux/clk.h>
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/reset.h>

#include "chardev.h"
#include "check-event.h"
#include "event-counter.h"
#include "overflow.h"
#include "pmu.h"
#include "sysfs.h"

static int a53_rank_owner(struct extpmu *ext, unsigned int cpu)
{
	return cpu != to_a53(&ext->pmu)->linux_core.cpu;
}

static void a53_owner_changed(struct extpmu *ext)
{
	struct a53_pmu *a53 = to_a53(&ext->pmu);

	if (a53->overflow.irq && irq_set_affinity(a53->overflow.irq, cpumask_of(ext->owner)))
		dev_warn(ext->dev, "cannot route the overflow interrupt to CPU %u\n", ext->owner);
	mutex_lock(&a53->users_lock);
	a53_overflow_follow_owner(a53);
	mutex_unlock(&a53->users_lock);
	smp_call_function_single(ext->owner, a53_poll_follow_owner, a53, true);
}

/* Each PMU has a copy, with the events and terms of its kind of core. */
static const struct extpmu_driver a53_extpmu_driver = {
	.module = THIS_MODULE,
	.groups = { &a53_group, &a53_caps_group },
	.event_listed = a53_event_listed,
	.check_event = a53_check_event,
	.sample_types = PERF_SAMPLE_CALLCHAIN,
	.rank_owner = a53_rank_owner,
	.owner_changed = a53_owner_changed,
	.end_change = a53_end_change,
	.reading_group = a53_reading_group,
};

/* Secure boot leaves the debug logic in reset on purpose, so we only look. */
static int check_resets(struct device *dev)
{
	int i, count = of_count_phandle_with_args(dev->of_node, "resets", "#reset-cells");

	if (count < 0 && count != -ENOENT)
		return dev_err_probe(dev, count, "cannot parse the node's resets\n");

	for (i = 0; i < count; i++) {
		struct reset_control *reset = devm_reset_control_get_shared_by_index(dev, i);
		int held = PTR_ERR_OR_ZERO(reset) ?: reset_control_status(reset);

		if (held < 0)
			return dev_err_probe(dev, held,
					     "cannot tell whether the debug logic is in reset; enable the driver of the node's resets\n");
		if (held)
			return dev_err_probe(dev, -ENODEV,
					     "the debug logic is held in reset, as after a secure boot; have the boot loader enable JTAG and debug\n");
	}
	return 0;
}

static void disable_clock(void *clock)
{
	clk_disable_unprepare(clock);
}

/* The platform bus has already turned the node's power domain on. */
static int enable_clocks(struct device *dev)
{
	struct clk_bulk_data *clocks;
	int i, err, count = devm_clk_bulk_get_all(dev, &clocks);

	if (count < 0)
		return dev_err_probe(dev, count, "cannot get the node's clocks\n");

	for (i = 0; i < count; i++) {
		err = clk_prepare_enable(clocks[i].clk) ?:
		      devm_add_action_or_reset(dev, disable_clock, clocks[i].clk);
		if (err)
			return dev_err_probe(dev, err, "cannot enable the node's clocks\n");
	}
	return 0;
}

static int map_frames(struct platform_device *pdev, struct a53_pmu *a53)
{
	struct resource *pmu = platform_get_resource_byname(pdev, IORESOURCE_MEM, "pmu");
	struct resource *debug = platform_get_resource_byname(pdev, IORESOURCE_MEM, "debug");
	struct resource *cti = platform_get_resource_byname(pdev, IORESOURCE_MEM, "cti");
	void __iomem **base = a53->frames.base;
	struct device *dev = &pdev->dev;

	if (!pmu || !debug || resource_size(pmu) < A53_FRAME_SIZE ||
	    resource_size(debug) < A53_FRAME_SIZE)
		return dev_err_probe(dev, -EINVAL,
				     "reg and reg-names must give a \"pmu\" and a \"debug\" frame of 4 KiB\n");

	base[A53_PMU_FRAME] = devm_ioremap_resource(dev, pmu);
	if (IS_ERR(base[A53_PMU_FRAME]))
		return PTR_ERR(base[A53_PMU_FRAME]);
	/* Not claimed, because coresight-cpu-debug does that. */
	base[A53_DEBUG_FRAME] = devm_ioremap(dev, debug->start, A53_FRAME_SIZE);
	if (!base[A53_DEBUG_FRAME])
		return -ENOMEM;

	/* Likewise for coresight-cti. Only an event that asks for stacks touches it. */
	if (cti) {
		base[A53_CTI_FRAME] = devm_ioremap(dev, cti->start, A53_FRAME_SIZE);
		if (!base[A53_CTI_FRAME])
			return -ENOMEM;
	}

	dev_notice(dev,
		   "reading the CoreSight frames at %pa and %pa; if the system stops here, boot with module_blacklist=%s\n",
		   &pmu->start, &debug->start, KBUILD_MODNAME);
	return 0;
}

static int identify(struct device *dev, struct a53_pmu *a53)
{
	struct pm_qos_request awake = {};
	int err;

	a53_block_all_deep_idle(&awake);
	err = a53_identify(dev, a53->frames.base, &a53->id);
	cpu_latency_qos_remove_request(&awake);
	return err;
}

static int request_overflow_irq(struct platform_device *pdev, struct a53_pmu *a53)
{
	int err, irq = platform_get_irq_optional(pdev, 0);

	if (irq == -ENXIO || a53->linux_core.counters_taken)
		return 0;
	if (irq < 0)
		return dev_err_probe(&pdev->dev, irq, "cannot map the node's interrupt\n");

	err = a53_overflow_init(a53, &pdev->dev, irq);
	if (err != -EBUSY)
		return err;
	dev_warn(&pdev->dev,
		 "the overflow interrupt is taken, so only %s_pc can sample; remove it from the /pmu node\n",
		 a53->type->prefix);
	return 0;
}

/* Without a table, there are few events to name until the core has announced its own. */
static void list_announced_events(struct a53_pmu *a53)
{
	mutex_lock(&a53->users_lock);
	if (!a53->counter_users && !a53_get(a53)) {
		a53_learn_from_core(a53);
		a53_put(a53);
	}
	mutex_unlock(&a53->users_lock);
}

static int a53_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct a53_pmu *a53;
	const char *name;
	int err;

	a53 = devm_kzalloc(dev, sizeof(*a53), GFP_KERNEL);
	if (!a53)
		return -ENOMEM;

	platform_set_drvdata(pdev, a53);
	err = check_resets(dev) ?: enable_clocks(dev) ?: map_frames(pdev, a53) ?:
	      identify(dev, a53);
	if (err)
		return err;

	a53_pmu_init(a53);
	a53_poll_init(a53);
	err = devm_a53_find_linux_core(dev, &a53->linux_core,
				       a53->id.affinity & CS_DEVAFF0_AFFINITY) ?:
	      request_overflow_irq(pdev, a53);
	if (err)
		return err;

	a53_find_memory(dev, &a53->memory);

	name = devm_kasprintf(dev, GFP_KERNEL, "%s_pmu_%u", a53->type->prefix, a53->core);
	a53->driver = a53_extpmu_driver;
	a53->driver.events = devm_a53_name_events(dev, a53->type);
	a53->driver.formats = devm_a53_formats(dev, a53);
	if (!name || !a53->driver.events || !a53->driver.formats)
		return -ENOMEM;
	err = devm_extpmu_register(dev, &a53->ext, &a53->driver, name) ?:
	      devm_a53_add_chardev(dev, a53);
	if (err)
		return dev_err_probe(dev, err, "cannot register %s\n", name);

	if (a53->type == &a53_unknown_type && !a53->linux_core.counters_taken)
		list_announced_events(a53);

	dev_info(dev, "registered %s\n", name);
	return 0;
}

/* How long the system has slept, which the clock that we use leaves out. */
static u64 sleep_ns(void)
{
	return ktime_mono_to_any(0, TK_OFFS_BOOT);
}

static int a53_suspend(struct device *dev)
{
	struct a53_pmu *a53 = dev_get_drvdata(dev);

	a53_pause(a53, A53_SUSPENDED, true);
	a53->sleep_ns_at_suspend = sleep_ns();
	return 0;
}

static int a53_resume(struct device *dev)
{
	struct a53_pmu *a53 = dev_get_drvdata(dev);

	raw_spin_lock_irq(&a53->frames.lock);
	a53->loss.total_ns += sleep_ns() - a53->sleep_ns_at_suspend;
	raw_spin_unlock_irq(&a53->frames.lock);
	a53_pause(a53, A53_SUSPENDED, false);
	return 0;
}

static DEFINE_SIMPLE_DEV_PM_OPS(a53_pm_ops, a53_suspend, a53_resume);

static struct platform_driver a53_driver = {
	.probe = a53_probe,
	.driver = {
		.name = "a53-external-pmu",
		.of_match_table = a53_of_match,
		.pm = pm_sleep_ptr(&a53_pm_ops),
		.suppress_bind_attrs = true,
	},
};

static int __init a53_init(void)
{
	int err;

	err = a53_counter_events_init();
	if (err)
		return err;
	err = a53_hotplug_init();
	if (err)
		goto exit_counter_events;
	err = platform_driver_register(&a53_driver);
	if (err)
		goto exit_hotplug;
	return 0;

exit_hotplug:
	a53_hotplug_exit();
exit_counter_events:
	a53_counter_events_exit();
	return err;
}
module_init(a53_init);

static void __exit a53_exit(void)
{
	platform_driver_unregister(&a53_driver);
	a53_hotplug_exit();
	a53_counter_events_exit();
}
module_exit(a53_exit);

MODULE_DESCRIPTION("Cortex-A counters and PC sampling through the CoreSight frames");
MODULE_LICENSE("GPL");
