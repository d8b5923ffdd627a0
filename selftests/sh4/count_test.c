// SPDX-License-Identifier: GPL-2.0
/* Counts of what really ran: known loops, tasks, groups and time. */

#include <sys/ioctl.h>
#include <sys/param.h>

#include <kselftest_harness.h>

#include "../lib/periodic.h"
#include "loops.h"
#include "model.h"

#define TURNS	1000

/* The least of several runs is one without an interrupt or a TLB miss. */
static __u64 undisturbed(int fd, void (*loop)(unsigned int), unsigned int turns)
{
	__u64 least = -1;

	for (int run = 0; run < 10; run++) {
		__u64 before = event_count(fd), after;

		loop(turns);
		after = event_count(fd);
		least = MIN(least, after - before);
	}
	return least;
}

TEST(known_loops_are_exact)
{
	static const char *const events[] = {
		"instruction_issued", "branch_issued", "branch_taken", "subroutine_issued",
		"fpu_instruction_issued", "all_operand_access", TRAPA,
	};
	static const struct {
		void (*run)(unsigned int turns);
		unsigned int per_turn[ARRAY_SIZE(events)];
	} loops[] = {
		{ loop_of_branches,	{ 10, 5, 3, 0, 0, 0, 0 } },
		{ loop_of_calls,	{ 13, 6, 6, 2, 0, 0, 0 } },
		{ loop_of_fpu,		{  6, 1, 1, 0, 3, 0, 0 } },
		{ loop_of_accesses,	{  9, 1, 1, 0, 0, 8, 0 } },
	};

	/* How silicon counts a dual-issued pair, or a return, is unknown. */
	NEEDS_MODEL();
	for (int e = 0; e < ARRAY_SIZE(events); e++) {
		for (int pid = -1; pid <= 0; pid++) {
			int fd = start_event(events[e], pid);

			for (int l = 0; l < ARRAY_SIZE(loops); l++) {
				__u64 longer = undisturbed(fd, loops[l].run, 2 * TURNS);
				__u64 shorter = undisturbed(fd, loops[l].run, TURNS);

				EXPECT_EQ(loops[l].per_turn[e] * TURNS, longer - shorter)
					TH_LOG("%s in loop %d", events[e], l);
			}
			close(fd);
		}
	}
}

/* Return: its TRAPAs, less that of the second read. */
static __u64 count_yields(int fd, unsigned int turns)
{
	__u64 before = event_count(fd);

	loop_of_yields(turns);
	return event_count(fd) - before - 1;
}

TEST(competing_tasks_each_get_their_own_total)
{
	pid_t child = fork();
	unsigned int turns = child ? 3 * TURNS : 2 * TURNS;
	int switches = start_attr(CONTEXT_SWITCHES, 0);
	bool exact = count_yields(start_event(TRAPA, 0), turns) == turns;
	int status;

	if (!child)
		_exit(!exact);
	EXPECT_TRUE(exact);
	EXPECT_LT(3, event_count(switches));
	ASSERT_EQ(child, wait(&status));
	EXPECT_EQ(0, status);
}

/* Return: the TRAPAs of starting two children that yield, and of waiting for them. */
static __u64 count_children(int fd, unsigned int turns)
{
	__u64 before = event_count(fd);

	for (int child = 0; child < 2; child++) {
		if (!fork()) {
			loop_of_yields(turns);
			_exit(0);
		}
	}
	while (wait(NULL) > 0)
		;
	return event_count(fd) - before;
}

static __s64 extra_for_children(int fd)
{
	__u64 longer = count_children(fd, 1 + TURNS);

	longer -= count_children(fd, 1);
	close(fd);
	return longer;
}

TEST(children_count_if_inherited_or_system_wide)
{
	struct perf_event_attr attr = event_attr("sh4", TRAPA);

	EXPECT_EQ(0, extra_for_children(start_attr(attr, 0)));
	EXPECT_EQ(2 * TURNS, extra_for_children(start_attr(attr, -1)));
	attr.inherit = 1;
	EXPECT_EQ(2 * TURNS, extra_for_children(start_attr(attr, 0)));
}

TEST(a_group_starts_and_stops_together)
{
	int leader = event_open_on(event_attr("sh4", TRAPA), 0, -1, -1);
	int member = event_open_on(event_attr("sh4", TRAPA), 0, -1, leader);

	loop_of_yields(10);
	for (int round = 1; round <= 2; round++) {
		event_enable(leader);
		loop_of_yields(TURNS);
		event_disable(leader);
		loop_of_yields(10);
		EXPECT_EQ(round * (TURNS + 1), event_count(leader));
		EXPECT_EQ(round * (TURNS + 1), event_count(member));
	}
}

TEST(four_events_take_turns_on_two_counters)
{
	/* perf's clock moves in whole ticks, so good scaling takes hundreds of them. */
	unsigned int turns = 120000000;
	int fds[4];

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = start_event("subroutine_issued", 0);
	loop_of_calls(turns);

	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		struct reading reading = event_read(fds[i]);
		double share = (double)reading.running_ns / reading.enabled_ns;
		double error = reading.count / share / (2 * turns) - 1;

		EXPECT_TRUE(share > 0.4 && share < 0.6 && error > -0.1 && error < 0.1)
			TH_LOG("ran for %.2f of the time, with an error of %.3f", share, error);
	}
}

static void inject_match(void)
{
	model_inject(UBC_A_MATCH, 1);
}

/* With turns of one length, some events would see all of this load and others none. */
TEST(turns_do_not_lock_onto_a_periodic_load)
{
	__u64 turn_ns = atoi(pmu_file("sh4", "perf_event_mux_interval_ms")) * NS_PER_MS;
	unsigned int truth;
	int fds[4];

	NEEDS_MODEL();
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = start_event("ubc_a_match", -1);
	truth = run_periodic_load(ARRAY_SIZE(fds) * turn_ns, 3000, inject_match);
	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		double error = scaled_error_percent(fds[i], truth);

		TH_LOG("event %d is off by %.1f%%", i, error);
		EXPECT_TRUE(error > -10 && error < 10);
	}
}

TEST(elapsed_time_stands_still_in_sleep)
{
	int cycles = start_event("elapsed_time", -1);
	__u64 busy, start = now_ns();

	while (now_ns() - start < 20 * NS_PER_MS)
		loop_of_branches(TURNS);
	busy = event_count(cycles);
	sleep_ms(200);
	EXPECT_GT(busy / 20, event_count(cycles) - busy);

	if (model_open())
		EXPECT_EQ(20, busy / (SH4_CLOCK_HZ / 1000));
}

TEST(ratio_mode_counts_24_for_each_bus_cycle)
{
	int cycles, ratio;

	NEEDS_MODEL();
	cycles = event_open_on(event_attr("sh4", "elapsed_time"), 0, -1, -1);
	ratio = event_open_on(event_attr("sh4", "event=0x23,ratio=1"), 0, -1, cycles);
	event_enable(cycles);
	loop_of_branches(1000 * TURNS);
	event_disable(cycles);
	EXPECT_EQ(2400, (int)(100.0 * event_count(ratio) / event_count(cycles) + 0.5));
}

TEST(interrupts_and_tlb_misses_are_counted)
{
	int pages = 256, interrupts = start_event("interrupt_counter", -1);
	int misses = start_event("utlb_miss", 0);
	char *memory = malloc(pages * 4096);
	__u64 before;

	for (int i = 0; i < 20; i++)
		sleep_ms(1);
	EXPECT_LE(20, event_count(interrupts));
	EXPECT_GE(100, event_count(interrupts));

	/* The UTLB has 64 entries. */
	memset(memory, 1, pages * 4096);
	before = event_count(misses);
	EXPECT_EQ(NULL, memchr(memory, 0, pages * 4096));
	before = event_count(misses) - before;
	EXPECT_LE(pages - 64, before);
	EXPECT_GE(pages + 64, before);
}

TEST_HARNESS_MAIN
