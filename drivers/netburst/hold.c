// SPDX-License-Identifier: GPL-2.0
/*
 * An open event keeps this module loaded, because it needs the module's repairs. An event
 * that the p4 driver miscounts on a core's second thread also keeps such threads offline.
 *
 * The p4 driver owns the events, so perf neither pins this module for them nor tells it
 * when they close. So we mark each event in pmu_private, which that driver does not use,
 * and learn of its end from a kprobe on that driver's destructor.
 */

#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/topology.h>

#include "netburst.h"

/* Only their addresses matter: pmu_private points to one, to say what an event holds. */
static char holds_module, holds_module_and_threads;

/* The number of open events that need a first thread: on any CPU, and on each one. */
static atomic_t first_thread_events_anywhere;
static DEFINE_PER_CPU(atomic_t, first_thread_events_here);

/* @cpu is -1 for those that follow a task to any CPU. */
static atomic_t *first_thread_events(int cpu)
{
	return cpu < 0 ? &first_thread_events_anywhere : &per_cpu(first_thread_events_here, cpu);
}

static bool is_second_thread(int cpu)
{
	return cpu != cpumask_first(topology_sibling_cpumask(cpu));
}

static bool reaches_second_thread(struct perf_event *event)
{
	int cpu;

	for_each_online_cpu(cpu)
		if ((event->cpu < 0 || event->cpu == cpu) && is_second_thread(cpu))
			return true;
	return false;
}

/* Keeps the module loaded until @event is freed. Safe in any context, and to repeat. */
void netburst_hold_module(struct perf_event *event)
{
	/* Mark only the parent, since it outlives its inherited events. */
	event = event->parent ?: event;
	if (READ_ONCE(event->pmu_private) || !try_module_get(THIS_MODULE))
		return;
	if (cmpxchg(&event->pmu_private, NULL, &holds_module))
		module_put(THIS_MODULE);
}

/*
 * Like netburst_hold_module(), for a new event that only a first thread can count. Each
 * second thread that @event could run on then has to stay offline.
 *
 * Return: false, with nothing held, if such a thread is online now.
 */
bool netburst_hold_first_threads(struct perf_event *event)
{
	atomic_inc(first_thread_events(event->cpu));
	/* Pairs with netburst_cpu_online(), so that one of the two sees the other. */
	smp_mb__after_atomic();
	if (reaches_second_thread(event)) {
		atomic_dec(first_thread_events(event->cpu));
		return false;
	}
	__module_get(THIS_MODULE);
	event->pmu_private = &holds_module_and_threads;
	return true;
}

/*
 * Lets go of what a dying event holds. It may safely drop the module's last reference,
 * because unloading unregisters the probe, which waits for this handler to return.
 */
static int netburst_release(struct kprobe *probe, struct pt_regs *regs)
{
	struct perf_event *event = netburst_probed_event(regs);

	if (event->pmu_private == &holds_module_and_threads)
		atomic_dec(first_thread_events(event->cpu));
	else if (event->pmu_private != &holds_module)
		return 0;
	event->pmu_private = NULL;
	module_put(THIS_MODULE);
	return 0;
}

NOKPROBE_SYMBOL(netburst_release);

static struct kprobe netburst_destroy_probe = {
	.pre_handler = netburst_release,
};

/*
 * Refuses to bring @cpu online if that would put an event on a second thread. Either @cpu
 * or its sibling may become the second. No task runs on @cpu yet.
 */
static int netburst_cpu_online(unsigned int cpu)
{
	int thread;

	/* Pairs with netburst_hold_first_threads(). */
	smp_mb();
	for_each_cpu(thread, topology_sibling_cpumask(cpu)) {
		if (is_second_thread(thread) && (atomic_read(first_thread_events(-1)) ||
						 atomic_read(first_thread_events(thread)))) {
			pr_warn("netburst: CPU %u stays offline, because the kernel's p4 driver would miscount retired_mispred_branch_type on a second thread; close that event first\n",
				cpu);
			return -EBUSY;
		}
	}
	return 0;
}

static void netburst_remove_hotplug_state(void *state)
{
	cpuhp_remove_state_nocalls((long)state);
}

/* @destroy is the destructor of the p4 driver's events. */
int devm_netburst_track_holds(struct device *dev, void (*destroy)(struct perf_event *event))
{
	long state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "perf/extpmu/netburst:online",
					       netburst_cpu_online, NULL);

	if (state < 0)
		return state;
	return devm_add_action_or_reset(dev, netburst_remove_hotplug_state, (void *)state) ?:
	       devm_netburst_probe(dev, &netburst_destroy_probe, destroy);
}
