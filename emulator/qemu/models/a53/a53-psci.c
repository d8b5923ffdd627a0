// SPDX-License-Identifier: GPL-2.0-or-later
/* The PSCI calls that cut power. QEMU's own CPU_SUSPEND is a mere WFI. */

#include "qemu/osdep.h"
#include "exec/cputlb.h"
#include "exec/exec-all.h"
#include "a53.h"
#include "arm-hooks.h"

#define PSCI_FEATURES		0x8400000a
#define PSCI_CPU_SUSPEND	0xc4000001
#define PSCI_SYSTEM_SUSPEND	0xc400000e
#define SMCCC_VERSION		0x80000000
#define SMCCC_1_1		0x10001
#define POWER_DOWN_STATE	BIT(16)

/* The board has no wake-up source of its own. */
#define SYSTEM_SLEEP_NS (200 * SCALE_MS)

/*
 * Halts the CPU as it will be after its reset. cpu_reset() would also clear the
 * generic timer, which has to wake it: the board has no broadcast timer.
 */
static G_NORETURN void halt_for_reentry(struct a53_core *core, uint64_t entry, uint64_t context)
{
	CPUARMState *env = &core->cpu->env;
	CPUState *cpu = CPU(core->cpu);

	aarch64_save_sp(env, arm_current_el(env));
	pstate_write(env, PSTATE_DAIF | PSTATE_MODE_EL2h);
	aarch64_restore_sp(env, 2);
	env->cp15.sctlr_el[1] = core->cpu->reset_sctlr;
	env->cp15.sctlr_el[2] = core->cpu->reset_sctlr;
	env->cp15.osdlr_el1 = 0;
	env->pc = entry;
	env->xregs[0] = context;
	tlb_flush(cpu);
	arm_rebuild_hflags(env);

	cpu->halted = 1;
	cpu->exception_index = EXCP_HLT;
	cpu_loop_exit(cpu);
}

static void wake_cpu(CPUState *cpu, run_on_cpu_data unused)
{
	struct a53_core *core = cpu->tally.model;
	CPUState *each;

	CPU_FOREACH(each)
		((struct a53_core *)each->tally.model)->switches &= ~A53_DEBUG_DOMAIN_OFF;
	core->cpu->power_state = PSCI_ON;
	cpu->halted = 0;
	a53_core_started(cpu);
}

static void wake_system(void *cpu)
{
	async_run_on_cpu(cpu, wake_cpu, RUN_ON_CPU_NULL);
}

/* The whole cluster goes down, its debug domain too, whatever a debugger asks. */
static void suspend_system(struct a53_core *caller)
{
	static QEMUTimer wake_timer;
	CPUState *each;

	CPU_FOREACH(each) {
		struct a53_core *core = each->tally.model;

		a53_command(core, A53_DEBUG_RESET);
		core->debug.no_power_down_request = false;
		core->switches |= A53_DEBUG_DOMAIN_OFF;
		if (core != caller)
			a53_command(core, A53_POWER_OFF);
		a53_core_stopped(each);
	}
	caller->cpu->power_state = PSCI_OFF;

	timer_init_ns(&wake_timer, QEMU_CLOCK_VIRTUAL, wake_system, caller->cpu);
	timer_mod(&wake_timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + SYSTEM_SLEEP_NS);
}

bool a53_psci_call(CPUState *cpu)
{
	struct a53_core *core = cpu->tally.model;
	uint64_t *x = ARM_CPU(cpu)->env.xregs;

	if (!is_a64(cpu_env(cpu)))
		return false;

	switch (x[0]) {
	case PSCI_FEATURES:
		if (x[1] != PSCI_SYSTEM_SUSPEND && x[1] != SMCCC_VERSION)
			return false;
		x[0] = 0;
		return true;
	case SMCCC_VERSION:
		/* With an older one, Xen does not pass dom0's calls on to the platform. */
		x[0] = SMCCC_1_1;
		return true;
	case PSCI_CPU_SUSPEND:
		if (!(x[1] & POWER_DOWN_STATE) || cpu_has_work(cpu))
			return false;
		a53_core_stopped(cpu);
		core->wakes_on_interrupt = true;
		halt_for_reentry(core, x[2], x[3]);
	case PSCI_SYSTEM_SUSPEND:
		suspend_system(core);
		halt_for_reentry(core, x[1], x[2]);
	}
	return zynqmp_firmware_call(x);
}
