// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The core's own AArch64 view of its PMU. QEMU's registers keep their access
 * checks and traps, but read and write our counters.
 */

#include "qemu/osdep.h"
#include "cpu.h"
#include "cpregs.h"
#include "a53.h"

#define KEY(op0, op1, crn, crm, op2) \
	ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, crn, crm, op0, op1, op2)
/* Below an AArch64 EL3, 32-bit code has only the Non-secure bank. */
#define KEY32(cp, op1, crn, crm, op2) ENCODE_CP_REG(cp, 0, 1, crn, crm, op1, op2)

/* Stand-ins for the offsets that PMSELR decides. */
enum { PMXEVTYPER = A53_FRAME_SIZE, PMXEVCNTR, NO_COUNTER };

static struct a53_core *core_of(CPUARMState *env)
{
	return env_cpu(env)->tally.model;
}

static unsigned int visible_counters(CPUARMState *env)
{
	unsigned int counters = a53_counters(core_of(env));

	if (arm_current_el(env) < 2 && !arm_is_secure(env))
		return MIN(env->cp15.mdcr_el2 & MDCR_HPMN, counters);
	return counters;
}

static uint32_t visible_mask(CPUARMState *env)
{
	return a53_counter_mask(visible_counters(env));
}

static hwaddr offset_of_register(CPUARMState *env, const ARMCPRegInfo *reg)
{
	hwaddr offset = (uintptr_t)reg->opaque;
	unsigned int n = env->cp15.c9_pmselr & 31;

	if (offset == PMXEVTYPER)
		return visible_mask(env) & BIT(n) ? PMEVTYPER0 + 4 * n : NO_COUNTER;
	if (offset == PMXEVCNTR)
		return n < visible_counters(env) ? PMEVCNTR0 + 8 * n : NO_COUNTER;
	return offset;
}

static uint64_t pmu_sysreg_read(CPUARMState *env, const ARMCPRegInfo *reg)
{
	hwaddr offset = offset_of_register(env, reg);
	uint32_t value = a53_pmu_read(core_of(env), offset);

	switch (offset) {
	case PMCCNTR_LO:
		return core_of(env)->pmu.cycles;
	case PMCR:
		return a53_pmcr_identity(core_of(env), visible_counters(env)) | value;
	case PMCNTENSET ... PMOVSSET:
		return value & visible_mask(env);
	}
	return value;
}

static void pmu_sysreg_write(CPUARMState *env, const ARMCPRegInfo *reg, uint64_t value)
{
	hwaddr offset = offset_of_register(env, reg);

	a53_pmu_write(core_of(env), offset, value, visible_mask(env));
	if (offset == PMCCNTR_LO)
		a53_pmu_write(core_of(env), PMCCNTR_HI, value >> 32, visible_mask(env));
}

/* For a register that changes how the core counts or what a sample shows. */
static void watched_write(CPUARMState *env, const ARMCPRegInfo *reg, uint64_t value)
{
	struct a53_core *core = core_of(env);

	a53_pmu_sync(core);
	for (int i = 0; i < A53_WATCHED_SYSREGS; i++)
		if (core->watched[i].reg == reg)
			core->watched[i].write(env, reg, value);
	a53_update_context(core);
	a53_pmu_rearm(core);
}

static void oslar_write(CPUARMState *env, const ARMCPRegInfo *reg, uint64_t value)
{
	a53_set_os_lock(core_of(env), value & 1);
}

static ARMCPRegInfo *claim(struct a53_core *core, uint32_t key)
{
	ARMCPRegInfo *reg = (ARMCPRegInfo *)get_arm_cp_reginfo(core->cpu->cp_regs, key);

	/* ARM_CP_IO takes the BQL around each access. */
	reg->type = (reg->type & ~ARM_CP_CONST) | ARM_CP_IO;
	return reg;
}

static void redirect(struct a53_core *core, uint32_t key, hwaddr offset)
{
	ARMCPRegInfo *reg = claim(core, key);

	reg->opaque = (void *)(uintptr_t)offset;
	reg->readfn = pmu_sysreg_read;
	reg->writefn = pmu_sysreg_write;
}

static void watch(struct a53_core *core, uint32_t key)
{
	ARMCPRegInfo *reg = claim(core, key);
	int i = 0;

	/* With VHE, QEMU needs the register's opaque field for itself. */
	while (core->watched[i].reg)
		i++;
	core->watched[i].reg = reg;
	core->watched[i].write = reg->writefn ?: raw_write;
	reg->writefn = watched_write;
}

void a53_take_over_sysregs(struct a53_core *core)
{
	redirect(core, KEY(3, 3, 9, 12, 0), PMCR);
	redirect(core, KEY(3, 3, 9, 12, 1), PMCNTENSET);
	redirect(core, KEY(3, 3, 9, 12, 2), PMCNTENCLR);
	redirect(core, KEY(3, 3, 9, 12, 3), PMOVSCLR);
	redirect(core, KEY(3, 3, 9, 12, 4), PMSWINC);
	redirect(core, KEY(3, 3, 9, 12, 6), PMCEID0);
	redirect(core, KEY(3, 3, 9, 12, 7), PMCEID1);
	redirect(core, KEY(3, 3, 9, 13, 0), PMCCNTR_LO);
	redirect(core, KEY(3, 3, 9, 13, 1), PMXEVTYPER);
	redirect(core, KEY(3, 3, 9, 13, 2), PMXEVCNTR);
	redirect(core, KEY(3, 0, 9, 14, 1), PMINTENSET);
	redirect(core, KEY(3, 0, 9, 14, 2), PMINTENCLR);
	redirect(core, KEY(3, 3, 9, 14, 3), PMOVSSET);
	redirect(core, KEY(3, 3, 14, 15, 7), PMEVTYPER31);
	for (int n = 0; n < A53_COUNTERS; n++) {
		redirect(core, KEY(3, 3, 14, 8, n), PMEVCNTR0 + 8 * n);
		redirect(core, KEY(3, 3, 14, 12, n), PMEVTYPER0 + 4 * n);
	}

	claim(core, KEY(2, 0, 1, 0, 4))->writefn = oslar_write;
	claim(core, KEY32(14, 0, 1, 0, 4))->writefn = oslar_write;
	watch(core, KEY(3, 0, 13, 0, 1));	/* CONTEXTIDR_EL1 */
	watch(core, KEY32(15, 0, 13, 0, 1));	/* CONTEXTIDR */
	if (arm_feature(&core->cpu->env, ARM_FEATURE_EL2))
		watch(core, KEY(3, 4, 1, 1, 1));	/* MDCR_EL2 */
	if (cpu_isar_feature(aa64_vh, core->cpu))
		watch(core, KEY(3, 4, 13, 0, 1));	/* CONTEXTIDR_EL2 */
	if (arm_feature(&core->cpu->env, ARM_FEATURE_EL3))
		watch(core, KEY(3, 6, 1, 3, 1));	/* MDCR_EL3 */
}
