// SPDX-License-Identifier: GPL-2.0
/* What the driver refuses, with which error and which message. */

#include <kselftest_harness.h>

#include "harness.h"

#define EXPECT_REFUSAL(error, cause, attr, leader) do {			\
	log_mark();							\
	EXPECT_EQ(-(error), event_open(attr, leader));			\
	EXPECT_TRUE(log_has(cause));					\
} while (0)

TEST_UNLESS(no_pmu, an_unknown_event)
{
	/* The p4 driver has the first, and the second is past its last. */
	EXPECT_REFUSAL(EINVAL, "no event 0x8", event_attr(PMU, "event=0x08,umask=1"), -1);
	EXPECT_REFUSAL(EINVAL, "no event 0xff", event_attr(PMU, "event=0xff,default"), -1);
}

TEST_UNLESS(no_pmu, no_mask_and_no_default)
{
	EXPECT_REFUSAL(EINVAL, "branch_retired counts nothing without a unit mask",
		       event_attr(PMU, "event=0x29"), -1);
}

TEST_UNLESS(no_pmu, an_unknown_mask)
{
	EXPECT_REFUSAL(EINVAL, "branch_retired has no unit mask 0x10; use bits of 0xf",
		       attr_with("branch_retired", "umask=0x1c"), -1);
	/* The p4 driver would accept this one. */
	EXPECT_REFUSAL(EINVAL, "machine_clear has no unit mask 0x2",
		       attr_with("machine_clear", "umask=0x02"), -1);
}

TEST_UNLESS(no_pmu, a_bit_that_the_p4_driver_rejects)
{
	EXPECT_REFUSAL(EOPNOTSUPP, "rejects unit mask 0x1 of retired_branch_type; use bits of 0x1e",
		       attr_with("retired_branch_type", "umask=0x1f"), -1);
}

TEST_UNLESS(no_pmu, a_group_that_needs_one_escr_twice)
{
	int leader = event_open(event_attr(PMU, "instr_retired"), -1);

	ASSERT_GE(event_open(event_attr(PMU, "branch_retired.mmtp"), leader), 0);
	EXPECT_REFUSAL(EINVAL, "uops_retired needs the same ESCR",
		       event_attr(PMU, "uops_retired"), leader);
	EXPECT_REFUSAL(EINVAL, "branch_retired needs the same ESCR",
		       event_attr(PMU, "branch_retired.mmtm"), leader);
}

TEST_UNLESS(no_pmu, front_end_event_without_its_tagger)
{
	struct perf_event_attr attr = event_attr(PMU, "front_end_event");
	int leader = event_open(event_attr(PMU, "instr_retired"), -1);

	EXPECT_REFUSAL(EINVAL, "counts what uop_type tags; put that before it", attr, -1);
	EXPECT_EQ(-EINVAL, event_open(attr, leader));
	ASSERT_GE(event_open(event_attr(PMU, "uop_type"), leader), 0);
	EXPECT_GE(event_open(attr, leader), 0);
}

TEST_UNLESS(no_pmu, a_sum_of_cycles_and_flushes)
{
	EXPECT_REFUSAL(EINVAL, "would add cycles (clear) to flushes",
		       attr_with("machine_clear", "umask=0x5"), -1);
}

TEST_UNLESS(no_pmu, an_ordinary_user_gets_no_more_than_from_perf)
{
	/* Debian's default would refuse everything, before the driver sees it. */
	ASSERT_EQ(0, write_file("/proc/sys/kernel/perf_event_paranoid", "2"));
	ASSERT_EQ(0, setuid(65534));
	EXPECT_GE(event_open_on(user_attr("branch_retired"), 0, -1, -1), 0);
	EXPECT_EQ(-EACCES, event_open_on(event_attr(PMU, "branch_retired"), 0, -1, -1));
	EXPECT_EQ(-EACCES, event_open(user_attr("branch_retired"), -1));
}

/* From here on, the driver's limit on messages is reached. */

TEST_UNLESS(no_pmu, every_bit_without_a_name)
{
	int rejected = 0;

	for (const struct hardware_event *event = hardware_events; event->name; event++) {
		for (int bit = 0; bit < 16; bit++) {
			char mark = *bit_name(event, bit), terms[32];

			if (mark != '!' && mark != '-')
				continue;
			rejected += mark == '!';
			sprintf(terms, "umask=%d", 1 << bit);
			EXPECT_EQ(mark == '!' ? -EOPNOTSUPP : -EINVAL,
				  event_open(attr_with(event->name, terms), -1))
				TH_LOG("%s,%s", event->name, terms);
		}
	}
	EXPECT_EQ(5, rejected);
}

TEST_UNLESS(no_pmu, exactly_the_pairs_that_collide)
{
	for (const struct hardware_event *a = hardware_events; a->name; a++) {
		int leader = event_open(event_attr(PMU, a->name), -1);

		/* It cannot lead, and can follow only uop_type. */
		if (!strcmp(a->name, "front_end_event"))
			continue;
		ASSERT_GE(leader, 0);
		for (const struct hardware_event *b = hardware_events; b->name; b++) {
			int fd = event_open(event_attr(PMU, b->name), leader);
			/* Of its first group, the p4 driver uses only one counter. */
			bool collide = a->first_escr == b->first_escr ||
				       (!a->first_counter && !b->first_counter);
			bool untagged = !strcmp(b->name, "front_end_event") &&
					strcmp(a->name, "uop_type");

			EXPECT_EQ(collide || untagged ? -EINVAL : 0, fd < 0 ? fd : 0)
				TH_LOG("%s with %s", a->name, b->name);
			close(fd);
		}
		close(leader);
	}
}

TEST_HARNESS_MAIN
