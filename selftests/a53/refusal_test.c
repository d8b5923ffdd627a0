// SPDX-License-Identifier: GPL-2.0
/* What cannot be honoured is refused, and the kernel log says why. */

#include <kselftest_harness.h>

#include "refusal.h"

#define NOBODY 65534

FIXTURE(refused) {
	struct perf_event_attr counter, pc;
};

FIXTURE_SETUP(refused)
{
	reset_board();
	rig_start(CORE, 1);
	self->counter = event_attr(PMU, "a53_inst_retired");
	self->pc = sampling_attr(PMU, "a53_pc", 100000);
	log_mark();
}

FIXTURE_TEARDOWN(refused)
{
	reset_board();
}

TEST_F(refused, per_task_events)
{
	expect_refusal(_metadata, event_open_on(self->counter, 0, -1, -1), EINVAL, "-a");
	EXPECT_EQ(-EINVAL, event_open_on(self->pc, 0, 0, -1));
}

TEST_F(refused, numbers_that_the_core_lacks)
{
	EXPECT_REFUSED(event_attr(PMU, "event=0x1b"), EINVAL, "no event 0x1b");
	EXPECT_REFUSED(event_attr(PMU, "event=0x408"), EINVAL, "no event 0x408");
	EXPECT_REFUSED(event_attr(PMU, "event=0x1e"), EINVAL, "CHAIN");
	EXPECT_REFUSED(event_attr(PMU, "event=0x10008"), EINVAL, "config bits");
}

TEST_F(refused, samples_of_what_the_hardware_does_not_show)
{
	static const struct {
		__u64 type;
		const char *cause;
	} types[] = {
		{ PERF_SAMPLE_STACK_USER, "stacks" },
		{ PERF_SAMPLE_CODE_PAGE_SIZE, "page sizes" },
		{ PERF_SAMPLE_REGS_INTR, "registers" },
		{ PERF_SAMPLE_ADDR, "data addresses" },
		{ PERF_SAMPLE_REGS_USER, "registers" },
	};

	for (int i = 0; i < ARRAY_SIZE(types); i++) {
		struct perf_event_attr attr = i % 2 ? self->pc : self->counter;

		attr.sample_period = 100000;
		attr.sample_type |= types[i].type;
		attr.sample_regs_intr = types[i].type == PERF_SAMPLE_REGS_INTR;
		attr.sample_regs_user = types[i].type == PERF_SAMPLE_REGS_USER;
		EXPECT_REFUSED(attr, EOPNOTSUPP, types[i].cause);
	}
	self->pc.precise_ip = 1;
	EXPECT_REFUSED(self->pc, EOPNOTSUPP, "precise");
	EXPECT_REFUSED(sampling_attr(PMU, "a53_lost_time", 1000), EOPNOTSUPP, "only be counted");
}

TEST_F(refused, filters_that_the_hardware_lacks)
{
	struct perf_event_attr busy = event_attr(PMU, "a53_busy_time");

	self->counter.exclude_idle = 1;
	EXPECT_REFUSED(self->counter, EOPNOTSUPP, "exclude_idle");
	busy.exclude_hv = 1;
	EXPECT_REFUSED(busy, EOPNOTSUPP, "exclude bits");
}

TEST_F(refused, a_group_with_another_pmu)
{
	struct perf_event_attr cycles = { .size = sizeof(cycles), .type = PERF_TYPE_HARDWARE };
	int leader = event_open(cycles, -1);

	ASSERT_GE(leader, 0);
	expect_refusal(_metadata, event_open(self->counter, leader), EINVAL, "two PMUs");
}

TEST_F(refused, a_user_without_privilege_at_any_paranoia)
{
	const char *paranoia = "/proc/sys/kernel/perf_event_paranoid";
	int result;

	ASSERT_EQ(0, write_file(paranoia, "-1"));
	ASSERT_EQ(0, seteuid(NOBODY));
	result = event_open(self->pc, -1);
	EXPECT_EQ(NULL, pmu_file(PMU, "status"));
	EXPECT_EQ(EACCES, write_file(PMU_FOLDER "/" PMU "/cpumask", "1"));
	ASSERT_EQ(0, seteuid(0));
	ASSERT_EQ(0, write_file(paranoia, "2"));
	expect_refusal(_metadata, result, EACCES, "CAP_PERFMON");
}

TEST_F(refused, everything_while_debug_is_disabled)
{
	board_switch(CORE, A53_EDAD_GUARDS_OSLAR, true);
	set_debug(0);
	EXPECT_REFUSED(self->counter, EOPNOTSUPP, "enable debug (DBGEN)");
	EXPECT_EQ(-EOPNOTSUPP, event_open(self->pc, -1));
	EXPECT_STREQ("os-locked", pmu_file(PMU, "status"));

	rig_call(CORE, RIG_WRITE_OSLAR, 0);
	EXPECT_REFUSED(self->counter, EOPNOTSUPP, "access to the PMU is disabled");
	EXPECT_REFUSED(self->pc, EOPNOTSUPP, "NIDEN");
}

TEST_HARNESS_MAIN
