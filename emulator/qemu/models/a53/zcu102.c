// SPDX-License-Identifier: GPL-2.0-or-later
/* Where our devices sit on the ZCU102. dts/qemu/ describes the same board. */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/boards.h"
#include "hw/arm/xlnx-zynqmp.h"
#include "hw/qdev-properties.h"
#include "a53.h"
#include "arm-hooks.h"
#include "mvp-control.h"

#define DEBUG_FRAME(core)	(0xfec10000 + (core) * 0x100000)
#define CTI_FRAME(core)		(0xfec20000 + (core) * 0x100000)
#define PMU_FRAME(core)		(0xfec30000 + (core) * 0x100000)
#define OVERFLOW_SPI(core)	(143 + (core))

/* The guest's link to the host, where programmable logic would be. */
#define VIRTIO_BASE	0xa0010000
#define VIRTIO_SPI	89

#define MVP_SPI(n)	(90 + (n))

static const struct a53_kind *kinds[XLNX_ZYNQMP_NUM_APU_CPUS];

static const struct a53_kind *kind_of(unsigned int n)
{
	return kinds[n] ?: a53_find_kind("cortex-a53");
}

static void set_cores(Object *machine, const char *value, Error **errp)
{
	g_auto(GStrv) names = g_strsplit(value, "+", 0);
	bool has_all = g_strv_length(names) == ARRAY_SIZE(kinds);

	for (unsigned int n = 0; n < ARRAY_SIZE(kinds); n++) {
		kinds[n] = has_all ? a53_find_kind(names[n]) : NULL;
		if (!kinds[n]) {
			error_setg(errp, "cores needs four known kinds of core, joined by +");
			return;
		}
	}
}

void zcu102_add_extpmu_options(ObjectClass *machine)
{
	object_class_property_add_str(machine, "cores", NULL, set_cores);
	/*
	 * QEMU would use pages of 1 KB, for the Cortex-R5s that we leave out. A core would then
	 * keep running old code from the other 3 KB of a page that Linux has replaced.
	 */
	MACHINE_CLASS(machine)->minimum_page_bits = 12;
}

const char *zcu102_cpu_type(unsigned int n)
{
	return g_strdup_printf(ARM_CPU_TYPE_NAME("%s"), kind_of(n)->name);
}

/* Before DynamIQ, each kind of core needs a cluster of its own. */
void zcu102_place_cpu(CPUState *cpu, unsigned int n)
{
	unsigned int cluster = 0, first = 0;

	for (unsigned int i = 1; i <= n; i++) {
		if (kind_of(i) != kind_of(i - 1)) {
			cluster++;
			first = i;
		}
	}
	ARM_CPU(cpu)->mp_affinity = kind_of(n)->dynamiq ? n << 8 : cluster << 8 | (n - first);
	/* Translated code holds the values of ID registers, so kinds must not share it. */
	cpu->cluster_index = cluster;
}

static void add_core(XlnxZynqMPState *soc, unsigned int n)
{
	DeviceState *dev = qdev_new(TYPE_A53_CORE);
	SysBusDevice *core = SYS_BUS_DEVICE(dev), *gic = SYS_BUS_DEVICE(&soc->gic);

	object_property_set_link(OBJECT(dev), "cpu", OBJECT(&soc->apu_cpu[n]), &error_abort);
	A53_CORE(dev)->kind = kind_of(n);
	A53_CORE(dev)->apu_resets = &soc->crf.regs[R_RST_FPD_APU];
	sysbus_realize_and_unref(core, &error_fatal);
	sysbus_mmio_map(core, A53_MMIO_DEBUG, DEBUG_FRAME(n));
	sysbus_mmio_map(core, A53_MMIO_CTI, CTI_FRAME(n));
	sysbus_mmio_map(core, A53_MMIO_PMU, PMU_FRAME(n));
	sysbus_mmio_map(core, A53_MMIO_CONTROL, A53_CONTROL_BASE(n));
	sysbus_connect_irq(core, 0, qdev_get_gpio_in(DEVICE(gic), OVERFLOW_SPI(n)));

	sysbus_connect_irq(gic, n, qdev_get_gpio_in(dev, ARM_CPU_IRQ));
	sysbus_connect_irq(gic, soc->gic.num_cpu + n, qdev_get_gpio_in(dev, ARM_CPU_FIQ));
}

static void add_mvp(XlnxZynqMPState *soc, unsigned int n)
{
	SysBusDevice *mvp = SYS_BUS_DEVICE(qdev_new(TYPE_MVP));

	qdev_prop_set_uint32(DEVICE(mvp), "ip-version", n + 1);
	sysbus_realize_and_unref(mvp, &error_fatal);
	sysbus_mmio_map(mvp, 0, MVP_BASE(n));
	sysbus_mmio_map(mvp, 1, MVP_CONTROL_BASE(n));
	sysbus_connect_irq(mvp, 0, qdev_get_gpio_in(DEVICE(&soc->gic), MVP_SPI(n)));
}

void zcu102_add_extpmu_devices(DeviceState *dev)
{
	XlnxZynqMPState *soc = XLNX_ZYNQMP(dev);

	for (unsigned int n = 0; n < soc->gic.num_cpu; n++)
		add_core(soc, n);
	a53_caches_init();
	for (unsigned int n = 0; n < MVP_INSTANCES; n++)
		add_mvp(soc, n);
	sysbus_create_simple("virtio-mmio", VIRTIO_BASE,
			     qdev_get_gpio_in(DEVICE(&soc->gic), VIRTIO_SPI));
}
