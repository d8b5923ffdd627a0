// SPDX-License-Identifier: GPL-2.0-or-later
/* What the CPU sees of the counters: RDMSR, WRMSR, RDPMC and changes of its own state. */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "qemu/main-loop.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/helper-head.h.inc"
#include "tcg/helper-tcg.h"
#include "tcg/tcg-op-common.h"
#include "netburst.h"

#define MISC_ENABLE_PERFMON		BIT(7)
#define MISC_ENABLE_NO_BTS_OR_PEBS	(BIT(11) | BIT(12))

#define RDPMC_LOW_HALF_ONLY		BIT(31)

static struct netburst_core *core_of(CPUState *cpu)
{
	struct netburst_thread *thread = cpu->tally.model;

	return thread->core;
}

/* Return: the register, with its writable bits in @defined, or NULL. */
static uint64_t *find_register(CPUState *cpu, uint32_t msr, uint64_t *defined)
{
	if (!netburst_present(cpu))
		return NULL;

	switch (msr) {
	case NETBURST_FIRST_COUNTER ... NETBURST_FIRST_COUNTER + NETBURST_COUNTERS - 1:
		*defined = NETBURST_COUNTER_RANGE - 1;
		return &core_of(cpu)->counters[msr - NETBURST_FIRST_COUNTER].value;
	case NETBURST_FIRST_CCCR ... NETBURST_FIRST_CCCR + NETBURST_COUNTERS - 1:
		*defined = CCCR_DEFINED;
		return &core_of(cpu)->counters[msr - NETBURST_FIRST_CCCR].cccr;
	case NETBURST_FIRST_ESCR ... NETBURST_LAST_ESCR:
		*defined = ESCR_DEFINED;
		return &core_of(cpu)->escrs[msr - NETBURST_FIRST_ESCR];
	}
	return NULL;
}

void netburst_rdmsr(CPUState *cpu, uint32_t msr, uint64_t *value)
{
	uint64_t defined, *reg = find_register(cpu, msr, &defined);

	if (msr == MSR_IA32_MISC_ENABLE && netburst_present(cpu))
		*value |= MISC_ENABLE_PERFMON | MISC_ENABLE_NO_BTS_OR_PEBS;
	if (!reg)
		return;

	BQL_LOCK_GUARD();
	netburst_update(core_of(cpu));
	*value = *reg;
}

static void cccr_written(struct netburst_counter *counter)
{
	uint64_t cccr = counter->cccr;

	if (!FIELD_EX64(cccr, CCCR, OVF))
		counter->requests_interrupt = false;
	if (cccr & (R_CCCR_CASCADE_MASK | R_CCCR_EDGE_MASK) ||
	    (FIELD_EX64(cccr, CCCR, ENABLE) && FIELD_EX64(cccr, CCCR, ACTIVE_THREAD) != 3))
		qemu_log_mask(LOG_UNIMP, "netburst: CCCR value %#" PRIx64 " is not modelled\n",
			      cccr);
}

void netburst_wrmsr(CPUState *cpu, uint32_t msr, uint64_t value)
{
	uint64_t defined, *reg = find_register(cpu, msr, &defined);

	if (!reg)
		return;
	if (value & ~defined)
		qemu_log_mask(LOG_GUEST_ERROR,
			      "netburst: %#" PRIx64 " sets reserved bits of MSR %#x\n", value, msr);

	BQL_LOCK_GUARD();
	netburst_sync(core_of(cpu));
	*reg = value & defined;
	if (msr - NETBURST_FIRST_CCCR < NETBURST_COUNTERS)
		cccr_written(container_of(reg, struct netburst_counter, cccr));
	netburst_rearm(core_of(cpu));
}

static void rdpmc(CPUX86State *env)
{
	uint32_t n = env->regs[R_ECX] & ~RDPMC_LOW_HALF_ONLY;
	uint64_t value = 0;

	if (n >= NETBURST_COUNTERS || (env->hflags & HF_CPL_MASK && !(env->cr[4] & CR4_PCE_MASK)))
		raise_exception_ra(env, EXCP0D_GPF, GETPC());

	netburst_rdmsr(env_cpu(env), NETBURST_FIRST_COUNTER + n, &value);
	env->regs[R_EAX] = (uint32_t)value;
	env->regs[R_EDX] = env->regs[R_ECX] & RDPMC_LOW_HALF_ONLY ? 0 : value >> 32;
}

void netburst_gen_rdpmc(void)
{
	static TCGHelperInfo info = {
		.func = rdpmc,
		.name = "netburst_rdpmc",
		.typemask = dh_typemask(void, 0) | dh_typemask(ptr, 1),
	};

	tcg_gen_call1(info.func, &info, NULL, tcgv_ptr_temp(tcg_env));
}

void netburst_set_cpl(CPUState *cpu, int cpl)
{
	struct netburst_thread *thread = cpu->tally.model;

	if (!thread || thread->in_user_mode == !!cpl)
		return;

	BQL_LOCK_GUARD();
	netburst_sync(thread->core);
	thread->in_user_mode = cpl;
	netburst_rearm(thread->core);
}

void netburst_lvt_written(CPUState *cpu)
{
	if (netburst_present(cpu))
		netburst_update(core_of(cpu));
}
