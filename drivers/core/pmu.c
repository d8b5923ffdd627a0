// SPDX-License-Identifier: GPL-2.0
/* Registering a PMU. */

#include <linux/module.h>
#include <linux/ratelimit.h>

#include "owner.h"
#include "pmu.h"
#include "sysfs.h"
#include "users.h"

#define REFUSAL_INTERVAL	(5 * HZ)
#define REFUSAL_BURST		50

int extpmu_describe(struct device *dev, struct extpmu *ext, const struct extpmu_driver *driver,
		    const struct attribute_group *owner_group)
{
	ext->dev = dev;
	ext->driver = driver;
	refcount_set(&ext->users, 1);
	mutex_init(&ext->migration_lock);
	ratelimit_state_init(&ext->refusal_limit, REFUSAL_INTERVAL, REFUSAL_BURST);
	ext->pmu.module = driver->module;
	ext->pmu.attr_groups = ext->groups;
	extpmu_set_parent(&ext->pmu, dev);
	return devm_extpmu_build_groups(ext, owner_group);
}

/**
 * devm_extpmu_register() - offer a PMU to perf until @dev is unbound
 * @dev: the device that provides it
 * @ext: the PMU, zeroed
 * @driver: its driver
 * @name: its name, which must live as long
 *
 * Events can be opened before this returns, so call it last. Unbinding waits for
 * them to close, so the driver should set suppress_bind_attrs.
 *
 * Return: 0 or a negative error number
 */
int devm_extpmu_register(struct device *dev, struct extpmu *ext,
			 const struct extpmu_driver *driver, const char *name)
{
	int err;

	err = extpmu_describe(dev, ext, driver, &extpmu_owner_group);
	if (err)
		return err;

	err = extpmu_register_owned(ext, name);
	if (err)
		return err;
	return devm_add_action_or_reset(dev, extpmu_unregister_owned, ext) ?:
	       devm_add_action_or_reset(dev, extpmu_wait_for_users, ext);
}
EXPORT_SYMBOL_GPL(devm_extpmu_register);

static void unregister_per_task(void *pmu)
{
	perf_pmu_unregister(pmu);
}

/**
 * devm_extpmu_register_per_task() - the same for a PMU whose events follow tasks
 * @dev: the device that provides it
 * @ext: the PMU, zeroed but for the callbacks, context and capabilities in its pmu
 * @driver: its driver
 * @name: its name, which must live as long
 *
 * It has no owner and no cpumask. Its event_init calls extpmu_check_config().
 *
 * Return: 0 or a negative error number
 */
int devm_extpmu_register_per_task(struct device *dev, struct extpmu *ext,
				  const struct extpmu_driver *driver, const char *name)
{
	return extpmu_describe(dev, ext, driver, NULL) ?: perf_pmu_register(&ext->pmu, name, -1) ?:
	       devm_add_action_or_reset(dev, unregister_per_task, &ext->pmu);
}
EXPORT_SYMBOL_GPL(devm_extpmu_register_per_task);

static int __init extpmu_init(void)
{
	return extpmu_hotplug_init();
}
module_init(extpmu_init);

static void __exit extpmu_exit(void)
{
	extpmu_hotplug_exit();
}
module_exit(extpmu_exit);

MODULE_DESCRIPTION("Shared core of the extpmu perf drivers");
MODULE_LICENSE("GPL");
