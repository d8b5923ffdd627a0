// SPDX-License-Identifier: GPL-2.0
/* Counting, to the event. */

#include <glob.h>

#include <kselftest_harness.h>

#include "rig.h"

FIXTURE(count) {};

FIXTURE_SETUP(count)
{
	reset_board();
	board_switch(CORE, A53_UNKNOWN_IS_JUNK, true);
	rig_start(CORE, 1);
	log_mark();
}

FIXTURE_TEARDOWN(count)
{
	reset_board();
}

TEST_F(count, a_known_loop_is_exact_on_all_seven_counters)
{
	const __u64 turns = 1000003;
	const struct {
		const char *name;
		__u64 wanted;
	} events[] = {
		{ "a53_inst_retired", RIG_LOOP_INSTRUCTIONS(turns) },
		{ "a53_ld_retired", RIG_LOOP_LOADS(turns) },
		{ "a53_st_retired", RIG_LOOP_STORES(turns) },
		{ "a53_pc_write_retired", RIG_LOOP_TAKEN_BRANCHES(turns) },
		{ "a53_br_immed_retired", RIG_LOOP_DIRECT_BRANCHES(turns) },
		{ "a53_br_cond", RIG_LOOP_CONDITIONAL_BRANCHES(turns) },
		{ "a53_cpu_cycles", RIG_LOOP_INSTRUCTIONS(turns) },
	};
	int fds[ARRAY_SIZE(events)];

	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		fds[i] = event_open(event_attr(PMU, events[i].name), i ? fds[0] : -1);
		ASSERT_GE(fds[i], 0);
	}
	event_enable(fds[0]);
	rig_call(CORE, RIG_LOOP, turns);
	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		EXPECT_EQ(events[i].wanted, event_count(fds[i]))
			TH_LOG("%s", events[i].name);
	}
	EXPECT_FALSE(log_has("a53"));
}

TEST_F(count, only_while_enabled)
{
	int fd = event_open(event_attr(PMU, "a53_br_return_retired"), -1);

	rig_call(CORE, RIG_LOOP, 1);
	event_enable(fd);
	rig_call(CORE, RIG_LOOP, 20);
	event_disable(fd);
	rig_call(CORE, RIG_LOOP, 300);
	event_enable(fd);
	rig_call(CORE, RIG_LOOP, 4000);
	EXPECT_EQ(RIG_LOOP_RETURNS(20) + RIG_LOOP_RETURNS(4000), event_count(fd));
}

/* From the Cortex-A53 TRM: each string starts at that number and counts up. */
static const struct {
	unsigned int first;
	const char *names;
} manual[] = {
	{ 0x00, "sw_incr l1i_cache_refill l1i_tlb_refill l1d_cache_refill l1d_cache" },
	{ 0x05, "l1d_tlb_refill ld_retired st_retired inst_retired exc_taken exc_return" },
	{ 0x0b, "cid_write_retired pc_write_retired br_immed_retired br_return_retired" },
	{ 0x0f, "unaligned_ldst_retired br_mis_pred cpu_cycles br_pred mem_access l1i_cache" },
	{ 0x15, "l1d_cache_wb l2d_cache l2d_cache_refill l2d_cache_wb bus_access memory_error" },
	{ 0x1d, "bus_cycles" },
	{ 0x20, "l2d_cache_allocate" },
	{ 0x60, "bus_access_rd bus_access_wr" },
	{ 0x7a, "br_indirect_spec" },
	{ 0x86, "exc_irq exc_fiq" },
	{ 0xc0, "ext_mem_req ext_mem_req_nc prefetch_linefill prefetch_linefill_drop" },
	{ 0xc4, "read_alloc_enter read_alloc pre_decode_err stall_sb_full ext_snoop br_cond" },
	{ 0xca, "br_indirect_mispred br_indirect_mispred_addr br_cond_mispred" },
	{ 0xd0, "l1i_cache_err l1d_cache_err tlb_err" },
	{ 0xe0, "other_iq_dep_stall ic_dep_stall iutlb_dep_stall decode_dep_stall" },
	{ 0xe4, "other_interlock_stall agu_dep_stall simd_dep_stall ld_dep_stall st_dep_stall" },
};

/* Every event happens a different number of times. */
static void expect_own_selector(struct __test_metadata *_metadata, const char *event,
				unsigned int number)
{
	int fd = start_counting(event);

	for (unsigned int other = 0; other < A53_EVENT_TOTALS; other++)
		board_inject(CORE, other, 1000 + other);
	EXPECT_EQ(1000 + number, event_count(fd))
		TH_LOG("%s", event);
	close(fd);
}

static void expect_the_manuals_events(struct __test_metadata *_metadata, __u64 announced)
{
	int holder = start_counting("a53_cpu_cycles"), listed = 0;
	char event[64], path[80];
	glob_t found;

	event_disable(holder);
	for (int i = 0; i < ARRAY_SIZE(manual); i++) {
		char *names = strdupa(manual[i].names), *name;
		unsigned int number = manual[i].first;

		for (; (name = strsep(&names, " ")); number++) {
			bool exists = number >= 64 || announced >> number & 1;

			snprintf(event, sizeof(event), "a53_%s", name);
			snprintf(path, sizeof(path), "events/%s", event);
			ASSERT_EQ(exists, !!pmu_file(PMU, path))
				TH_LOG("%s", event);
			if (exists)
				expect_own_selector(_metadata, event, number);

			snprintf(event, sizeof(event), "event=%u", number);
			if (exists)
				expect_own_selector(_metadata, event, number);
			else
				EXPECT_EQ(-EOPNOTSUPP, event_open(event_attr(PMU, event), -1));
			listed += exists;
		}
	}
	EXPECT_TRUE(log_has("PMCEID"));

	/* Three more are ours, each with a file for its unit. */
	ASSERT_EQ(0, glob(PMU_FOLDER "/" PMU "/events/*", 0, NULL, &found));
	EXPECT_EQ(listed + 6, found.gl_pathc);
	close(holder);
}

TEST_F(count, every_announced_event_reaches_its_own_selector)
{
	board_switch(CORE, A53_RK3399_PMCEID, true);
	expect_the_manuals_events(_metadata, 0x67ffbfff);
	board_switch(CORE, A53_RK3399_PMCEID, false);
	expect_the_manuals_events(_metadata, 0x163ffffffULL);
}

TEST_F(count, totals_are_exact_across_wraps)
{
	EXPECT_EQ(WRAPPING_TOTAL, count_through_wraps(REFILL_NAME, REFILL));
	EXPECT_EQ(WRAPPING_TOTAL, count_through_wraps("a53_cpu_cycles", 0x11));
	EXPECT_FALSE(log_has("a53"));
}

TEST_F(count, more_events_than_counters_take_turns)
{
	int fds[14];
	double running = 0;

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = start_counting(REFILL_NAME);
	for (int i = 0; i < 5000; i++) {
		board_inject(CORE, REFILL, 100);
		usleep(100);
	}

	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		struct reading reading = event_read(fds[i]);
		double share = (double)reading.running_ns / reading.enabled_ns;

		EXPECT_NEAR(500000, 25000, reading.count / share);
		running += share;
	}
	EXPECT_NEAR(6, 0.1, running);
}

TEST_F(count, a_group_must_fit_the_counters)
{
	int leader = event_open(event_attr(PMU, "a53_cpu_cycles"), -1);
	struct perf_event_attr clock = {
		.size = sizeof(clock),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
	};

	/* The second cycles event takes an ordinary counter. */
	EXPECT_GE(event_open(event_attr(PMU, "a53_cpu_cycles"), leader), 0);
	for (int i = 0; i < 5; i++)
		EXPECT_GE(event_open(event_attr(PMU, REFILL_NAME), leader), 0);
	EXPECT_GE(event_open(event_attr(PMU, "a53_lost_time"), leader), 0);
	EXPECT_GE(event_open(clock, leader), 0);
	EXPECT_FALSE(log_has("refused"));

	EXPECT_EQ(-EINVAL, event_open(event_attr(PMU, REFILL_NAME), leader));
	EXPECT_TRUE(log_has("more counters"));
}

TEST_F(count, counters_that_el2_keeps_are_not_used)
{
	int leader, second;

	rig_start(CORE, 2);
	rig_call(CORE, RIG_WRITE_MDCR_EL2, 2);
	/* The driver can tell only while cycles pass. */
	board_switch(CORE, A53_WFI_CYCLES_RUN, true);
	rig_call(CORE, RIG_LOOP, 1);

	leader = event_open(event_attr(PMU, REFILL_NAME), -1);
	second = event_open(event_attr(PMU, REFILL_NAME), leader);
	EXPECT_EQ(-EINVAL, event_open(event_attr(PMU, REFILL_NAME), leader));
	event_enable(leader);
	board_inject(CORE, REFILL, 5);
	EXPECT_EQ(5, event_count(second));
	close(second);
	close(leader);

	rig_call(CORE, RIG_WRITE_MDCR_EL2, 0);
	EXPECT_EQ(-EBUSY, event_open(event_attr(PMU, REFILL_NAME), -1));
	EXPECT_TRUE(log_has("HPMN"));
}

TEST_F(count, idle_is_free_and_leaves_the_frames_as_found)
{
	__u64 accesses;

	close(start_counting("a53_inst_retired"));
	close(start_counting("a53_busy_time"));
	accesses = board_tally(CORE, A53_TALLY_ACCESSES);
	sleep_ms(100);
	EXPECT_EQ(accesses, board_tally(CORE, A53_TALLY_ACCESSES));

	EXPECT_EQ(3, board_read32(PMU_FRAME(CORE) + LSR));
	EXPECT_EQ(3, board_read32(DEBUG_FRAME(CORE) + LSR));
	EXPECT_EQ(0, board_read32(DEBUG_FRAME(CORE) + EDPRCR));
	EXPECT_EQ(0, board_read32(PMU_FRAME(CORE) + PMCR));
}

TEST_HARNESS_MAIN
