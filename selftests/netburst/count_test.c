// SPDX-License-Identifier: GPL-2.0
/* Counts and samples, through the kernel's p4 driver. */

#include <sys/wait.h>

#include <kselftest_harness.h>

#include "../lib/periodic.h"
#include "harness.h"

#define TURNS 20000

static __u64 count_loop(int fd, unsigned long turns)
{
	__u64 before = event_count(fd);

	known_loop(turns);
	return event_count(fd) - before;
}

/* The difference of two runs leaves out the cost of reading. */
static __s64 count_turns(int fd)
{
	count_loop(fd, 1);
	return count_loop(fd, 2 * TURNS) - count_loop(fd, TURNS);
}

/* On silicon, interrupts add to a count. */
static bool is_right(__s64 count, __s64 wanted)
{
	return llabs(count - wanted) <= (no_model() ? wanted / 100 : 0);
}

#define EXPECT_PER_TURN(wanted, fd) do {				\
	__s64 counted = count_turns(fd);				\
									\
	EXPECT_TRUE(is_right(counted, (wanted) * TURNS))		\
		TH_LOG("%lld in %d turns", counted, TURNS);		\
} while (0)

TEST_UNLESS(no_pmu, a_known_loop_counts_exactly)
{
	static const struct {
		const char *name, *terms;
		int per_turn;
	} events[] = {
		{ "branch_retired",			"umask=0x0", LOOP_TAKEN },
		{ "branch_retired",			"umask=0x3", LOOP_UNTAKEN },
		{ "branch_retired",			"umask=0xf", LOOP_TAKEN + LOOP_UNTAKEN },
		{ "retired_branch_type.conditional",	"umask=0x0", LOOP_CONDITIONAL },
		{ "retired_branch_type.call",		"umask=0x0", LOOP_CALLS },
		{ "retired_branch_type.return",		"umask=0x0", LOOP_RETURNS },
		{ "retired_branch_type.indirect",	"umask=0x0", LOOP_INDIRECT },
		/* The kinds overlap, and none has the direct jump. */
		{ "retired_branch_type", "umask=0x0", LOOP_TAKEN + LOOP_UNTAKEN - 1 },
		{ "instr_retired",			"umask=0x0", LOOP_INSTRUCTIONS },
	};

	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		struct perf_event_attr attr = user_attr(events[i].name);
		int fd;

		attr_add_terms(&attr, PMU, events[i].terms);
		fd = start_on_self(attr, -1);
		EXPECT_PER_TURN(events[i].per_turn, fd);
		close(fd);
	}
}

TEST_UNLESS(no_pmu, a_group_counts_together_on_any_cpu)
{
	int taken = start_on_self(user_attr("branch_retired"), -1);
	int calls = start_on_self(user_attr("retired_branch_type.call"), taken);
	int instructions = start_on_self(user_attr("instr_retired"), taken);

	for (int cpu = 0; cpu < 2 && cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		run_on_cpu(cpu);
		EXPECT_PER_TURN(LOOP_TAKEN, taken);
		EXPECT_PER_TURN(LOOP_CALLS, calls);
		EXPECT_PER_TURN(LOOP_INSTRUCTIONS, instructions);
	}
}

TEST_UNLESS(no_model, a_cpu_counts_its_own_work_and_not_its_sleep)
{
	int cycles = event_open_on(user_attr("global_power_events"), -1, 0, -1);
	int other = event_open_on(event_attr(PMU, "global_power_events"), -1, 1, -1);

	run_on_cpu(0);
	event_enable(cycles);
	event_enable(other);
	EXPECT_PER_TURN(LOOP_INSTRUCTIONS, cycles);
	sleep_ms(100);
	EXPECT_GT(event_count(other), 0);
	EXPECT_LT(event_count(other), 3 * TURNS * LOOP_INSTRUCTIONS);
}

TEST_UNLESS(no_pmu, the_kernel_can_be_counted_alone)
{
	struct perf_event_attr attr = event_attr(PMU, "branch_retired");
	__u64 count;

	attr.exclude_user = 1;
	count = count_loop(start_on_self(attr, -1), 10 * TURNS);
	EXPECT_GT(count, 0);
	EXPECT_LT(count, TURNS * LOOP_TAKEN);
}

TEST_UNLESS(no_model, a_child_inherits_the_event)
{
	struct perf_event_attr attr = user_attr("branch_retired.mmtm");
	int fd;

	attr.inherit = 1;
	fd = start_on_self(attr, -1);
	if (!fork()) {
		run_on_cpu(1);
		model_inject("branch_retired", 0x08, 1234);
		_exit(0);
	}
	wait(NULL);
	EXPECT_EQ(1234, event_count(fd));
}

/* Execution adds to some events, but nowhere near this much. */
#define MANY 0x100000ULL

TEST_UNLESS(no_model, each_name_counts_its_own_bits_and_no_others)
{
	run_on_cpu(0);
	for (const struct name *name = all_names(); name->text; name++) {
		int leader = open_leader_for(name->text, -1, 0);
		int fd = event_open(user_attr(name->text), leader);

		event_enable(leader < 0 ? fd : leader);
		for (int bit = 0; bit < 16; bit++)
			model_inject(name->event->name, 1 << bit, MANY << bit);
		EXPECT_EQ(strcmp(name->event->name, "uop_type") ? name->mask : 0,
			  event_count(fd) / MANY)
			TH_LOG("%s", name->text);
		close(fd);
		close(leader);
	}
}

TEST_UNLESS(no_model, a_count_outgrows_the_40_bits_of_a_counter)
{
	int fd;

	run_on_cpu(0);
	fd = start_on_self(user_attr("tc_ms_xfer"), -1);
	for (int i = 0; i < 20; i++)
		model_inject("tc_ms_xfer", 0x01, 1ULL << 37);
	EXPECT_EQ(20ULL << 37, event_count(fd));
}

/* On its own, the p4 driver loads each counter with the period before. */
TEST_UNLESS(no_model, a_count_survives_reloads_with_other_periods)
{
	int fd;

	run_on_cpu(0);
	close(start_on_self(sampling_attr(PMU, "memory_cancel", 5000), -1));
	fd = start_on_self(user_attr("memory_cancel"), -1);
	for (int i = 1; i <= 10; i++) {
		model_inject("memory_cancel", 0x08, i);
		sleep_ms(1);
	}
	EXPECT_EQ(55, event_count(fd));
}

TEST_UNLESS(no_model, front_end_event_counts_what_uop_type_tags)
{
	run_on_cpu(0);
	for (int switches = NETBURST_TAGGING_NEEDS_COUNTER; switches >= 0; switches--) {
		int tagger = start_on_self(user_attr("uop_type.tagstores"), -1);
		int tagged = start_on_self(user_attr("front_end_event"), tagger);

		model_set_switches(switches);
		model_inject("uop_type", 0x02, 100);
		model_inject("uop_type", 0x04, 23);
		EXPECT_EQ(0, event_count(tagger));
		EXPECT_EQ(23, event_count(tagged));
		close(tagged);
		close(tagger);
	}
}

TEST_UNLESS(no_model, instr_retired_includes_tagged_instructions)
{
	int fd;

	run_on_cpu(0);
	fd = start_on_self(user_attr("instr_retired"), -1);
	model_inject("instr_retired", 0x02, 5 * MANY);
	EXPECT_EQ(5, event_count(fd) / MANY);
}

/* On its own, the p4 driver puts both on one counter, and they report the same event. */
TEST_UNLESS(no_model, colliding_events_take_turns)
{
	__u64 assists, clears;
	int first, second;

	run_on_cpu(0);
	first = start_on_self(user_attr("x87_assist"), -1);
	second = start_on_self(user_attr("machine_clear"), -1);
	for (int i = 0; i < 100; i++) {
		known_loop(TURNS);
		model_inject("x87_assist", 0x01, 1);
		model_inject("machine_clear", 0x01, 1000);
	}
	assists = event_count(first);
	clears = event_count(second);
	EXPECT_EQ(0, clears % 1000);
	EXPECT_GT(assists, 30);
	EXPECT_GT(clears / 1000, 30);
	EXPECT_LT(assists + clears / 1000, 103);
}

static void inject_both(void)
{
	model_inject("x87_assist", 0x01, 1);
	model_inject("machine_clear", 0x01, 1);
}

/* With perf's own turns of 4 ms, one event would see all of this load and the other none. */
TEST_UNLESS(no_model, turns_do_not_lock_onto_a_periodic_load)
{
	int fds[] = { event_open(user_attr("x87_assist"), -1),
		      event_open(user_attr("machine_clear"), -1) };
	unsigned int truth;

	run_on_cpu(0);
	event_enable(fds[0]);
	event_enable(fds[1]);
	truth = run_periodic_load(8 * NS_PER_MS, 3000, inject_both);
	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		double error = scaled_error_percent(fds[i], truth);

		TH_LOG("event %d is off by %.1f%%", i, error);
		EXPECT_TRUE(error > -10 && error < 10);
	}
}

/* They need different ESCRs, but both have the same counter as their first choice. */
TEST_UNLESS(no_model, a_session_may_start_while_another_is_off_the_cpu)
{
	int of_task, of_cpu;

	run_on_cpu(0);
	of_task = start_on_self(user_attr("x87_assist"), -1);
	run_on_cpu(1);
	of_cpu = event_open_on(user_attr("mispred_branch_retired"), -1, 0, -1);
	event_enable(of_cpu);
	run_on_cpu(0);
	model_inject("x87_assist", 0x01, 7);
	model_inject("mispred_branch_retired", 0x01, 1000);
	EXPECT_EQ(7, event_count(of_task));
	EXPECT_EQ(1000, event_count(of_cpu));
}

TEST_UNLESS(no_model, the_interrupt_comes_with_the_event_after_the_overflow)
{
	struct ring ring;

	run_on_cpu(1);
	ring = ring_map(start_on_self(sampling_attr(PMU, "x87_assist", 100), -1));
	model_inject("x87_assist", 0x01, 100);
	EXPECT_EQ(NULL, ring_next(&ring));
	model_inject("x87_assist", 0x01, 1);
	EXPECT_NE(NULL, ring_next(&ring));
	EXPECT_EQ(NULL, ring_next(&ring));
}

TEST_UNLESS(no_pmu, each_period_of_a_loop_gives_a_sample)
{
	struct perf_event_attr attr = sampling_attr(PMU, "branch_retired", 1000 * LOOP_TAKEN);

	attr.exclude_kernel = 1;
	for (int cpu = 0; cpu < 2 && cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		const struct sample *sample;
		int fd, in_loop = 0;
		struct ring ring;

		run_on_cpu(cpu);
		fd = start_on_self(attr, -1);
		ring = ring_map(fd);
		known_loop(100 * 1000);
		event_disable(fd);
		while ((sample = ring_next(&ring)))
			in_loop += sample->cpu == cpu && sample->ip - (__u64)known_loop < 64;
		EXPECT_GE(in_loop, 98);
		EXPECT_LE(in_loop, 100);
		ring_unmap(&ring);
		close(fd);
	}
}

TEST_HARNESS_MAIN
