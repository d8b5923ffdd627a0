// SPDX-License-Identifier: GPL-2.0
/*
 * When the watched core is one of Linux's CPUs: who has its counters, and the
 * ways in which Linux could cut its power between our check and our access.
 */

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/of.h>
#include <linux/of_irq.h>
#include <linux/smp.h>
#include <linux/tick.h>

#include "linux-core.h"

#define GIC_PARTITION_CELL 3

/* How long a core may take to wake by itself, as for the next pass of a real-time loop. */
#define WAKE_WAIT_MS	50
/* Idle times are rounded. */
#define LEAST_BUSY_US	3

static enum cpuhp_state prepare_state, online_state;

static int find_cpu(u32 affinity)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct device_node *node = of_get_cpu_node(cpu, NULL);
		const __be32 *reg = of_get_property(node, "reg", NULL);
		bool found = reg && of_read_number(reg, of_n_addr_cells(node)) == affinity;

		of_node_put(node);
		if (found)
			return cpu;
	}
	return -1;
}

/* Return: whether that list of phandles has the CPU, or is missing and so means every CPU. */
static bool lists(struct device_node *node, const char *list, struct device_node *cpu_node)
{
	struct device_node *listed;
	int i;

	for (i = 0; (listed = of_parse_phandle(node, list, i)); i++) {
		of_node_put(listed);
		if (listed == cpu_node)
			return true;
	}
	return i == 0;
}

/* With a GICv3, a fourth cell of the interrupt can name the CPUs that have it. */
static bool covers(struct device_node *pmu_node, struct device_node *cpu_node)
{
	struct device_node *partition = NULL;
	struct of_phandle_args irq;
	bool covered;

	if (!of_irq_parse_one(pmu_node, 0, &irq)) {
		if (irq.args_count > GIC_PARTITION_CELL)
			partition = of_find_node_by_phandle(irq.args[GIC_PARTITION_CELL]);
		of_node_put(irq.np);
	}
	covered = partition ? lists(partition, "affinity", cpu_node) :
			      lists(pmu_node, "interrupt-affinity", cpu_node);
	of_node_put(partition);
	return covered;
}

/* Linux does not check that a node names the right kind of core, and some trees do not. */
static bool is_cpu_pmu(struct device_node *node, struct device_node *cpu_node)
{
	const char *compatible, *cpu = of_get_property(cpu_node, "compatible", NULL) ?: "";
	struct property *property;

	of_property_for_each_string(node, "compatible", property, compatible) {
		size_t kind = str_has_prefix(compatible, "arm,cortex-a");
		const char *rest = kind ? strchrnul(compatible + kind, '-') :
					  compatible + str_has_prefix(compatible, cpu);

		if (!strcmp(rest, "-pmu") || !strcmp(compatible, "arm,armv8-pmuv3"))
			return true;
	}
	return false;
}

/* That driver never checks whether the counters are in use, so we must yield. */
static bool armv8_pmuv3_drives(struct device_node *cpu_node)
{
	struct device_node *node;
	bool drives = false;

	if (!IS_ENABLED(CONFIG_HW_PERF_EVENTS))
		return false;
	for_each_node_with_property(node, "compatible")
		drives |= is_cpu_pmu(node, cpu_node) && of_device_is_available(node) &&
			  covers(node, cpu_node);
	return drives;
}

static bool has_deep_idle(struct device_node *cpu_node)
{
	return IS_ENABLED(CONFIG_CPU_IDLE) &&
	       (of_get_property(cpu_node, "cpu-idle-states", NULL) ||
		of_get_property(cpu_node, "power-domains", NULL));
}

static void do_nothing(void *unused)
{
}

static u64 idle_time_us(int cpu)
{
	return get_cpu_idle_time_us(cpu, NULL) + get_cpu_iowait_time_us(cpu, NULL);
}

/* Return: whether the CPU was seen outside its idle states. It then chooses the next afresh. */
static bool wakes_by_itself(int cpu)
{
	u64 idle_us, start;
	s64 waited_us;

	/* Without NO_HZ, nothing keeps that time. */
	if (get_cpu_idle_time_us(cpu, NULL) == -1)
		return false;

	/* That CPU has to see our request before we look at its times. */
	smp_mb();
	idle_us = idle_time_us(cpu);
	start = ktime_get();
	do {
		usleep_range(USEC_PER_MSEC, 2 * USEC_PER_MSEC);
		waited_us = ktime_us_delta(ktime_get(), start);
		if (waited_us > (s64)(idle_time_us(cpu) - idle_us) + LEAST_BUSY_US)
			return true;
	} while (waited_us < WAKE_WAIT_MS * USEC_PER_MSEC);
	return false;
}

/* Return: 0 once the core is out of its power-down idle states, to stay out. */
int a53_block_deep_idle(struct a53_linux_core *core)
{
	int changed;

	if (!core->has_deep_idle)
		return 0;

	changed = dev_pm_qos_add_request(get_cpu_device(core->cpu), &core->latency_request,
					 DEV_PM_QOS_RESUME_LATENCY, 0);
	/* It may be down already, or on its way. This is the one interrupt that we send. */
	if (changed > 0 && cpu_online(core->cpu) && !wakes_by_itself(core->cpu))
		smp_call_function_single(core->cpu, do_nothing, NULL, true);
	return min(changed, 0);
}

void a53_allow_deep_idle(struct a53_linux_core *core)
{
	if (core->has_deep_idle)
		dev_pm_qos_remove_request(&core->latency_request);
}

/*
 * For the time before we know whose frames we read. Some chips power a cluster's
 * frames down with its last idle core. cpu_latency_qos_remove_request() ends it.
 */
void a53_block_all_deep_idle(struct pm_qos_request *request)
{
	unsigned int cpu;

	cpu_latency_qos_add_request(request, 0);
	for_each_online_cpu(cpu) {
		struct device_node *node = of_get_cpu_node(cpu, NULL);

		if (has_deep_idle(node))
			smp_call_function_single(cpu, do_nothing, NULL, true);
		of_node_put(node);
	}
}

/*
 * The "online" callbacks are the first of a departure and the last of an
 * arrival, and the "prepare" ones the reverse. In between, we keep away.
 */
static int follow_hotplug(struct a53_linux_core *core, unsigned int cpu, bool online, bool pause)
{
	if (cpu == core->cpu) {
		if (!pause)
			WRITE_ONCE(core->online, online);
		core->hotplug(core, pause);
	}
	return 0;
}

#define from_node(node, member) hlist_entry(node, struct a53_linux_core, member)

static int cpu_arriving(unsigned int cpu, struct hlist_node *node)
{
	return follow_hotplug(from_node(node, prepare_node), cpu, true, true);
}

static int cpu_arrived(unsigned int cpu, struct hlist_node *node)
{
	return follow_hotplug(from_node(node, online_node), cpu, true, false);
}

static int cpu_leaving(unsigned int cpu, struct hlist_node *node)
{
	return follow_hotplug(from_node(node, online_node), cpu, false, true);
}

static int cpu_left(unsigned int cpu, struct hlist_node *node)
{
	return follow_hotplug(from_node(node, prepare_node), cpu, false, false);
}

static void remove_prepare_node(void *node)
{
	cpuhp_state_remove_instance_nocalls(prepare_state, node);
}

static void remove_online_node(void *node)
{
	cpuhp_state_remove_instance_nocalls(online_state, node);
}

int devm_a53_find_linux_core(struct device *dev, struct a53_linux_core *core, u32 affinity)
{
	struct device_node *node;

	core->cpu = find_cpu(affinity);
	if (core->cpu < 0)
		return 0;

	node = of_get_cpu_node(core->cpu, NULL);
	core->counters_taken = armv8_pmuv3_drives(node);
	core->has_deep_idle = has_deep_idle(node);
	of_node_put(node);
	if (core->has_deep_idle && !IS_ENABLED(CONFIG_PM))
		return dev_err_probe(dev, -EOPNOTSUPP,
				     "keeping CPU %d out of deep idle needs CONFIG_PM\n",
				     core->cpu);

	return cpuhp_state_add_instance_nocalls(prepare_state, &core->prepare_node) ?:
	       devm_add_action_or_reset(dev, remove_prepare_node, &core->prepare_node) ?:
	       cpuhp_state_add_instance(online_state, &core->online_node) ?:
	       devm_add_action_or_reset(dev, remove_online_node, &core->online_node);
}

int a53_hotplug_init(void)
{
	int state;

	state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "perf/extpmu/a53:prepare",
					cpu_arriving, cpu_left);
	if (state < 0)
		return state;
	prepare_state = state;

	state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/extpmu/a53:online",
					cpu_arrived, cpu_leaving);
	if (state < 0) {
		cpuhp_remove_multi_state(prepare_state);
		return state;
	}
	online_state = state;
	return 0;
}

void a53_hotplug_exit(void)
{
	cpuhp_remove_multi_state(online_state);
	cpuhp_remove_multi_state(prepare_state);
}
