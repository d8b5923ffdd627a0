// SPDX-License-Identifier: GPL-2.0-or-later
/* A core's power and resets, and the power controller that serves it. */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "target/arm/arm-powerctl.h"
#include "a53.h"
#include "arm-hooks.h"

/* In RST_FPD_APU. A core runs only when both of its bits are clear. */
#define WARM_RESET(core)	BIT(CPU((core)->cpu)->cpu_index)
#define POWER_ON_RESET(core)	BIT(10 + CPU((core)->cpu)->cpu_index)
#define L2_RESET		BIT(8)

static uint32_t both_resets(struct a53_core *core)
{
	return WARM_RESET(core) | POWER_ON_RESET(core);
}

void a53_set_os_lock(struct a53_core *core, bool locked)
{
	CPUARMState *env = &core->cpu->env;

	core->os_lock = locked;
	env->cp15.oslsr_el1 = deposit64(env->cp15.oslsr_el1, 1, 1, locked);
}

static void assert_reset(struct a53_core *core)
{
	if (!core->in_reset)
		core->tally[A53_TALLY_RESETS]++;
	core->in_reset = true;
	core->halted = false;
	core->halt.forced = false;
	core->halt.next_step = NULL;
	core->asleep = false;
	core->debug.sticky_status |= EDPRSR_SR;
	a53_pmu_reset(core);
}

static void cold_reset(struct a53_core *core)
{
	struct a53_debug *debug = &core->debug;

	assert_reset(core);
	a53_set_os_lock(core, true);
	debug->sticky_status = EDPRSR_SPD | EDPRSR_SR;
	debug->no_power_down_request = debug->power_up_request;
	debug->claims = 0;
	debug->edscr = 0;
	core->dcc = (struct a53_dcc) {};
}

static void debug_reset(struct a53_core *core)
{
	core->pmu_locked = true;
	core->debug_locked = true;
	core->debug.power_up_request = false;
	a53_cti_reset(core);
}

/* A core that has power only because a debugger asks for it stays in reset. */
void a53_update_power(struct a53_core *core)
{
	struct a53_debug *debug = &core->debug;
	bool requested = debug->power_up_request || debug->no_power_down_request;
	bool powered = core->wants_power ||
		       (requested && core->switches & A53_HONOUR_POWER_REQUESTS);

	if (powered == core->powered)
		return;
	core->powered = powered;
	if (powered) {
		cold_reset(core);
	} else {
		core->tally[A53_TALLY_POWER_DOWNS]++;
		debug->no_power_down_request = false;
		debug->sticky_status = EDPRSR_SPD;
	}
}

static void enter_reset(struct a53_core *core, bool wants_power)
{
	core->wants_power = wants_power;
	core->wakes_on_interrupt = false;
	*core->apu_resets &= ~both_resets(core);
	*core->apu_resets |= wants_power ? WARM_RESET(core) : both_resets(core);
	assert_reset(core);
	a53_update_power(core);
}

void a53_leave_reset(struct a53_core *core)
{
	enter_reset(core, true);
	*core->apu_resets &= ~(both_resets(core) | L2_RESET);
	core->in_reset = false;
	core->starting = false;
	core->insns_at_start = a53_insns(core);
	/* QEMU's reset is always a Cold one, but a Warm one keeps the lock. */
	a53_set_os_lock(core, core->os_lock);
}

void a53_power_init(struct a53_core *core)
{
	core->wants_power = false;
	core->powered = false;
	core->in_reset = true;
	core->debug = (struct a53_debug) { .sticky_status = EDPRSR_SPD };
	debug_reset(core);
	if (!CPU(core->cpu)->start_powered_off)
		a53_leave_reset(core);
}

/*
 * QEMU starts this CPU only in AArch64, and its EL3 is never anything else. Secure
 * EL1 stands in for a 32-bit EL3: the mode, the filters and EDVIDSR are the same.
 */
static void enter_aarch32(struct a53_core *core)
{
	CPUARMState *env = &core->cpu->env;
	uint32_t mode = core->entry_el == 2 ? ARM_CPU_MODE_HYP : ARM_CPU_MODE_SVC;

	env->cp15.hcr_el2 &= ~HCR_RW;
	if (core->entry_el > 1)
		env->cp15.scr_el3 &= ~SCR_RW;
	env->aarch64 = false;
	cpsr_write(env, mode | CPSR_AIF, UINT32_MAX, CPSRWriteRaw);
	cpu_set_pc(CPU(core->cpu), core->entry);
	arm_rebuild_hflags(env);
}

void a53_core_started(CPUState *cpu)
{
	struct a53_core *core = cpu->tally.model;

	if (core->starting && core->entry_aarch32)
		enter_aarch32(core);
	/* QEMU stands in for the monitor, unless the firmware has EL3 to itself. */
	core->cpu->psci_conduit = arm_current_el(&core->cpu->env) == 3 ?
				  QEMU_PSCI_CONDUIT_DISABLED : QEMU_PSCI_CONDUIT_SMC;
	a53_pmu_sync(core);
	a53_leave_reset(core);
	a53_update_context(core);
	a53_pmu_rearm(core);
	a53_follow_halt_request(core);
}

void a53_core_stopped(CPUState *cpu)
{
	struct a53_core *core = cpu->tally.model;

	a53_pmu_sync(core);
	enter_reset(core, false);
	a53_pmu_rearm(core);
}

static void stop_cpu(CPUState *cpu, run_on_cpu_data unused)
{
	ARM_CPU(cpu)->power_state = PSCI_OFF;
	cpu->halted = 1;
	cpu->exception_index = EXCP_HLT;
}

static void restart_cpu(CPUState *cpu, run_on_cpu_data unused)
{
	struct a53_core *core = cpu->tally.model;
	uint64_t entry = core->entry_aarch32 ? 0 : core->entry;

	stop_cpu(cpu, unused);
	if (core->entry_el < 1 || core->entry_el > 3 ||
	    arm_set_cpu_on(arm_cpu_mp_affinity(core->cpu), entry, 0, core->entry_el, true))
		qemu_log_mask(LOG_GUEST_ERROR, "a53 control: bad entry point or level\n");
}

/* The frames show a command's effect at once; the CPU follows on its own thread. */
void a53_command(struct a53_core *core, enum a53_command command)
{
	run_on_cpu_func follow = stop_cpu;

	switch (command) {
	case A53_START:
		enter_reset(core, true);
		a53_freeze_memory(core);
		core->starting = true;
		follow = restart_cpu;
		break;
	case A53_POWER_OFF:
		enter_reset(core, false);
		break;
	case A53_HOLD_RESET:
		enter_reset(core, true);
		break;
	case A53_HALT:
		a53_force_halt(core);
		return;
	case A53_RESUME:
		a53_leave_debug_state(core);
		return;
	case A53_ABORT_ACCESS:
		core->aborts_next_access = true;
		return;
	case A53_DEBUG_RESET:
		debug_reset(core);
		return;
	default:
		qemu_log_mask(LOG_GUEST_ERROR, "a53 control: bad command %d\n", command);
		return;
	}
	async_run_on_cpu(CPU(core->cpu), follow, RUN_ON_CPU_NULL);
}

void a53_resets_written(uint32_t old, uint32_t value)
{
	CPUState *cpu;

	CPU_FOREACH(cpu) {
		struct a53_core *core = cpu->tally.model;

		if (!((old ^ value) & both_resets(core)))
			continue;
		a53_pmu_sync(core);
		if (value & POWER_ON_RESET(core)) {
			a53_command(core, A53_POWER_OFF);
		} else if (value & WARM_RESET(core)) {
			a53_command(core, A53_HOLD_RESET);
		} else {
			core->entry = core->cpu->rvbar_prop;
			core->entry_el = 3;
			core->entry_aarch32 = false;
			a53_command(core, A53_START);
		}
		a53_pmu_rearm(core);
	}
}
