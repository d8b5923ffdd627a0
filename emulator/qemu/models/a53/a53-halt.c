// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Entering and leaving Debug state, after chapter H2 of the Arm ARM. QEMU has no such
 * state, so a halted CPU is one that QEMU takes to be off.
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "system/cpus.h"
#include "a53.h"

/* How long an access waits for the CPU's own thread, which the host may not be running. */
#define WAIT_STEP_US	50
#define WAIT_STEPS	400

/* In accesses to the frames. */
#define SLOW_STEP_DELAY	3

static bool halting_allowed(struct a53_core *core)
{
	return a53_running(core) && !a53_double_locked(core) && core->auth & A53_AUTH_DBGEN &&
	       (!core->context.secure || core->auth & A53_AUTH_SPIDEN);
}

/* The CPU must be between two instructions. */
static void enter_debug_state(CPUState *cpu, run_on_cpu_data unused)
{
	struct a53_core *core = cpu->tally.model;
	CPUARMState *env = cpu_env(cpu);
	struct a53_halt *halt = &core->halt;

	halt->entering = false;
	if (!a53_running(core) || !(halt->forced || core->cti.halt_requested))
		return;
	if (!halt->forced && !halting_allowed(core))
		return;

	a53_pmu_sync(core);
	halt->forced = false;
	halt->dlr = is_a64(env) ? env->pc : env->regs[15];
	halt->dspsr = is_a64(env) ? pstate_read(env) : cpsr_read(env);
	core->halted = true;
	core->asleep = false;
	core->tally[A53_TALLY_HALTS]++;
	core->cpu->power_state = PSCI_OFF;
	cpu->halted = 1;
	a53_pmu_rearm(core);
	a53_cti_core_halted(core);
}

static void stop(struct a53_core *core)
{
	CPUState *cpu = CPU(core->cpu);

	/* Where all CPUs share one thread, the others stand between two instructions. */
	if (qemu_cpu_is_self(cpu) && cpu != current_cpu) {
		enter_debug_state(cpu, RUN_ON_CPU_NULL);
	} else if (!core->halt.entering) {
		core->halt.entering = true;
		async_run_on_cpu(cpu, enter_debug_state, RUN_ON_CPU_NULL);
	}
}

/* As a debugger on the JTAG port would, but without its traces in the CTI. */
void a53_force_halt(struct a53_core *core)
{
	if (!a53_running(core))
		return;
	core->halt.forced = true;
	stop(core);
}

/* Like an exception return, from DLR and DSPSR. */
static void restore_pstate(CPUARMState *env, uint32_t dspsr)
{
	unsigned int from = arm_current_el(env), to = extract32(dspsr, 2, 2);
	bool is_illegal = to > from || dspsr & (PSTATE_nRW | BIT(1)) || (!to && dspsr & PSTATE_SP);

	aarch64_save_sp(env, from);
	if (is_illegal)
		dspsr = (pstate_read(env) & PSTATE_M) | (dspsr & (PSTATE_NZCV | PSTATE_DAIF)) |
			PSTATE_IL;
	pstate_write(env, dspsr);
	aarch64_restore_sp(env, arm_current_el(env));
	arm_rebuild_hflags(env);
}

/* A core that was halted in WFI goes on after it. */
void a53_leave_debug_state(struct a53_core *core)
{
	CPUARMState *env = &core->cpu->env;
	CPUState *cpu = CPU(core->cpu);

	if (!core->halted)
		return;

	a53_pmu_sync(core);
	if (is_a64(env)) {
		restore_pstate(env, core->halt.dspsr);
		env->pc = core->halt.dlr;
	} else {
		env->regs[15] = core->halt.dlr;
	}
	arm_clear_exclusive(env);
	core->halted = false;
	core->insns_at_start = a53_insns(core);
	core->debug.sticky_status |= EDPRSR_SDR;
	core->cpu->power_state = PSCI_ON;
	cpu->halted = 0;
	qemu_cpu_kick(cpu);
	a53_update_context(core);
	a53_pmu_rearm(core);
	a53_follow_halt_request(core);
}

/* Carries out @step now, or under A53_SLOW_DEBUG after some more accesses. */
void a53_take_step(struct a53_core *core, void (*step)(struct a53_core *core))
{
	if (!(core->switches & A53_SLOW_DEBUG)) {
		step(core);
	} else if (!core->halt.next_step) {
		core->halt.next_step = step;
		core->halt.step_delay = SLOW_STEP_DELAY;
	}
}

/* Call it whenever halting may have become allowed: a request waits for that. */
void a53_follow_halt_request(struct a53_core *core)
{
	if (core->cti.halt_requested && halting_allowed(core) &&
	    !(core->switches & A53_HALTS_LATE))
		a53_take_step(core, stop);
}

void a53_acknowledge_halt(struct a53_core *core)
{
	if (core->cti.halt_requested && core->switches & A53_HALTS_LATE &&
	    halting_allowed(core)) {
		core->halt.forced = true;
		a53_take_step(core, stop);
	}
	core->cti.halt_requested = false;
}

void a53_request_restart(struct a53_core *core)
{
	if (core->halted)
		a53_take_step(core, a53_leave_debug_state);
}

/*
 * A real core halts within a few bus accesses. So an access gives the CPU's thread
 * some time to follow, but not for ever: that thread may be waiting for ours.
 */
static void await_entry(struct a53_core *core)
{
	if (qemu_cpu_is_self(CPU(core->cpu)))
		return;
	for (int i = 0; core->halt.entering && i < WAIT_STEPS; i++) {
		bql_unlock();
		g_usleep(WAIT_STEP_US);
		bql_lock();
	}
}

/* Comes before each access to one of the core's frames. */
void a53_halt_advance(struct a53_core *core)
{
	struct a53_halt *halt = &core->halt;
	void (*step)(struct a53_core *core) = halt->next_step;

	if (step && !halt->step_delay--) {
		halt->next_step = NULL;
		step(core);
	}
	await_entry(core);
}
