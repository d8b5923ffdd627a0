// SPDX-License-Identifier: GPL-2.0-or-later
/* "-device netburst" gives every core of a PC the counters of a Pentium 4. */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "cpu.h"
#include "exec/address-spaces.h"
#include "hw/boards.h"
#include "system/reset.h"
#include "netburst.h"

#define TYPE_NETBURST "netburst"
OBJECT_DECLARE_SIMPLE_TYPE(NetburstState, NETBURST)

struct NetburstState {
	DeviceState parent;
	MemoryRegion control;
};

static void alarm_rang(void *model)
{
	struct netburst_thread *thread = model;

	netburst_update(thread->core);
}

static void reset_core(void *opaque)
{
	struct netburst_core *core = opaque;

	memset(core->counters, 0, sizeof(core->counters));
	memset(core->escrs, 0, sizeof(core->escrs));
	netburst_update(core);
}

static void netburst_realize(DeviceState *dev, Error **errp)
{
	const CpuTopology *topology = &current_machine->smp;
	MemoryRegion *control = &NETBURST(dev)->control;
	struct netburst_core *core = NULL;
	CPUState *cpu;

	if (topology->threads > NETBURST_THREADS || topology->cpus != topology->max_cpus) {
		error_setg(errp, "NetBurst has at most two threads a core, and no CPU hotplug");
		return;
	}

	CPU_FOREACH(cpu) {
		struct netburst_thread *thread;

		if (!X86_CPU(cpu)->thread_id) {
			core = g_new0(struct netburst_core, 1);
			qemu_register_reset(reset_core, core);
		}
		thread = &core->threads[core->thread_count++];
		thread->core = core;
		thread->cpu = cpu;
		cpu->tally.model = thread;
		cpu->tally.alarm = alarm_rang;
		object_property_set_str(OBJECT(cpu), "model-id", NETBURST_BRAND, &error_abort);
	}

	memory_region_init_io(control, OBJECT(dev), &netburst_control_ops, NULL,
			      "netburst-control", NETBURST_CONTROL_SIZE);
	memory_region_add_subregion(get_system_memory(), NETBURST_CONTROL_BASE, control);
}

static void netburst_class_init(ObjectClass *class, void *data)
{
	DeviceClass *device = DEVICE_CLASS(class);

	device->desc = "Pentium 4 performance counters";
	device->realize = netburst_realize;
	device->hotpluggable = false;
}

static const TypeInfo netburst_types[] = {
	{
		.name = TYPE_NETBURST,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(NetburstState),
		.class_init = netburst_class_init,
	},
};

DEFINE_TYPES(netburst_types)
