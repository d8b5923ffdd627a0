// SPDX-License-Identifier: GPL-2.0
/*
 * The owner: the one CPU that runs a PMU's events.
 *
 * Lock order: CPU hotplug, migration_lock, perf's context mutex, events_lock.
 */

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/cpumask.h>
#include <linux/sched/isolation.h>
#include <linux/smp.h>

#include "core.h"

static enum cpuhp_state hotplug_state;

void extpmu_track_event(struct perf_event *event)
{
	struct extpmu *ext = to_extpmu(event->pmu);

	mutex_lock(&ext->events_lock);
	event->cpu = ext->owner;
	list_add_tail(&event->active_entry, &ext->events);
	mutex_unlock(&ext->events_lock);
}

/* Waits for a migration, which counts on its events staying alive. */
void extpmu_untrack_event(struct perf_event *event)
{
	struct extpmu *ext = to_extpmu(event->pmu);

	mutex_lock(&ext->migration_lock);
	mutex_lock(&ext->events_lock);
	list_del(&event->active_entry);
	mutex_unlock(&ext->events_lock);
	mutex_unlock(&ext->migration_lock);
}

/* Releases what perf did not schedule again after a move. */
static void end_transit(void *events)
{
	struct perf_event *event;

	list_for_each_entry(event, (struct list_head *)events, active_entry) {
		if (event->hw.state & EXTPMU_HES_IN_TRANSIT) {
			event->hw.state &= ~EXTPMU_HES_IN_TRANSIT;
			extpmu_event_release(event);
		}
	}
}

static void migrate(struct extpmu *ext, unsigned int to)
{
	unsigned int from = ext->owner;
	struct perf_event *event;
	LIST_HEAD(moving);

	lockdep_assert_held(&ext->migration_lock);
	if (to == from)
		return;

	mutex_lock(&ext->events_lock);
	WRITE_ONCE(ext->owner, to);
	ext->owner_is_chosen = false;
	list_splice_init(&ext->events, &moving);
	mutex_unlock(&ext->events_lock);

	/* perf enables every event that it moves. */
	list_for_each_entry(event, &moving, active_entry)
		if (event->attach_state & PERF_ATTACH_CONTEXT &&
		    READ_ONCE(event->state) == PERF_EVENT_STATE_OFF)
			event->hw.state |= EXTPMU_HES_PARKED;

	WRITE_ONCE(ext->migrating, true);
	perf_pmu_migrate_context(&ext->pmu, from, to);
	WRITE_ONCE(ext->migrating, false);
	if (ext->driver->owner_changed)
		ext->driver->owner_changed(ext);

	list_for_each_entry(event, &moving, active_entry) {
		if (event->hw.state & EXTPMU_HES_PARKED) {
			perf_event_disable(event);
			event->hw.state &= ~EXTPMU_HES_PARKED;
		}
	}

	mutex_lock(&ext->events_lock);
	list_splice(&moving, &ext->events);
	smp_call_function_single(to, end_transit, &ext->events, true);
	mutex_unlock(&ext->events_lock);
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

/* Ends a makeshift arrangement, but not root's own choice. */
static int extpmu_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct extpmu *ext = hlist_entry(node, struct extpmu, hotplug_node);

	mutex_lock(&ext->migration_lock);
	if (ext->owner < nr_cpu_ids &&
	    (driver_rank(ext, cpu) > driver_rank(ext, ext->owner) ||
	     (rank(ext, cpu) > rank(ext, ext->owner) && !ext->owner_is_chosen)))
		migrate(ext, cpu);
	mutex_unlock(&ext->migration_lock);
	return 0;
}

static int extpmu_cpu_offline(unsigned int cpu, struct hlist_node *node)
{
	struct extpmu *ext = hlist_entry(node, struct extpmu, hotplug_node);
	unsigned int heir = best_owner(ext, cpu);

	mutex_lock(&ext->migration_lock);
	if (cpu == ext->owner && heir < nr_cpu_ids)
		migrate(ext, heir);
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
		migrate(ext, cpu);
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
