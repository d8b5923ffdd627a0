// SPDX-License-Identifier: GPL-2.0-or-later
/* The device for one core, and how it follows what its CPU is doing. */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "hw/irq.h"
#include "hw/qdev-properties.h"
#include "a53.h"
#include "arm-hooks.h"
#include "tally-blocks.h"

/* 32 KiB, as CCSIDR_EL1 describes them. */
#define ICACHE_OF_ONE_WAY	0x203fe002
#define ICACHE_OF_TWO_WAYS	0x201fe00a

void a53_update_context(struct a53_core *core)
{
	CPUARMState *env = &core->cpu->env;
	unsigned int el = arm_current_el(env);
	bool wide_vmid = core->kind->dynamiq && env->cp15.vtcr_el2 & R_VTCR_VS_MASK;
	unsigned int vmid_bits = wide_vmid ? 16 : 8;
	const uint64_t host = HCR_E2H | HCR_TGE;
	bool secure = arm_is_secure(env);

	if (a53_insns(core) != core->insns_at_context_change)
		core->old_context = core->context;
	core->insns_at_context_change = a53_insns(core);
	core->context = (struct a53_context) {
		.el = el,
		.secure = secure,
		.in_host = !secure && (env->cp15.hcr_el2 & host) == host,
		.contextidr = env->cp15.contextidr_el[1],
		.contextidr_el2 = env->cp15.contextidr_el[2],
		.vmid = secure || el > 1 ? 0 : extract64(env->cp15.vttbr_el2, 48, vmid_bits),
	};
}

/* A taken branch or an exception ends a block, so each target starts one. */
static void note_branch_target(CPUState *cpu)
{
	struct a53_core *core = cpu->tally.model;
	uint64_t branches = cpu->tally.count[TALLY_BRANCH_TAKEN];

	if (branches != core->branches_at_target || core->took_exception)
		qatomic_set(&core->branch_target, core->cpu->env.pc);
	core->branches_at_target = branches;
	core->took_exception = false;
}

/* Watching blocks slows every core down, so it lasts only while some core needs it. */
void a53_follow_branches(struct a53_core *core)
{
	static unsigned int followers;
	bool wanted = core->switches & A53_SAMPLES_BRANCH_TARGETS;

	if (wanted == core->follows_branches)
		return;
	core->follows_branches = wanted;
	qatomic_set(&core->branch_target, qatomic_read(&CPU(core->cpu)->tally.pc));
	followers += wanted ? 1 : -1;
	tally_watch_blocks(followers ? note_branch_target : NULL);
}

static void count_exception(struct a53_core *core)
{
	int exception = core->exception_in_progress;

	a53_pmu_count(core, exception < 0 ? EVENT_EXC_RETURN : EVENT_EXC_TAKEN, 1);
	if (exception == EXCP_IRQ || exception == EXCP_VIRQ)
		a53_pmu_count(core, EVENT_EXC_IRQ, 1);
	if (exception == EXCP_FIQ || exception == EXCP_VFIQ)
		a53_pmu_count(core, EVENT_EXC_FIQ, 1);
}

static void before_el_change(ARMCPU *cpu, void *opaque)
{
	struct a53_core *core = opaque;

	a53_pmu_sync(core);
	/* Negative for an exception return. */
	core->exception_in_progress = CPU(cpu)->exception_index;
	if (!(core->switches & A53_ERRATUM_855827))
		count_exception(core);
}

static void after_el_change(ARMCPU *cpu, void *opaque)
{
	struct a53_core *core = opaque;

	core->took_exception = true;
	a53_update_context(core);
	if (core->switches & A53_ERRATUM_855827)
		count_exception(core);
	a53_pmu_rearm(core);
	a53_follow_halt_request(core);
}

void a53_core_sleeps(CPUState *cpu)
{
	struct a53_core *core = cpu->tally.model;

	/* Sleep matters only to a cycle counter that runs through it. */
	if (!core || !(qatomic_read(&core->switches) & A53_WFI_CYCLES_RUN))
		return;

	BQL_LOCK_GUARD();
	a53_pmu_sync(core);
	core->asleep = !cpu_has_work(cpu);
	core->sleep_counted_to = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	a53_pmu_rearm(core);
}

/* Sits between the GIC and the CPU. @line is ARM_CPU_IRQ or ARM_CPU_FIQ. */
static void relay_interrupt(void *opaque, int line, int level)
{
	struct a53_core *core = opaque;
	int mask = line == ARM_CPU_IRQ ? CPU_INTERRUPT_HARD : CPU_INTERRUPT_FIQ;

	if (level && !(core->cpu->env.irq_line_state & mask)) {
		core->tally[A53_TALLY_INTERRUPTS]++;
		/* No rearm: that could call back into the GIC, which is calling us. */
		if (core->asleep)
			a53_pmu_sync(core);
		core->asleep = false;
		if (core->wakes_on_interrupt) {
			a53_leave_reset(core);
			a53_update_context(core);
		}
	}
	qemu_set_irq(qdev_get_gpio_in(DEVICE(core->cpu), line), level);
}

static void a53_core_realize(DeviceState *dev, Error **errp)
{
	static const struct {
		const char *name;
		const MemoryRegionOps *ops;
	} regions[A53_MMIOS] = {
		[A53_MMIO_DEBUG] = { "a53-debug", &a53_debug_frame_ops },
		[A53_MMIO_CTI] = { "a53-cti", &a53_cti_frame_ops },
		[A53_MMIO_PMU] = { "a53-pmu", &a53_pmu_frame_ops },
		[A53_MMIO_CONTROL] = { "a53-control", &a53_control_ops },
	};
	struct a53_core *core = A53_CORE(dev);
	struct cpu_tally *tally = &CPU(core->cpu)->tally;

	for (int i = 0; i < A53_MMIOS; i++) {
		memory_region_init_io(&core->mmio[i], OBJECT(dev), regions[i].ops, core,
				      regions[i].name, A53_FRAME_SIZE);
		/* An access that waits for a halt lets other CPUs in meanwhile. */
		core->mmio[i].disable_reentrancy_guard = true;
		sysbus_init_mmio(SYS_BUS_DEVICE(dev), &core->mmio[i]);
	}
	sysbus_init_irq(SYS_BUS_DEVICE(dev), &core->overflow_irq);
	qdev_init_gpio_in(dev, relay_interrupt, 2);
	core->sleep_overflow_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, a53_pmu_alarm, core);

	a53_list_events(core->kind, core->events);
	tally->model = core;
	tally->alarm = a53_pmu_alarm;
	arm_register_pre_el_change_hook(core->cpu, before_el_change, core);
	arm_register_el_change_hook(core->cpu, after_el_change, core);
	a53_take_over_sysregs(core);
	/* QEMU's Cortex-A53 has one way where the real one has two, and OpenOCD hangs on that. */
	if (core->cpu->ccsidr[1] == ICACHE_OF_ONE_WAY)
		core->cpu->ccsidr[1] = ICACHE_OF_TWO_WAYS;
}

static void a53_core_reset(Object *obj, ResetType type)
{
	struct a53_core *core = A53_CORE(obj);

	core->auth = A53_AUTH_ALL;
	core->switches = 0;
	core->entry_el = 1;
	core->flip_mask = 0;
	a53_follow_branches(core);
	a53_follow_mapping(core);
	a53_power_init(core);
	a53_update_context(core);
	a53_pmu_rearm(core);
}

static void a53_core_class_init(ObjectClass *class, void *data)
{
	static const Property properties[] = {
		DEFINE_PROP_LINK("cpu", struct a53_core, cpu, TYPE_ARM_CPU, ARMCPU *),
	};

	DEVICE_CLASS(class)->realize = a53_core_realize;
	/* The last phase, so that the CPU has been reset. */
	RESETTABLE_CLASS(class)->phases.exit = a53_core_reset;
	device_class_set_props(DEVICE_CLASS(class), properties);
}

static const TypeInfo a53_core_types[] = {
	{
		.name = TYPE_A53_CORE,
		.parent = TYPE_SYS_BUS_DEVICE,
		.instance_size = sizeof(struct a53_core),
		.class_init = a53_core_class_init,
	},
};

DEFINE_TYPES(a53_core_types)
