// SPDX-License-Identifier: GPL-2.0
/* The events: their names, which ones a core has, and who may open what. */

#include <linux/bitfield.h>
#include <linux/capability.h>
#include <linux/security.h>

#include <asm/cputype.h>
#include <asm/sysreg.h>

#include "a53.h"

/* The common events that both UG1087 and an RK3399 announce. */
#define UNDISPUTED_COMMON_EVENTS 0x63ffbfff

/* In ID_AA64DFR0_EL1, where a hypervisor can hide the PMU. */
#define DFR0_PMU_VERSION	GENMASK(11, 8)
#define DFR0_PMU_V3		1

/* Arm gives no mnemonics from 0xc0 up; those are the ones that perf uses. */
const struct extpmu_event_name a53_events[] = {
	{ "a53_sw_incr", 0x00 },
	{ "a53_l1i_cache_refill", 0x01 },
	{ "a53_l1i_tlb_refill", 0x02 },
	{ "a53_l1d_cache_refill", 0x03 },
	{ "a53_l1d_cache", 0x04 },
	{ "a53_l1d_tlb_refill", 0x05 },
	{ "a53_ld_retired", 0x06 },
	{ "a53_st_retired", 0x07 },
	{ "a53_inst_retired", 0x08 },
	{ "a53_exc_taken", 0x09 },
	{ "a53_exc_return", 0x0a },
	{ "a53_cid_write_retired", 0x0b },
	{ "a53_pc_write_retired", 0x0c },
	{ "a53_br_immed_retired", 0x0d },
	{ "a53_br_return_retired", 0x0e },
	{ "a53_unaligned_ldst_retired", 0x0f },
	{ "a53_br_mis_pred", 0x10 },
	{ "a53_cpu_cycles", 0x11 },
	{ "a53_br_pred", 0x12 },
	{ "a53_mem_access", 0x13 },
	{ "a53_l1i_cache", 0x14 },
	{ "a53_l1d_cache_wb", 0x15 },
	{ "a53_l2d_cache", 0x16 },
	{ "a53_l2d_cache_refill", 0x17 },
	{ "a53_l2d_cache_wb", 0x18 },
	{ "a53_bus_access", 0x19 },
	{ "a53_memory_error", 0x1a },
	{ "a53_bus_cycles", 0x1d },
	{ "a53_l2d_cache_allocate", 0x20 },
	{ "a53_bus_access_rd", 0x60 },
	{ "a53_bus_access_wr", 0x61 },
	{ "a53_br_indirect_spec", 0x7a },
	{ "a53_exc_irq", 0x86 },
	{ "a53_exc_fiq", 0x87 },
	{ "a53_ext_mem_req", 0xc0 },
	{ "a53_ext_mem_req_nc", 0xc1 },
	{ "a53_prefetch_linefill", 0xc2 },
	{ "a53_prefetch_linefill_drop", 0xc3 },
	{ "a53_read_alloc_enter", 0xc4 },
	{ "a53_read_alloc", 0xc5 },
	{ "a53_pre_decode_err", 0xc6 },
	{ "a53_stall_sb_full", 0xc7 },
	{ "a53_ext_snoop", 0xc8 },
	{ "a53_br_cond", 0xc9 },
	{ "a53_br_indirect_mispred", 0xca },
	{ "a53_br_indirect_mispred_addr", 0xcb },
	{ "a53_br_cond_mispred", 0xcc },
	{ "a53_l1i_cache_err", 0xd0 },
	{ "a53_l1d_cache_err", 0xd1 },
	{ "a53_tlb_err", 0xd2 },
	{ "a53_other_iq_dep_stall", 0xe0 },
	{ "a53_ic_dep_stall", 0xe1 },
	{ "a53_iutlb_dep_stall", 0xe2 },
	{ "a53_decode_dep_stall", 0xe3 },
	{ "a53_other_interlock_stall", 0xe4 },
	{ "a53_agu_dep_stall", 0xe5 },
	{ "a53_simd_dep_stall", 0xe6 },
	{ "a53_ld_dep_stall", 0xe7 },
	{ "a53_st_dep_stall", 0xe8 },
	{ "a53_pc", EXTPMU_A53_PC, "ns" },
	{ "a53_lost_time", EXTPMU_A53_LOST_TIME, "ns" },
	{ "a53_busy_time", EXTPMU_A53_BUSY_TIME, "ns" },
	{}
};

const struct extpmu_format a53_formats[] = {
	{ "event", 0, GENMASK(15, 0) },
	{ "vmid", 1, A53_CONFIG1_VMID },
	/* For VMID 0, which would otherwise mean "any". */
	{ "by_vmid", 1, A53_CONFIG1_BY_VMID },
	{}
};

/*
 * The watched core is often off at probe, and its PMCEID out of reach. A
 * sibling A53 is the next best witness.
 */
u64 a53_guess_common_events(void)
{
	u64 events = UNDISPUTED_COMMON_EVENTS;
	unsigned int pmu_version;

	preempt_disable();
	pmu_version = FIELD_GET(DFR0_PMU_VERSION, read_sysreg(id_aa64dfr0_el1));
	if ((read_cpuid_id() & MIDR_CPU_MODEL_MASK) == MIDR_CORTEX_A53 &&
	    pmu_version == DFR0_PMU_V3)
		events = read_sysreg(pmceid1_el0) << 32 | read_sysreg(pmceid0_el0);
	preempt_enable();
	/* Xen announces a PMU, but reads these registers as zero. */
	return events & BIT(A53_EVENT_CPU_CYCLES) ? events : UNDISPUTED_COMMON_EVENTS;
}

void a53_learn_common_events(struct a53_pmu *a53)
{
	u64 events = a53->common_events;

	lockdep_assert_held(&a53->users_lock);
	raw_spin_lock_irq(&a53->lock);
	if (!a53_check(a53))
		events = (u64)a53_pmu_read(a53, PMCEID1) << 32 | a53_pmu_read(a53, PMCEID0);
	raw_spin_unlock_irq(&a53->lock);

	if (events == a53->common_events)
		return;
	WRITE_ONCE(a53->common_events, events);
	if (extpmu_update_event_list(&a53->ext))
		dev_warn(a53->ext.dev, "cannot update the list of events\n");
}

bool a53_event_listed(struct extpmu *ext, u32 config)
{
	struct a53_pmu *a53 = to_a53(&ext->pmu);

	/* So that a bare event name passes this core by. */
	if (a53->linux_core.counters_taken)
		return config == EXTPMU_A53_PC || config == EXTPMU_A53_LOST_TIME;
	return config >= A53_COMMON_EVENTS || READ_ONCE(a53->common_events) & BIT_ULL(config);
}

static int check_privilege(struct perf_event *event)
{
	if (!perfmon_capable())
		return extpmu_refuse(event, -EACCES,
				     "it shows Secure and hypervisor state, so it needs root or CAP_PERFMON");
	if (security_locked_down(LOCKDOWN_PERF))
		return extpmu_refuse(event, -EPERM,
				     "the kernel is locked down for confidentiality; boot without that");
	return 0;
}

static int check_number(struct perf_event *event)
{
	u64 config = event->attr.config;

	if (config == A53_EVENT_CHAIN)
		return extpmu_refuse(event, -EINVAL,
				     "CHAIN counts the wraps of whichever counter is next to it; every count has 64 bits without it");
	if (!extpmu_find_event(to_extpmu(event->pmu), config))
		return extpmu_refuse(event, -EINVAL,
				     "a Cortex-A53 has no event %#llx; perf list -v shows those it has",
				     config);
	if (config < EXTPMU_A53_PC && to_a53(event->pmu)->linux_core.counters_taken)
		return extpmu_refuse(event, -EBUSY,
				     "armv8_pmuv3 drives this core's counters; use its events, or remove the core from the device tree's /pmu node");
	if (config != EXTPMU_A53_PC && event->attr.config1)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "the counters cannot tell one VMID from another; only a53_pc can");
	return 0;
}

static int check_sampling(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	u64 config = event->attr.config;

	if (!is_sampling_event(event))
		return 0;
	if (config == EXTPMU_A53_LOST_TIME || config == EXTPMU_A53_BUSY_TIME)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "a53_lost_time and a53_busy_time can only be counted; to record them, use '{a53_pc,...}:S'");
	if (config != EXTPMU_A53_PC && !a53->overflow.irq)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "sampling a counter needs its overflow interrupt; add it to the device-tree node, or sample a53_pc");
	if (!IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) && READ_ONCE(a53->linux_core.online))
		pr_warn_ratelimited("%s: samples will name no task and no user symbol, because this kernel lacks CONFIG_PID_IN_CONTEXTIDR\n",
				    event->pmu->name);
	return extpmu_check_sampling(event);
}

const struct extpmu_event_ops *a53_check_event(struct perf_event *event)
{
	int err = check_privilege(event) ?: check_number(event) ?: check_sampling(event);

	/* perf sets exclude_guest unasked, so that one has to pass. */
	if (!err && (event->attr.exclude_host || event->attr.exclude_idle))
		err = extpmu_refuse(event, -EOPNOTSUPP,
				    "the hardware filters by exception level alone; drop exclude_host and exclude_idle");
	if (err)
		return ERR_PTR(err);

	switch (event->attr.config) {
	case EXTPMU_A53_PC:
		return &a53_pc_ops;
	case EXTPMU_A53_LOST_TIME:
		return &a53_lost_time_ops;
	case EXTPMU_A53_BUSY_TIME:
		return &a53_busy_time_ops;
	default:
		return &a53_counter_ops;
	}
}
