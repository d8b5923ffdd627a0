// SPDX-License-Identifier: GPL-2.0
/* Sharing the registers with the kernel's own driver. */

#include <kselftest_harness.h>

#include "model.h"

#define UBC_B_MATCH	0x1a
#define WARNING		"counts were lost"

#define NEEDS_MAINLINE() do {							\
	NEEDS_MODEL();								\
	SKIP_UNLESS(mainline_is_active(), "needs the kernel's own driver");	\
	log_mark();								\
} while (0)

static int start_mainline(unsigned int event, int pid)
{
	return start_attr(typed_attr(PERF_TYPE_RAW, event), pid);
}

static bool is_whole(int fd, __u64 count)
{
	struct reading reading = event_read(fd);

	return reading.count == count && reading.running_ns == reading.enabled_ns;
}

/* The warning waits for a tick. */
static bool warned(void)
{
	sleep_ms(20);
	return log_has(WARNING);
}

/* Before Linux 6.2 any event on the counters has that effect, and later its own do. */
TEST(a_pause_by_mainline_loses_nothing)
{
	__u32 pauses;
	int ours;

	NEEDS_MAINLINE();
	model_write(SH4_CONTROL_SWITCHES, ALL_SWITCHES);
	ours = start_event("ubc_a_match", 0);
	start_mainline(UBC_B_MATCH, 0);
	pauses = model_read(SH4_CONTROL_PAUSES);
	for (int slice = 0; slice < 10; slice++) {
		model_inject(UBC_A_MATCH, 100);
		sleep_ms(1);
	}
	EXPECT_LT(pauses, model_read(SH4_CONTROL_PAUSES));
	EXPECT_TRUE(is_whole(ours, 1000));
	EXPECT_FALSE(warned());
}

TEST(our_events_wait_for_mainlines_counters)
{
	int first, second, ours;

	NEEDS_MAINLINE();
	first = start_mainline(UBC_B_MATCH, -1);
	second = start_mainline(UBC_B_MATCH, -1);
	ours = start_event("ubc_a_match", 0);
	model_inject(UBC_A_MATCH, 7);
	model_inject(UBC_B_MATCH, 100);
	/* perf's clock moves only at a tick. */
	while (!event_read(ours).enabled_ns)
		;
	EXPECT_EQ(0, event_read(ours).running_ns);
	EXPECT_EQ(0, event_count(ours));
	EXPECT_EQ(100, event_count(first));
	EXPECT_EQ(100, event_count(second));
}

FIXTURE(theft) {
};

FIXTURE_VARIANT(theft) {
	unsigned int event;
	int pid;
	bool brief;
};

FIXTURE_VARIANT_ADD(theft, other_event) { UBC_B_MATCH, 0 };
FIXTURE_VARIANT_ADD(theft, same_event) { UBC_A_MATCH, 0 };
FIXTURE_VARIANT_ADD(theft, same_event_system_wide) { UBC_A_MATCH, -1 };
FIXTURE_VARIANT_ADD(theft, same_event_between_reads) { UBC_A_MATCH, 0, true };

FIXTURE_SETUP(theft)
{
}

FIXTURE_TEARDOWN(theft)
{
}

TEST_F(theft, is_reported_and_counting_resumes)
{
	struct reading reading;
	int ours, thief;

	NEEDS_MAINLINE();
	ours = start_event("ubc_a_match", -1);
	model_inject(UBC_A_MATCH, 1000);
	ASSERT_TRUE(is_whole(ours, 1000));

	model_inject(UBC_A_MATCH, 10);
	start_mainline(UBC_B_MATCH, variant->pid);
	thief = start_mainline(variant->event, variant->pid);
	model_inject(variant->event, 5000);
	if (variant->brief)
		event_disable(thief);
	else
		EXPECT_EQ(5000, event_count(thief));

	reading = event_read(ours);
	/* Linux 6.1 may have rescheduled our event just in time. */
	EXPECT_TRUE(reading.count == 1000 || reading.count == 1010);
	EXPECT_LT(reading.running_ns, reading.enabled_ns);
	EXPECT_TRUE(warned());

	close(thief);
	event_read(ours);
	model_inject(UBC_A_MATCH, 1);
	EXPECT_EQ(reading.count + 1, event_count(ours));
}

/* Shows that the model can expose the faults that width_test looks for in ours. */
TEST(mainline_itself_loses_counts_at_a_switch)
{
	int fd;

	NEEDS_MAINLINE();
	fd = start_mainline(UBC_A_MATCH, 0);
	model_inject(UBC_A_MATCH, 1000);
	sleep_ms(1);
	model_inject(UBC_A_MATCH, 1);
	EXPECT_EQ(1, event_count(fd));
}

TEST_HARNESS_MAIN
