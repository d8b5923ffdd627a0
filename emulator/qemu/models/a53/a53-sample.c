// SPDX-License-Identifier: GPL-2.0-or-later
/* PC samples: EDPCSR in the debug frame of Armv8.0, and PMPCSR in the PMU frame of Armv8.2. */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "a53.h"
#include "turns.h"

#define NO_SAMPLE 0xffffffffu

static uint64_t sampled_pc(struct a53_core *core)
{
	if (core->switches & A53_PC_STICKS)
		return core->debug.sampled_pc;
	/* The tally of 32-bit code has no branches. */
	if (core->follows_branches && is_a64(&core->cpu->env))
		return qatomic_read(&core->branch_target);
	return qatomic_read(&CPU(core->cpu)->tally.pc);
}

static void flip_word(struct a53_core *core)
{
	uint64_t word = ldq_le_phys(&address_space_memory, core->flip_address);

	stq_le_phys(&address_space_memory, core->flip_address, word ^ core->flip_mask);
}

static struct a53_sample edpcsr_words(uint64_t pc, const struct a53_context *context)
{
	uint32_t hi = pc >> 32;

	return (struct a53_sample) {
		.hi = hi,
		.cid = context->contextidr,
		.vid = deposit32(context->vmid, 28, 4, !context->secure << 3 |
				 (context->el == 2) << 2 | (context->el == 3) << 1 | !!hi),
	};
}

/* What the architecture leaves UNKNOWN is junk. */
static struct a53_sample pmpcsr_words(uint64_t pc, const struct a53_context *context)
{
	bool has_vmid = !context->secure && context->el < 2 && !context->in_host;

	return (struct a53_sample) {
		.hi = extract64(pc, 32, 24) | context->el << 29 | (uint32_t)!context->secure << 31,
		.cid = context->contextidr,
		.cid2 = context->secure ? A53_JUNK : context->contextidr_el2,
		.vid = has_vmid ? context->vmid : (uint16_t)A53_JUNK,
	};
}

/* Return: the low word. The others are latched, unless the frame is @locked. */
static uint32_t take_sample(struct a53_core *core, bool locked)
{
	uint64_t pc = sampled_pc(core), insns = a53_insns(core);
	const struct a53_context *context =
		insns == core->insns_at_context_change ? &core->old_context : &core->context;
	struct a53_sample words = (core->kind->dynamiq ? pmpcsr_words : edpcsr_words)(pc, context);
	bool permitted = context->secure ? a53_secure_noninvasive_debug(core) :
					   a53_noninvasive_debug(core);
	uint32_t lo = pc;

	if (core->in_reset) {
		lo = A53_JUNK;
	} else if (core->halted || !permitted || insns == core->insns_at_start ||
		   (!a53_awake(core) && core->switches & A53_WFI_HIDES_PC)) {
		lo = NO_SAMPLE;
		words = (struct a53_sample) { A53_JUNK, A53_JUNK, A53_JUNK, A53_JUNK };
	}

	core->debug.sampled_pc = pc;
	if (!locked)
		core->debug.sample = words;
	if (core->flip_mask)
		flip_word(core);
	turns_note_glance();
	return lo;
}

bool a53_has_edpcsr(struct a53_core *core)
{
	return !core->kind->dynamiq && !(core->switches & A53_NO_PC_SAMPLE);
}

bool a53_has_pmpcsr(struct a53_core *core)
{
	return core->kind->dynamiq && !(core->switches & A53_NO_PC_SAMPLE);
}

uint32_t a53_edpcsr_read(struct a53_core *core, hwaddr offset)
{
	switch (a53_has_edpcsr(core) ? offset : 0) {
	case EDPCSR_LO:
		return take_sample(core, core->debug_locked);
	case EDCIDSR:
		return core->debug.sample.cid;
	case EDVIDSR:
		return core->debug.sample.vid;
	case EDPCSR_HI:
		return core->debug.sample.hi;
	}
	return 0;
}

uint32_t a53_pmpcsr_read(struct a53_core *core, hwaddr offset)
{
	switch (offset) {
	case PMPCSR_LO:
	case PMPCSR_LO + PMPCSR_ALIAS:
		return take_sample(core, core->pmu_locked);
	case PMPCSR_HI:
	case PMPCSR_HI + PMPCSR_ALIAS:
		return core->debug.sample.hi;
	case PMCID1SR:
	case PMCID1SR + PMPCSR_ALIAS:
		return core->debug.sample.cid;
	case PMVIDSR:
		return core->debug.sample.vid;
	case PMCID2SR:
		return core->debug.sample.cid2;
	}
	return 0;
}
