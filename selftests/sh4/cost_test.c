// SPDX-License-Identifier: GPL-2.0
/* The instructions of a read(), beside those of the kernel's own driver. */

#include <kselftest_harness.h>

#include "model.h"

/* The least of many is one without an interrupt or a TLB miss. */
static __u32 instructions_per_read(int fd)
{
	__u32 least = -1;

	for (int i = 0; i < 100; i++) {
		__u32 before = model_total(INSTRUCTION_ISSUED), spent;

		event_read(fd);
		spent = model_total(INSTRUCTION_ISSUED) - before;
		if (spent < least)
			least = spent;
	}
	close(fd);
	return least;
}

TEST(a_read_costs_at_most_six_percent_more_than_mainlines)
{
	NEEDS_MODEL();
	ASSERT_TRUE(mainline_is_active());
	for (int pid = 0; pid >= -1; pid--) {
		struct perf_event_attr raw = typed_attr(PERF_TYPE_RAW, INSTRUCTION_ISSUED);
		__u32 theirs = instructions_per_read(start_attr(raw, pid));
		__u32 ours = instructions_per_read(start_event("instruction_issued", pid));

		printf("# Instructions for a %s read(): sh4 %u, mainline %u (%.3f x)\n",
		       pid ? "system-wide" : "per-task", ours, theirs, (double)ours / theirs);
		EXPECT_LT(100, ours);
		EXPECT_LE(100 * ours, 106 * theirs);
	}
}

TEST_HARNESS_MAIN
