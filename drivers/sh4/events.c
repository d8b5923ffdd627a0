// SPDX-License-Identifier: GPL-2.0
/* The events, perf's generic names for some of them, and what cannot be opened. */

#include <linux/err.h>
#include <linux/module.h>

#include "sh4.h"

/* The names are KallistiOS's. */
static const struct extpmu_event_name sh4_events[] = {
	{ "operand_read_access", 0x01 },
	{ "operand_write_access", 0x02 },
	{ "utlb_miss", 0x03 },
	{ "operand_cache_read_miss", 0x04 },
	{ "operand_cache_write_miss", 0x05 },
	{ "instruction_fetch", 0x06 },
	{ "instruction_tlb_miss", 0x07 },
	{ "instruction_cache_miss", 0x08 },
	{ "all_operand_access", 0x09 },
	{ "all_instruction_fetch", 0x0a },
	{ "on_chip_ram_operand_access", 0x0b },
	{ "on_chip_io_access", 0x0d },
	{ "operand_access", 0x0e },
	{ "operand_cache_miss", 0x0f },
	{ "branch_issued", 0x10 },
	{ "branch_taken", 0x11 },
	{ "subroutine_issued", 0x12 },
	{ "instruction_issued", 0x13 },
	{ "parallel_instruction_issued", 0x14 },
	{ "fpu_instruction_issued", 0x15 },
	{ "interrupt_counter", 0x16 },
	{ "nmi_counter", 0x17 },
	{ "trapa_instruction_counter", 0x18 },
	{ "ubc_a_match", 0x19 },
	{ "ubc_b_match", 0x1a },
	{ "instruction_cache_fill", 0x21, "cycles" },
	{ "operand_cache_fill", 0x22, "cycles" },
	{ "elapsed_time", 0x23, "cycles" },
	{ "pipeline_freeze_by_icache_miss", 0x24, "cycles" },
	{ "pipeline_freeze_by_dcache_miss", 0x25, "cycles" },
	{ "pipeline_freeze_by_branch", 0x27, "cycles" },
	{ "pipeline_freeze_by_cpu_register", 0x28, "cycles" },
	{ "pipeline_freeze_by_fpu", 0x29, "cycles" },
	{ }
};

static const struct extpmu_format sh4_formats[] = {
	{ "event", 0, PMCR_PMM },
	{ "ratio", 0, PMCR_CLKF },
	{ }
};

#define CACHE(cache, op, result) (PERF_COUNT_HW_CACHE_##cache |				\
				  PERF_COUNT_HW_CACHE_OP_##op << 8 |			\
				  PERF_COUNT_HW_CACHE_RESULT_##result << 16)

static const struct {
	u32 type, config, event;
} generic_events[] = {
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0x23 },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0x13 },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0x10 },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, 0x0e },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 0x0f },
	{ PERF_TYPE_HW_CACHE, CACHE(L1D, READ, ACCESS), 0x01 },
	{ PERF_TYPE_HW_CACHE, CACHE(L1D, READ, MISS), 0x04 },
	{ PERF_TYPE_HW_CACHE, CACHE(L1D, WRITE, ACCESS), 0x02 },
	{ PERF_TYPE_HW_CACHE, CACHE(L1D, WRITE, MISS), 0x05 },
	{ PERF_TYPE_HW_CACHE, CACHE(L1I, READ, ACCESS), 0x06 },
	{ PERF_TYPE_HW_CACHE, CACHE(L1I, READ, MISS), 0x08 },
	{ PERF_TYPE_HW_CACHE, CACHE(DTLB, READ, MISS), 0x03 },
	{ PERF_TYPE_HW_CACHE, CACHE(ITLB, READ, MISS), 0x07 },
};

static int select_generic(struct perf_event *event)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(generic_events); i++) {
		if (generic_events[i].type == event->attr.type &&
		    generic_events[i].config == event->attr.config) {
			event->hw.config = generic_events[i].event;
			return 0;
		}
	}
	/* No message: a plain perf stat asks for several that few CPUs have. */
	return -ENOENT;
}

static int select_by_number(struct perf_event *event)
{
	unsigned int number = event->attr.config & PMCR_PMM;
	const struct extpmu_event_name *name = extpmu_find_event(to_extpmu(event->pmu), number);

	if (!name)
		return extpmu_refuse(event, -EINVAL,
				     "event 0x%02x is unassigned; 'perf list sh4' shows the others",
				     number);
	if (event->attr.config & PMCR_CLKF && !name->unit)
		return extpmu_refuse(event, -EINVAL,
				     "ratio applies to events that count cycles; drop it from %s",
				     name->name);
	event->hw.config = event->attr.config;
	return 0;
}

static const struct extpmu_event_ops *sh4_check_event(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	bool generic = extpmu_is_generic(event);
	int err;

	err = generic ? select_generic(event) : select_by_number(event);
	if (err)
		return ERR_PTR(err);

	/* Given -ENOENT for cycles, a plain perf record falls back to a timer. */
	if (is_sampling_event(event))
		err = extpmu_refuse(event, generic ? -ENOENT : -EOPNOTSUPP,
				    "the counters have no overflow interrupt; sample with a timer, as in -e '{cpu-clock,sh4/branch_taken/}:S'");
	/* perf sets exclude_hv and exclude_guest unasked. They are harmless here. */
	else if (attr->exclude_user || attr->exclude_kernel || attr->exclude_host ||
		 attr->exclude_idle)
		err = extpmu_refuse(event, -EOPNOTSUPP,
				    "the counters have no privilege filter; drop the exclude bits (perf's :u and :k), which needs kernel.perf_event_paranoid <= 1 or root");
	return err ? ERR_PTR(err) : &sh4_counter_ops;
}

const struct extpmu_driver sh4_driver = {
	.module = THIS_MODULE,
	.events = sh4_events,
	.formats = sh4_formats,
	.check_event = sh4_check_event,
	.foreign_counters = sh4_mainline_counters,
};
