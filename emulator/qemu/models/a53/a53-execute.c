// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The A64 instructions that a halted core runs: section H2.4 of the Arm ARM. The manual
 * lets any other be undefined, and so it is here. An exception in Debug state destroys
 * what the core needs to go on, whoever asked for the instruction.
 */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "cpu.h"
#include "cpregs.h"
#include "a53.h"

#define SYSREG(op0, op1, crn, crm, op2) \
	((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

enum {
	MDCCSR_EL0	= SYSREG(2, 3, 0, 1, 0),
	DBGDTR_EL0	= SYSREG(2, 3, 0, 4, 0),
	DBGDTRRX_EL0	= SYSREG(2, 3, 0, 5, 0),	/* and DBGDTRTX_EL0 */
	DSPSR_EL0	= SYSREG(3, 3, 4, 5, 0),
	DLR_EL0		= SYSREG(3, 3, 4, 5, 1),
};

#define MDCCSR_FLAGS	(BIT(30) | BIT(29))
#define ZERO_REGISTER	31

/* QEMU keeps the current stack pointer as register 31. */
static uint64_t get(CPUARMState *env, unsigned int reg)
{
	return reg == ZERO_REGISTER ? 0 : env->xregs[reg];
}

static void set(CPUARMState *env, unsigned int reg, uint64_t value)
{
	if (reg != ZERO_REGISTER)
		env->xregs[reg] = value;
}

static void change_level(struct a53_core *core, unsigned int el, bool own_stack)
{
	CPUARMState *env = &core->cpu->env;

	aarch64_save_sp(env, arm_current_el(env));
	env->pstate = (env->pstate & ~PSTATE_M) | aarch64_pstate_mode(el, own_stack);
	aarch64_restore_sp(env, el);
	arm_rebuild_hflags(env);
	core->halt.dlr = A53_JUNK_64;
	core->halt.dspsr = A53_JUNK;
}

static void enter_level(struct a53_core *core, unsigned int el, uint32_t syndrome)
{
	CPUARMState *env = &core->cpu->env;

	change_level(core, el, true);
	env->elr_el[el] = A53_JUNK_64;
	env->banked_spsr[aarch64_banked_spsr_index(el)] = A53_JUNK;
	env->cp15.esr_el[el] = syndrome;
}

/* Return: false, for the instruction's result. */
static bool take_exception(struct a53_core *core, uint32_t syndrome)
{
	enter_level(core, exception_target_el(&core->cpu->env), syndrome);
	core->dcc.errors |= EDSCR_ERR;
	core->tally[A53_TALLY_DEBUG_EXCEPTIONS]++;
	return false;
}

static bool undefined(struct a53_core *core)
{
	return take_exception(core, syn_uncategorized());
}

static bool data_abort(struct a53_core *core, uint64_t address, bool is_store,
		       ARMMMUFaultInfo *fault)
{
	CPUARMState *env = &core->cpu->env;

	take_exception(core, syn_data_abort_no_iss(arm_current_el(env) > 0, 0, fault->ea, 0,
						   fault->s1ptw, is_store, arm_fi_to_lfsc(fault)));
	env->cp15.far_el[arm_current_el(env)] = address;
	return false;
}

static bool access_memory(struct a53_core *core, uint64_t address, uint64_t *value,
			  unsigned int size, bool is_store)
{
	ARMMMUFaultInfo fault = { .type = ARMFault_Alignment };
	CPUARMState *env = &core->cpu->env;
	GetPhysAddrResult found = {};
	uint64_t bytes = cpu_to_le64(*value);

	/* Stricter than a real core, which takes this for ordinary memory. */
	if (address % size)
		return data_abort(core, address, is_store, &fault);
	fault = (ARMMMUFaultInfo) {};
	if (get_phys_addr(env, address, is_store ? MMU_DATA_STORE : MMU_DATA_LOAD, 0,
			  arm_mmu_idx(env), &found, &fault))
		return data_abort(core, address, is_store, &fault);

	fault.type = ARMFault_SyncExternal;
	if (address_space_rw(arm_addressspace(CPU(core->cpu), found.f.attrs), found.f.phys_addr,
			     found.f.attrs, &bytes, size, is_store))
		return data_abort(core, address, is_store, &fault);
	*value = le64_to_cpu(bytes);
	return true;
}

/* The forms with a 9-bit offset: unscaled, post-indexed and pre-indexed. */
static bool load_or_store(struct a53_core *core, uint32_t insn)
{
	unsigned int reg = extract32(insn, 0, 5), base = extract32(insn, 5, 5);
	bool writes_back = insn & BIT(10), is_store = !(insn & BIT(22));
	CPUARMState *env = &core->cpu->env;
	uint64_t next = env->xregs[base] + sextract32(insn, 12, 9);
	uint64_t value = is_store ? get(env, reg) : 0;

	if (!access_memory(core, extract32(insn, 10, 2) == 1 ? env->xregs[base] : next, &value,
			   1 << extract32(insn, 30, 2), is_store))
		return false;
	if (!is_store)
		set(env, reg, value);
	if (writes_back)
		env->xregs[base] = next;
	return true;
}

/* Return: whether @key is one of the registers that only a debugger uses. */
static bool move_debug_register(struct a53_core *core, unsigned int key, unsigned int reg,
				bool is_read)
{
	CPUARMState *env = &core->cpu->env;
	uint64_t *saved = key == DLR_EL0 ? &core->halt.dlr : &core->halt.dspsr;

	switch (key) {
	case DBGDTR_EL0:
	case DBGDTRRX_EL0:
		if (is_read)
			set(env, reg, a53_dcc_receive(core, key == DBGDTR_EL0));
		else
			a53_dcc_send(core, get(env, reg), key == DBGDTR_EL0);
		return true;
	case DLR_EL0:
	case DSPSR_EL0:
		if (is_read)
			set(env, reg, *saved);
		else
			*saved = get(env, reg);
		return true;
	case MDCCSR_EL0:
		if (is_read)
			set(env, reg, a53_dcc_status(core) & MDCCSR_FLAGS);
		return is_read;
	}
	return false;
}

/* QEMU's own AT would raise its exception on the CPU that wrote EDITR. */
static bool walk_aborts(struct a53_core *core, uint64_t address)
{
	CPUARMState *env = &core->cpu->env;
	GetPhysAddrResult found = {};
	ARMMMUFaultInfo fault = {};

	return get_phys_addr(env, address, MMU_DATA_LOAD, 0, arm_mmu_idx(env), &found, &fault) &&
	       (fault.s1ptw || fault.type == ARMFault_SyncExternalOnWalk) &&
	       !data_abort(core, address, true, &fault);
}

/* MRS, MSR and SYS. Those that reach PSTATE, in CRn 4 with CRm 2, are not allowed. */
static bool move_system_register(struct a53_core *core, uint32_t insn)
{
	unsigned int op0 = extract32(insn, 19, 2), op1 = extract32(insn, 16, 3);
	unsigned int crn = extract32(insn, 12, 4), crm = extract32(insn, 8, 4);
	unsigned int op2 = extract32(insn, 5, 3), reg = extract32(insn, 0, 5);
	CPUARMState *env = &core->cpu->env;
	bool is_read = insn & BIT(21);
	const ARMCPRegInfo *info;

	if (move_debug_register(core, SYSREG(op0, op1, crn, crm, op2), reg, is_read))
		return true;

	info = get_arm_cp_reginfo(core->cpu->cp_regs,
				  ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, crn, crm, op0, op1,
						     op2));
	if (!info || (crn == 4 && crm == 2) || !cp_access_ok(arm_current_el(env), info, is_read) ||
	    (info->accessfn && info->accessfn(env, info, is_read) != CP_ACCESS_OK))
		return undefined(core);

	if (info->type & ARM_CP_RAISES_EXC && walk_aborts(core, get(env, reg)))
		return false;
	if (info->type & ARM_CP_SPECIAL_MASK)
		return true;
	if (is_read)
		set(env, reg, read_raw_cp_reg(env, info));
	else if (info->writefn)
		info->writefn(env, info, get(env, reg));
	else if (!(info->type & ARM_CP_CONST))
		raw_write(env, info, get(env, reg));
	arm_rebuild_hflags(env);
	return true;
}

/* MOVN, MOVZ and MOVK. */
static bool move_immediate(struct a53_core *core, uint32_t insn)
{
	unsigned int shift = 16 * extract32(insn, 21, 2), reg = extract32(insn, 0, 5);
	uint64_t bits = extract32(insn, 5, 16), value = bits << shift;
	CPUARMState *env = &core->cpu->env;

	switch (extract32(insn, 29, 2)) {
	case 0:
		value = ~value;
		break;
	case 1:
		return undefined(core);
	case 3:
		value = deposit64(get(env, reg), shift, 16, bits);
		break;
	}
	set(env, reg, insn & BIT(31) ? value : (uint32_t)value);
	return true;
}

/* An ADD of 0, which is allowed only as a move to or from SP. */
static bool move_stack_pointer(struct a53_core *core, uint32_t insn)
{
	unsigned int to = extract32(insn, 0, 5), from = extract32(insn, 5, 5);
	uint64_t *x = core->cpu->env.xregs;

	if (to != 31 && from != 31)
		return undefined(core);
	x[to] = x[from];
	return true;
}

/* UMOV and INS, of 64 bits. */
static bool move_vector_half(struct a53_core *core, uint32_t insn)
{
	unsigned int to = extract32(insn, 0, 5), from = extract32(insn, 5, 5);
	unsigned int half = extract32(insn, 20, 1);
	CPUARMState *env = &core->cpu->env;

	if (fp_exception_el(env, arm_current_el(env)))
		return take_exception(core, syn_fp_access_trap(1, 0xe, false, 0));
	if (insn & BIT(13))
		set(env, to, aa64_vfp_qreg(env, from)[half]);
	else
		aa64_vfp_qreg(env, to)[half] = get(env, from);
	return true;
}

static bool dcps(struct a53_core *core, uint32_t insn)
{
	CPUARMState *env = &core->cpu->env;
	unsigned int el = extract32(insn, 0, 2);

	if (!el || (el == 2 && !arm_is_el2_enabled(env)) ||
	    (el == 3 && !(core->auth & A53_AUTH_SPIDEN)))
		return undefined(core);
	enter_level(core, MAX(el, arm_current_el(env)), A53_JUNK);
	return true;
}

static bool drps(struct a53_core *core, uint32_t insn)
{
	CPUARMState *env = &core->cpu->env;
	unsigned int el = arm_current_el(env);
	uint32_t spsr;

	if (!el)
		return undefined(core);
	spsr = env->banked_spsr[aarch64_banked_spsr_index(el)];
	change_level(core, MIN(el, extract32(spsr, 2, 2)), spsr & PSTATE_SP);
	return true;
}

/* Barriers, CLREX and NOP. Leaving Debug state clears the exclusive monitor in any case. */
static bool do_nothing(struct a53_core *core, uint32_t insn)
{
	return true;
}

static const struct {
	uint32_t mask, value;
	bool (*run)(struct a53_core *core, uint32_t insn);
} allowed[] = {
	{ 0xffffffff, 0xd503201f, do_nothing },
	{ 0xfffff01f, 0xd503301f, do_nothing },
	{ 0xffd80000, 0xd5080000, move_system_register },
	{ 0xffd00000, 0xd5100000, move_system_register },
	{ 0x1f800000, 0x12800000, move_immediate },
	{ 0xfffffc00, 0x91000000, move_stack_pointer },
	{ 0x3fa00c00, 0x38000000, load_or_store },
	{ 0x3fa00400, 0x38000400, load_or_store },
	{ 0xffefdc00, 0x4e081c00, move_vector_half },
	{ 0xffe0001c, 0xd4a00000, dcps },
	{ 0xffffffff, 0xd6bf03e0, drps },
};

/* Return: false if the instruction took an exception. */
bool a53_execute(struct a53_core *core, uint32_t insn)
{
	if (!is_a64(&core->cpu->env)) {
		qemu_log_mask(LOG_GUEST_ERROR, "a53: a halted 32-bit core runs no instructions\n");
		core->dcc.errors |= EDSCR_ERR;
		return false;
	}
	for (size_t i = 0; i < ARRAY_SIZE(allowed); i++)
		if ((insn & allowed[i].mask) == allowed[i].value)
			return allowed[i].run(core, insn);
	return undefined(core);
}
