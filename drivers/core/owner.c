// SPDX-License-Identifier: GPL-2.0
/*
 * The owner: the one CPU that runs a PMU's events. The manual calls it the reader.
 *
 * Lock order: CPU hotplug, migration_lock, perf's context mutex, events_lock.
 */

#include <linux/bitfield.h>
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/cpumask.h>
#include <linux/sched/isolation.h>
#include <linux/smp.h>

#include "drain.h"
#include "event.h"
#include "owner.h"
#include "transit.h"

static enum cpuhp_state hotplug_state;

/*
 * perf opens an event once for each CPU in a list, and adds the counts up. Here
 * they would all count the same hardware.
 */
static bool repeats_for_another_cpu(struct perf_event *event)
{
	struct perf_event *other;

	list_for_each_entry(other, &to_extpmu(event->pmu)->events, active_entry) {
		int state = READ_ONCE(other->hw.state);

		if (READ_ONCE(other->owner) == current &&
		    other->attr.config == event->attr.config &&
		    other->attr.config1 == event->attr.config1 &&
		    (state | event->hw.state) & EXTPMU_HES_REDIRECTED &&
		    (state ^ event->hw.state) & EXTPMU_HES_OPENED_ON)
			return true;
	}
	return false;
}

static int give_to_owner(struct perf_event *event)
{
	struct extpmu *ext = to_extpmu(event->pmu);

	event->hw.state |= FIELD_PREP(EXTPMU_HES_OPENED_ON, event->cpu);
	if (event->cpu != ext->owner)
		event->hw.state |= EXTPMU_HES_REDIRECTED;
	if (repeats_for_another_cpu(event))
		return extpmu_refuse(event, -EINVAL,
				     "each CPU of a list would count the same hardware again; drop perf's -C, or give it only CPU %u",
				     ext->owner);

	/* Such an event shares its buffer with others of its CPU, and perf refuses that later. */
	if (event->cpu != ext->owner && event->attr.sample_id_all)
		pr_warn_ratelimited("%s: its samples come from CPU %u, so they cannot share a buffer of CPU %d; use perf record -a in place of -C\n",
				    ext->pmu.name, ext->owner, event->cpu);

	event->cpu = ext->owner;
	list_add_tail(&event->active_entry, &ext->events);
	return 0;
}

/* Waits for a migration, which counts on its events staying alive. */
static void extpmu_event_destroy(struct perf_event *event)
{
	struct extpmu *ext = to_extpmu(event->pmu);

	mutex_lock(&ext->migration_lock);
	mutex_lock(&ext->events_lock);
	list_del(&event->active_entry);
	mutex_unlock(&ext->events_lock);
	mutex_unlock(&ext->migration_lock);
	extpmu_close_event(event);
}

static int extpmu_event_init(struct perf_event *event)
{
	struct extpmu *ext = to_extpmu(event->pmu);
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	if (event->cpu < 0 || event->attach_state & PERF_ATTACH_TASK)
		return extpmu_refuse(event, -EINVAL,
				     "this PMU cannot follow a task; open it system-wide (perf's -a)");
	err = extpmu_open_event(event);
	if (err)
		return err;

	mutex_lock(&ext->events_lock);
	err = give_to_owner(event);
	mutex_unlock(&ext->events_lock);

	if (err)
		extpmu_close_event(event);
	event->destroy = err ? NULL : extpmu_event_destroy;
	return err;
}

/* perf reads a group on the owner in one go, with interrupts off. */
static void start_transaction(struct pmu *pmu, unsigned int flags)
{
	to_extpmu(pmu)->driver->reading_group(to_extpmu(pmu), flags & PERF_PMU_TXN_READ);
}

static void cancel_transaction(struct pmu *pmu)
{
	to_extpmu(pmu)->driver->reading_group(to_extpmu(pmu), false);
}

static int commit_transaction(struct pmu *pmu)
{
	cancel_transaction(pmu);
	return 0;
}

static int driver_rank(struct extpmu *ext, unsigned int cpu)
{
	return ext->driver->rank_owner ? ext->driver->rank_owner(ext, cpu) : 0;
}

static int rank(struct extpmu *ext, unsigned int cpu)
{
	bool isolated = !housekeeping_cpu(cpu, HK_TYPE_DOMAIN) ||
			!housekeeping_cpu(cpu, HK_TYPE_TICK);

	return 2 * driver_rank(ext, cpu) + !isolated;
}

/* Return: the best online CPU other than @except, or nr_cpu_ids. */
static unsigned int best_owner(struct extpmu *ext, unsigned int except)
{
	unsigned int cpu, best = nr_cpu_ids;

	for_each_online_cpu(cpu)
		if (cpu != except && (best == nr_cpu_ids || rank(ext, cpu) > rank(ext, best)))
			best = cpu;
	return best;
}

/* Moves to a better owner when one comes online, unless root chose this one. */
static int extpmu_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct extpmu *ext = hlist_entry(node, struct extpmu, hotplug_node);

	mutex_lock(&ext->migration_lock);
	if (ext->owner < nr_cpu_ids &&
	    (driver_rank(ext, cpu) > driver_rank(ext, ext->owner) ||
	     (rank(ext, cpu) > rank(ext, ext->owner) && !ext->owner_is_chosen)))
		extpmu_migrate(ext, cpu);
	mutex_unlock(&ext->migration_lock);
	return 0;
}

static int extpmu_cpu_offline(unsigned int cpu, struct hlist_node *node)
{
	struct extpmu *ext = hlist_entry(node, struct extpmu, hotplug_node);
	unsigned int heir = best_owner(ext, cpu);

	mutex_lock(&ext->migration_lock);
	if (cpu == ext->owner && heir < nr_cpu_ids)
		extpmu_migrate(ext, heir);
	mutex_unlock(&ext->migration_lock);
	return 0;
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", READ_ONCE(to_extpmu(dev_get_drvdata(dev))->owner));
}

static ssize_t cpumask_store(struct device *dev, struct device_attribute *attr,
			     const char *buf, size_t size)
{
	struct extpmu *ext = to_extpmu(dev_get_drvdata(dev));
	unsigned int cpu;
	int err = 0;

	cpus_read_lock();
	mutex_lock(&ext->migration_lock);
	if (kstrtouint(buf, 0, &cpu) || cpu >= nr_cpu_ids || !cpu_online(cpu)) {
		pr_warn_ratelimited("%s: cpumask takes the number of one online CPU\n",
				    ext->pmu.name);
		err = -EINVAL;
	} else if (driver_rank(ext, cpu) < driver_rank(ext, best_owner(ext, nr_cpu_ids))) {
		pr_warn_ratelimited("%s: CPU %u is the one being watched; give cpumask another\n",
				    ext->pmu.name, cpu);
		err = -EINVAL;
	} else {
		extpmu_migrate(ext, cpu);
		ext->owner_is_chosen = true;
	}
	mutex_unlock(&ext->migration_lock);
	cpus_read_unlock();
	return err ?: size;
}
static DEVICE_ATTR_RW(cpumask);

static struct attribute *owner_attrs[] = {
	&dev_attr_cpumask.attr,
	NULL
};

const struct attribute_group extpmu_owner_group = {
	.attrs = owner_attrs,
};

int extpmu_register_owned(struct extpmu *ext, const char *name)
{
	int err;

	mutex_init(&ext->events_lock);
	INIT_LIST_HEAD(&ext->events);
	INIT_LIST_HEAD(&ext->moving);
	ext->pmu.task_ctx_nr = perf_invalid_context;
	ext->pmu.capabilities = PERF_PMU_CAP_NO_NMI;
	ext->pmu.event_init = extpmu_event_init;
	extpmu_set_callbacks(&ext->pmu);
	extpmu_set_transit_callbacks(&ext->pmu);
	if (ext->driver->reading_group) {
		ext->pmu.start_txn = start_transaction;
		ext->pmu.commit_txn = commit_transaction;
		ext->pmu.cancel_txn = cancel_transaction;
	}

	ext->owner = nr_cpu_ids;
	err = cpuhp_state_add_instance_nocalls(hotplug_state, &ext->hotplug_node);
	if (err)
		return err;

	/* The owner must not go offline before there is a PMU to move. */
	cpus_read_lock();
	ext->owner = best_owner(ext, nr_cpu_ids);
	if (ext->driver->owner_changed)
		ext->driver->owner_changed(ext);
	err = perf_pmu_register(&ext->pmu, name, -1);
	if (err)
		ext->owner = nr_cpu_ids;
	cpus_read_unlock();

	if (err)
		cpuhp_state_remove_instance_nocalls(hotplug_state, &ext->hotplug_node);
	return err;
}

void extpmu_unregister_owned(void *data)
{
	struct extpmu *ext = data;

	extpmu_drain(ext);
	cpuhp_state_remove_instance_nocalls(hotplug_state, &ext->hotplug_node);
	perf_pmu_unregister(&ext->pmu);
}

int extpmu_hotplug_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/extpmu:online",
					    extpmu_cpu_online, extpmu_cpu_offline);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void extpmu_hotplug_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
