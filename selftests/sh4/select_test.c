// SPDX-License-Identifier: GPL-2.0
/* Which names and numbers open, what each selects, and why the rest are refused. */

#include <glob.h>

#include <kselftest_harness.h>

#include "model.h"

#define FIRST_CYCLE_EVENT 0x21

static const char *const names[SH4_SELECTORS] = {
	[0x01] = "operand_read_access",
	[0x02] = "operand_write_access",
	[0x03] = "utlb_miss",
	[0x04] = "operand_cache_read_miss",
	[0x05] = "operand_cache_write_miss",
	[0x06] = "instruction_fetch",
	[0x07] = "instruction_tlb_miss",
	[0x08] = "instruction_cache_miss",
	[0x09] = "all_operand_access",
	[0x0a] = "all_instruction_fetch",
	[0x0b] = "on_chip_ram_operand_access",
	[0x0d] = "on_chip_io_access",
	[0x0e] = "operand_access",
	[0x0f] = "operand_cache_miss",
	[0x10] = "branch_issued",
	[0x11] = "branch_taken",
	[0x12] = "subroutine_issued",
	[0x13] = "instruction_issued",
	[0x14] = "parallel_instruction_issued",
	[0x15] = "fpu_instruction_issued",
	[0x16] = "interrupt_counter",
	[0x17] = "nmi_counter",
	[0x18] = "trapa_instruction_counter",
	[0x19] = "ubc_a_match",
	[0x1a] = "ubc_b_match",
	[0x21] = "instruction_cache_fill",
	[0x22] = "operand_cache_fill",
	[0x23] = "elapsed_time",
	[0x24] = "pipeline_freeze_by_icache_miss",
	[0x25] = "pipeline_freeze_by_dcache_miss",
	[0x27] = "pipeline_freeze_by_branch",
	[0x28] = "pipeline_freeze_by_cpu_register",
	[0x29] = "pipeline_freeze_by_fpu",
};

/* Return: the event that @attr counts. Each is injected far beyond what can run. */
static int selector_of(struct perf_event_attr attr)
{
	int fd = start_attr(attr, 0), selector;

	for (__u64 event = 1; event < SH4_SELECTORS; event++)
		model_inject(event, event << 32);
	selector = event_count(fd) >> 32;
	close(fd);
	return selector;
}

static int try_open(struct perf_event_attr attr)
{
	int fd;

	log_mark();
	fd = event_open_on(attr, 0, -1, -1);
	return fd < 0 ? fd : close(fd);
}

TEST(every_name_reaches_its_own_selector)
{
	NEEDS_MODEL();
	for (int event = 0; event < SH4_SELECTORS; event++)
		if (names[event])
			EXPECT_EQ(event, selector_of(event_attr("sh4", names[event])));
}

TEST(there_are_33_names_and_8_count_cycles)
{
	char file[64];
	glob_t found;

	ASSERT_EQ(0, glob(PMU_FOLDER "/sh4/events/*", 0, NULL, &found));
	EXPECT_EQ(33 + 8, found.gl_pathc);
	for (int event = FIRST_CYCLE_EVENT; event < SH4_SELECTORS; event++) {
		if (!names[event])
			continue;
		snprintf(file, sizeof(file), "events/%s.unit", names[event]);
		EXPECT_STREQ("cycles", pmu_file("sh4", file) ?: "");
	}
}

#define CACHE(cache, op, result) (PERF_COUNT_HW_CACHE_##cache |				\
				  PERF_COUNT_HW_CACHE_OP_##op << 8 |			\
				  PERF_COUNT_HW_CACHE_RESULT_##result << 16)

TEST(generic_events_reach_their_selectors)
{
	static const struct {
		__u32 type, config, event;
	} generic[] = {
		{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, ELAPSED_TIME },
		{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, INSTRUCTION_ISSUED },
		{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0x10 },
		{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, 0x0e },
		{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 0x0f },
		{ PERF_TYPE_HW_CACHE, CACHE(L1D, READ, ACCESS), 0x01 },
		{ PERF_TYPE_HW_CACHE, CACHE(L1D, READ, MISS), 0x04 },
		{ PERF_TYPE_HW_CACHE, CACHE(L1D, WRITE, ACCESS), 0x02 },
		{ PERF_TYPE_HW_CACHE, CACHE(L1D, WRITE, MISS), 0x05 },
		{ PERF_TYPE_HW_CACHE, CACHE(L1I, READ, ACCESS), 0x06 },
		{ PERF_TYPE_HW_CACHE, CACHE(L1I, READ, MISS), 0x08 },
		{ PERF_TYPE_HW_CACHE, CACHE(DTLB, READ, MISS), UTLB_MISS },
		{ PERF_TYPE_HW_CACHE, CACHE(ITLB, READ, MISS), 0x07 },
	};
	__u64 pmu = 0;

	NEEDS_MODEL();
	/* Beside mainline's driver, only a generic event that names our PMU is ours. */
	if (mainline_is_active())
		pmu = (__u64)event_attr("sh4", "event=0").type << PERF_PMU_TYPE_SHIFT;
	else
		EXPECT_EQ(0x11, selector_of(typed_attr(PERF_TYPE_RAW, 0x11)));

	for (int i = 0; i < ARRAY_SIZE(generic); i++)
		EXPECT_EQ(generic[i].event,
			  selector_of(typed_attr(generic[i].type, pmu | generic[i].config)));
	EXPECT_EQ(-ENOENT,
		  try_open(typed_attr(PERF_TYPE_HARDWARE, pmu | PERF_COUNT_HW_BRANCH_MISSES)));
}

TEST(unassigned_numbers_are_refused)
{
	struct perf_event_attr attr = event_attr("sh4", "event=0");

	for (; attr.config < SH4_SELECTORS; attr.config++) {
		EXPECT_EQ(names[attr.config] ? 0 : -EINVAL, try_open(attr));
		EXPECT_EQ(!names[attr.config], log_has("is unassigned"));
	}
	attr.config = SH4_SELECTORS | ELAPSED_TIME;
	EXPECT_EQ(-EINVAL, try_open(attr));
	EXPECT_TRUE(log_has("config bits"));
}

TEST(ratio_is_refused_for_a_count)
{
	EXPECT_EQ(-EINVAL, try_open(event_attr("sh4", "event=0x13,ratio=1")));
	EXPECT_TRUE(log_has("drop it from instruction_issued"));
}

TEST(sampling_is_refused)
{
	EXPECT_EQ(-EOPNOTSUPP, try_open(sampling_attr("sh4", "branch_taken", 1000)));
	EXPECT_TRUE(log_has("no overflow interrupt"));
}

TEST(exclude_bits_are_refused)
{
	for (int bit = 0; bit < 4; bit++) {
		struct perf_event_attr attr = event_attr("sh4", "branch_taken");

		attr.exclude_user = bit == 0;
		attr.exclude_kernel = bit == 1;
		attr.exclude_host = bit == 2;
		attr.exclude_idle = bit == 3;
		EXPECT_EQ(-EOPNOTSUPP, try_open(attr));
		/* A repeat is not logged. */
		EXPECT_EQ(!bit, log_has("no privilege filter"));
	}
}

TEST(a_group_of_three_is_refused)
{
	struct perf_event_attr attr = event_attr("sh4", "branch_taken");
	int leader = start_attr(attr, 0);

	ASSERT_LE(0, event_open_on(attr, 0, -1, leader));
	log_mark();
	EXPECT_EQ(-EINVAL, event_open_on(attr, 0, -1, leader));
	EXPECT_TRUE(log_has("more counters than there are"));
}

TEST_HARNESS_MAIN
