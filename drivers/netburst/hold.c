// SPDX-License-Identifier: GPL-2.0
/*
 * What must stay as it is while an event is open: this module, whose repairs the
 * event needs, and for some events the absence of second threads.
 *
 * The p4 driver owns the events, so perf pins nothing for them and tells us nothing.
 * That driver does not use pmu_private, which therefore marks the events that hold
 * something. A kprobe on its destructor sees them go.
 */

#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/topology.h>

#include "netburst.h"

/* The values of pmu_private. */
static char holds_module, holds_module_and_threads;

/* The open events that only a first thread can count: for any CPU, and for each. */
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

/* Keeps the module loaded until @event is freed. Any context, and any number of times. */
void netburst_hold_module(struct perf_event *event)
{
	/* An inherited event keeps its parent alive. */
	event = event->parent ?: event;
	if (READ_ONCE(event->pmu_private) || !try_module_get(THIS_MODULE))
		return;
	if (cmpxchg(&event->pmu_private, NULL, &holds_module))
		module_put(THIS_MODULE);
}

/*
 * The same for a new event, which also keeps offline each second thread that it could reach.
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

/* Unregistering the probe waits for this to return, so it may drop the last reference. */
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

/* No task runs on @cpu yet. It can be a second thread, or turn its sibling into one. */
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
