// SPDX-License-Identifier: GPL-2.0
/* Linux on four cores with no armv8_pmuv3, and with CPU 1 isolated. */

#include <kselftest_harness.h>

#include "halts.h"
#include "linux.h"

FIXTURE(core) {
	char pmu[16];
};

FIXTURE_VARIANT(core) {
	int number;
	const char *owner;
};

FIXTURE_VARIANT_ADD(core, 0) { 0, "2" };
FIXTURE_VARIANT_ADD(core, 1) { 1, "0" };
FIXTURE_VARIANT_ADD(core, 2) { 2, "0" };
FIXTURE_VARIANT_ADD(core, 3) { 3, "0" };

FIXTURE_SETUP(core)
{
	snprintf(self->pmu, sizeof(self->pmu), "a53_pmu_%d", variant->number);
	ASSERT_EQ(NULL, pmu_file("armv8_cortex_a53", "type"));
}

FIXTURE_TEARDOWN(core)
{
}

TEST_F(core, is_read_by_another_that_is_not_isolated)
{
	EXPECT_STREQ(variant->owner, pmu_file(self->pmu, "cpumask"));
}

TEST_F(core, counts_exactly_through_its_own_frame)
{
	int fd = event_open(user_loads_attr(self->pmu), -1);

	event_enable(fd);
	EXPECT_EQ(1, board_read32(PMU_FRAME(variant->number) + PMCR) & 1);
	EXPECT_EQ(100000, count_user_loads(fd, variant->number, 100000));
	EXPECT_EQ(0, count_user_loads(fd, variant->number ^ 1, 100000));
}

TEST_F(core, names_the_right_task_or_none)
{
	bool task_ids = !strcmp(pmu_file(self->pmu, "caps/task_ids"), "1");
	bool interrupt = !strcmp(pmu_file(self->pmu, "caps/overflow_interrupt"), "1");
	const char *event = interrupt ? "a53_cpu_cycles" : "a53_pc";
	pid_t child = start_spinner(variant->number);
	int fd, right = 0, total = 0;
	const struct sample *sample;
	struct ring ring;

	run_on_cpu(atoi(variant->owner));
	log_mark();
	fd = event_open(sampling_attr(self->pmu, event, 100000), -1);
	ring = ring_map(fd);
	event_enable(fd);
	sleep_ms(20);
	event_disable(fd);
	stop_child(child);

	for (; (sample = ring_next(&ring)); total++)
		right += sample->pid == (task_ids ? child : -1);
	EXPECT_GT(total, 100);
	EXPECT_GE(right, task_ids ? total - 5 : total);
	EXPECT_EQ(!task_ids, log_has("lacks CONFIG_PID_IN_CONTEXTIDR"));
}

TEST(another_cores_cti_is_refused)
{
	set_cpu_online(CORE, false);
	log_mark();
	EXPECT_EQ(-EOPNOTSUPP, event_open(stack_attr(PMU), -1));
	EXPECT_TRUE(log_has("not this core's cross-trigger interface"));
	set_cpu_online(CORE, true);
}

TEST_HARNESS_MAIN
