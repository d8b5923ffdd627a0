// SPDX-License-Identifier: GPL-2.0
/* The task and the variables in each sample, whatever the firmware has written. */

#include <sys/ioctl.h>

#include <kselftest_harness.h>

#include "reads.h"

#define FIRST_TASK	EXTPMU_A53_THREAD_FIRST_TASK
#define SWITCHING	EXTPMU_A53_THREAD_SWITCHING
#define UNKNOWN		EXTPMU_A53_THREAD_UNKNOWN

#define EXPECT_SEEN(sampler, wanted_thread, wanted_name) do {	\
	struct seen seen_ = see_now(sampler);			\
								\
	EXPECT_EQ(EXTPMU_A53_TID(CORE, wanted_thread), seen_.tid);	\
	EXPECT_STREQ(wanted_name, seen_.name);			\
} while (0)

/* Has the model change a word between the driver's two looks at it. */
static void flip_at_each_sample(__u64 address, __u64 mask)
{
	board_control_write(CORE, A53_CONTROL_FLIP_ADDRESS, address);
	board_control_write(CORE, A53_CONTROL_FLIP_MASK, mask);
}

FIXTURE(reads) {
	struct extpmu_a53_reads reads;
};

FIXTURE_SETUP(reads)
{
	reset_board();
	rig_start(CORE, 1);
	self->reads = make_up_rtos();
}

FIXTURE_TEARDOWN(reads)
{
	reset_board();
}

TEST_F(reads, each_block_and_name_is_a_thread)
{
	struct sampler sampler = sample_with(&self->reads);
	struct seen seen = see_now(&sampler);

	EXPECT_EQ(EXTPMU_A53_FIRMWARE_PID(CORE), seen.pid);
	EXPECT_EQ(BLOCK(0), seen.record.task);
	EXPECT_EQ(EXTPMU_A53_RECORD_HAS_PC, seen.record.flags);
	EXPECT_SEEN(&sampler, FIRST_TASK, "first");
	run_task(1, "first");
	EXPECT_SEEN(&sampler, FIRST_TASK + 1, "first");

	/* The block is used again, under names that begin alike. */
	run_task(0, "fir");
	EXPECT_SEEN(&sampler, FIRST_TASK + 2, "fir");
	run_task(0, "first of all");
	EXPECT_SEEN(&sampler, FIRST_TASK + 3, "first of all");
	run_task(0, "first");
	EXPECT_SEEN(&sampler, FIRST_TASK, "first");
	run_task(0, "");
	EXPECT_SEEN(&sampler, FIRST_TASK + 4, "");
}

TEST_F(reads, names_stay_true_when_there_are_too_many_to_remember)
{
	struct sampler sampler = sample_with(&self->reads);
	char name[NAME_SIZE];

	for (int i = 0; i < 1300; i++) {
		snprintf(name, sizeof(name), "task %d", i);
		run_task(i < 40 ? 0 : i, name);
		EXPECT_SEEN(&sampler, FIRST_TASK + i, name);
	}
	EXPECT_SEEN(&sampler, FIRST_TASK + 1299, name);
}

TEST_F(reads, sparse_records_name_each_task_even_if_its_first_sample_is_lost)
{
	struct sampler sampler;
	int records = 0;

	self->reads.record_every = 32;
	sampler = sample_with(&self->reads);
	event_enable(sampler.fd);
	for (int i = 0; i < 3 * 32; i++) {
		struct seen seen = next_seen(&sampler);

		ASSERT_EQ(FIRST_TASK, seen.thread);
		ASSERT_STREQ(i % 32 ? "" : "first", seen.name);
		records += !!seen.record.flags;
	}
	EXPECT_EQ(3, records);
	stop_sampler(&sampler);

	self->reads.record_every = 1000000;
	sampler = sample_with(&self->reads);
	EXPECT_SEEN(&sampler, FIRST_TASK, "first");
	EXPECT_SEEN(&sampler, FIRST_TASK, "");
	run_task(1, "second");
	ASSERT_EQ(0, ioctl(sampler.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	event_enable(sampler.fd);
	sleep_ms(1);
	event_disable(sampler.fd);
	ASSERT_EQ(0, ioctl(sampler.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0));
	EXPECT_SEEN(&sampler, FIRST_TASK + 1, "second");
}

TEST_F(reads, the_first_state_that_holds_takes_the_sample)
{
	struct sampler sampler = sample_with(&self->reads);
	__u64 pc = see_now(&sampler).ip;

	/* A neighbour in the same word is no part of a variable. */
	board_write32(STARTED - 4, -1);
	board_write64(NESTING, 1ULL << 40);
	EXPECT_SEEN(&sampler, IN_HANDLER, "");
	board_write32(STARTED, 0);
	EXPECT_SEEN(&sampler, BEFORE_START, "");
	make_up_rtos();
	board_write64(CURRENT, 0);
	EXPECT_SEEN(&sampler, EXTPMU_A53_THREAD_NULL, "");

	self->reads.state_count = 4;
	self->reads.states[3] = self->reads.states[1];
	self->reads.states[1] = (struct extpmu_a53_state) { .least = pc + 1, .most = -1 };
	self->reads.states[2] = (struct extpmu_a53_state) { .least = pc, .most = pc };
	sampler = sample_with(&self->reads);
	board_write64(NESTING, 1);
	EXPECT_SEEN(&sampler, EXTPMU_A53_THREAD_STATE(2), "");
	board_write32(STARTED, 0);
	EXPECT_SEEN(&sampler, BEFORE_START, "");
}

TEST_F(reads, a_switch_between_the_reads_names_no_task)
{
	const __u64 changes[][2] = {
		{ CURRENT, BLOCK(0) ^ BLOCK(1) }, { CURRENT, BLOCK(0) },
		{ CURRENT, BLOCK(0) ^ PMU_FRAME(CORE) }, { NESTING, 1 },
		{ STARTED - 4, 1ULL << 32 },
	};
	struct sampler sampler = sample_with(&self->reads);

	run_task(1, "second");
	for (int i = 0; i < ARRAY_SIZE(changes); i++) {
		make_up_rtos();
		flip_at_each_sample(changes[i][0], changes[i][1]);
		count_samples(&sampler.ring);
		event_enable(sampler.fd);
		/* There and back. */
		for (int j = 0; j < 4; j++) {
			struct seen seen = next_seen(&sampler);

			EXPECT_EQ(SWITCHING, seen.thread)
				TH_LOG("change %d", i);
			EXPECT_STREQ("", seen.name);
		}
		event_disable(sampler.fd);
	}

	/* A handler that switches tasks is still a handler. */
	make_up_rtos();
	board_write64(NESTING, 1);
	flip_at_each_sample(CURRENT, BLOCK(0) ^ BLOCK(1));
	EXPECT_SEEN(&sampler, IN_HANDLER, "");
}

static const __u64 wild[] = {
	8, FIRMWARE_BASE - 8, FIRMWARE_END, 0x40000000, PMU_FRAME(1) + 0xf00,
	DEBUG_FRAME(1) + 0xf00, BLOCK(0) + (1ULL << 32), 0xffff000000080000, -8,
};

TEST_F(reads, a_wild_or_misaligned_pointer_is_not_followed)
{
	__u64 accesses = board_tally(1, A53_TALLY_ACCESSES);
	struct sampler sampler = sample_with(&self->reads);

	for (int i = 0; i < ARRAY_SIZE(wild); i++) {
		board_write64(CURRENT, wild[i]);
		EXPECT_SEEN(&sampler, UNKNOWN, "");
	}
	for (int offset = 1; offset < 8; offset++) {
		board_write64(CURRENT, BLOCK(0) + offset);
		EXPECT_SEEN(&sampler, UNKNOWN, "");
	}
	/* The block begins inside, but its name would not. */
	board_write64(CURRENT, FIRMWARE_END - 48);
	EXPECT_SEEN(&sampler, UNKNOWN, "");
	EXPECT_EQ(accesses, board_tally(1, A53_TALLY_ACCESSES));

	board_write64(CURRENT, BLOCK(0));
	self->reads.name_offset = -8;
	sampler = sample_with(&self->reads);
	EXPECT_SEEN(&sampler, UNKNOWN, "");
}

TEST_F(reads, a_name_with_no_end_is_cut_and_its_bytes_are_kept)
{
	struct sampler sampler = sample_with(&self->reads);

	run_task(0, "\033]0;title\a\n\377 and more");
	EXPECT_SEEN(&sampler, FIRST_TASK, "\033]0;title\a\n\377 and");
	run_task(0, "\033]0;title\a\n\377 andante");
	EXPECT_SEEN(&sampler, FIRST_TASK, "\033]0;title\a\n\377 and");

	write_bytes(FIRMWARE_END - 4, "last", 4);
	board_write64(CURRENT, FIRMWARE_END - 4 - NAME_OFFSET);
	EXPECT_SEEN(&sampler, FIRST_TASK + 1, "last");
	EXPECT_SEEN(&sampler, FIRST_TASK + 1, "last");
}

TEST_F(reads, a_pointer_to_the_name_is_checked_too)
{
	const __u64 field = BLOCK(0) + 8, text = BLOCK(2) + 3, virtual = 0xffffff8000000000;
	char endless[EXTPMU_A53_MAX_NAME + 9] = {};
	struct sampler sampler;

	self->reads.flags = EXTPMU_A53_NAME_IS_POINTER;
	self->reads.name_offset = 8;
	self->reads.name_size = EXTPMU_A53_MAX_NAME;
	self->reads.pointer_bias = -virtual;
	sampler = sample_with(&self->reads);
	board_write64(CURRENT, BLOCK(0) + virtual);

	memset(endless, 'x', sizeof(endless) - 1);
	write_bytes(text, endless, sizeof(endless));
	board_write64(field, text + virtual);
	EXPECT_SEEN(&sampler, FIRST_TASK, endless + 8);

	for (int i = 0; i < ARRAY_SIZE(wild); i++) {
		board_write64(field, wild[i] + virtual);
		EXPECT_SEEN(&sampler, FIRST_TASK + 1 + i, "");
	}
	write_bytes(FIRMWARE_END - 1, "z", 1);
	board_write64(field, FIRMWARE_END - 1 + virtual);
	EXPECT_SEEN(&sampler, FIRST_TASK + 1 + ARRAY_SIZE(wild), "z");
	board_write64(field, text + virtual);
	EXPECT_SEEN(&sampler, FIRST_TASK, endless + 8);

	/* Half of this pointer would lie past the end. */
	self->reads.name_offset = 4;
	sampler = sample_with(&self->reads);
	board_write64(CURRENT, FIRMWARE_END - 8 + virtual);
	EXPECT_SEEN(&sampler, FIRST_TASK, "");
}

TEST_F(reads, contextidr_gives_a_block_or_a_plain_number)
{
	struct sampler sampler;
	struct seen seen;

	self->reads.flags = EXTPMU_A53_WITH_CONTEXTIDR;
	rig_start(CORE, 3);
	rig_call(CORE, RIG_WRITE_CONTEXTIDR, 5);
	sampler = sample_with(&self->reads);
	seen = see_now(&sampler);
	EXPECT_EQ(5, seen.record.contextidr);
	EXPECT_EQ(BLOCK(0), seen.record.task);
	EXPECT_EQ(EXTPMU_A53_RECORD_HAS_PC | EXTPMU_A53_RECORD_SECURE | EXTPMU_A53_RECORD_EL3,
		  seen.record.flags);

	self->reads.flags = 0;
	self->reads.task_source = EXTPMU_A53_TASK_CONTEXTIDR;
	sampler = sample_with(&self->reads);
	EXPECT_SEEN(&sampler, FIRST_TASK, "");
	rig_call(CORE, RIG_WRITE_CONTEXTIDR, BLOCK(0));
	flip_at_each_sample(CURRENT, -1);
	EXPECT_SEEN(&sampler, FIRST_TASK + 1, "first");
	rig_call(CORE, RIG_WRITE_CONTEXTIDR, 0);
	EXPECT_SEEN(&sampler, EXTPMU_A53_THREAD_NULL, "");
}

TEST_F(reads, a_core_that_hides_its_pc_in_sleep_still_has_memory)
{
	struct sampler sampler = sample_with(&self->reads);
	struct seen seen;

	board_switch(CORE, A53_WFI_HIDES_PC, true);
	seen = see_now(&sampler);
	EXPECT_EQ(EXTPMU_A53_ASLEEP_IP, seen.ip);
	EXPECT_EQ(0, seen.record.flags);
	EXPECT_STREQ("first", seen.name);

	self->reads.task_source = EXTPMU_A53_TASK_CONTEXTIDR;
	sampler = sample_with(&self->reads);
	EXPECT_SEEN(&sampler, EXTPMU_A53_THREAD_ASLEEP, "");
}

TEST_F(reads, watches_have_every_size_and_need_no_task)
{
	const __u64 wanted[] = { 0x8877665544332211, 0x88776655, 0x4433, 0x88, 0x11, 0xfe };
	struct extpmu_a53_reads reads = {
		.watch_count = EXTPMU_A53_MAX_WATCHES,
		.watches = { { TICK, 8 }, { TICK + 4, 4 }, { TICK + 2, 2 }, { TICK + 7, 1 },
			     { TICK, 1 }, { FIRMWARE_END - 1, 1 } },
	};
	struct sampler sampler;
	struct seen seen;

	for (int i = ARRAY_SIZE(wanted); i < EXTPMU_A53_MAX_WATCHES; i++)
		reads.watches[i] = reads.watches[i % ARRAY_SIZE(wanted)];
	sampler = sample_with(&reads);
	board_write64(TICK, wanted[0]);
	write_bytes(FIRMWARE_END - 1, "\376", 1);

	seen = see_now(&sampler);
	EXPECT_EQ(seen.pid, seen.tid);
	for (int i = 0; i < EXTPMU_A53_MAX_WATCHES; i++)
		EXPECT_EQ(wanted[i % ARRAY_SIZE(wanted)], seen.values[i]);
}

TEST_F(reads, an_overflow_has_them_if_its_own_event_asks)
{
	int id = define_reads(PMU, &self->reads, NULL);
	int other = define_reads(PMU, &self->reads, NULL);
	struct perf_event_attr other_attr = reading_attr(PMU, "a53_inst_retired", 100000, other);
	struct sampler with, without;
	struct seen seen;

	board_start_firmware(CORE, "shares.elf", 1);
	with = start_sampler(reading_attr(PMU, "a53_inst_retired", 100000, id));
	without = start_sampler(reading_attr(PMU, "a53_inst_retired", 100000, 0));
	EXPECT_SEEN(&with, FIRST_TASK, "first");
	flip_at_each_sample(NESTING, 1);
	EXPECT_SEEN(&with, SWITCHING, "");
	seen = see_now(&without);
	EXPECT_EQ(seen.pid, seen.tid);
	EXPECT_EQ(0, seen.record.task);

	EXPECT_EQ(-EBUSY, event_open(other_attr, -1));
	stop_sampler(&with);
	EXPECT_GE(event_open(other_attr, -1), 0);
	/* An event that only counts ignores the term. */
	EXPECT_GE(event_open(reading_attr(PMU, "a53_inst_retired", 0, 200), -1), 0);
}

TEST_F(reads, a_call_chain_has_one_frame)
{
	struct perf_event_attr attr = sampling_attr(PMU, "a53_pc", 50000);
	const struct sample *sample;
	struct sampler sampler;
	const __u64 *chain;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	sampler = start_sampler(attr);
	event_enable(sampler.fd);
	sleep_ms(1);
	sample = ring_next(&sampler.ring);
	ASSERT_NE(NULL, sample);
	chain = (const __u64 *)(sample + 1);
	EXPECT_EQ(sizeof(*sample) + 3 * sizeof(*chain), sample->header.size);
	EXPECT_EQ(2, chain[0]);
	EXPECT_EQ(PERF_CONTEXT_USER, chain[1]);
	EXPECT_EQ(sample->ip, chain[2]);
}

TEST_HARNESS_MAIN
