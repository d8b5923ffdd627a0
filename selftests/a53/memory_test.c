// SPDX-License-Identifier: GPL-2.0
/* /dev/a53_pmu_N: what it reads, through which mapping, and what it refuses to whom. */

#include <fcntl.h>
#include <linux/securebits.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <kselftest_harness.h>

#include "linux.h"
#include "reads.h"

#define NOBODY		65534
#define DEVICE		"/dev/" PMU

static const __u64 not_the_firmwares[] = {
	0, FIRMWARE_BASE - 8, FIRMWARE_END, 0x40000000, PMU_FRAME(CORE), DEBUG_FRAME(CORE) + EDPCSR,
	FIRMWARE_BASE + (1ULL << 32), FIRMWARE_BASE + (1ULL << 62),
};

FIXTURE(device) {
	int fd;
	struct extpmu_a53_reads reads;
};

FIXTURE_SETUP(device)
{
	reset_board();
	rig_start(CORE, 1);
	self->reads = make_up_rtos();
	self->fd = open_device(PMU);
	ASSERT_GE(self->fd, 0);
	log_mark();
}

FIXTURE_TEARDOWN(device)
{
	reset_board();
}

TEST_F(device, reads_all_of_the_firmwares_memory_at_any_alignment)
{
	char *all = malloc(FIRMWARE_SIZE + 1), text[16] = {};

	EXPECT_STREQ("0x70000000-0x70ffffff", pmu_file(PMU, "memory"));
	write_bytes(CURRENT + 0xffd, "two pages", 9);
	write_bytes(FIRMWARE_END - 3, "end", 3);

	for (int mapping = EXTPMU_A53_UNCACHED; mapping <= EXTPMU_A53_CACHED; mapping++) {
		ASSERT_EQ(0, ioctl(self->fd, EXTPMU_A53_SET_MAPPING, mapping));
		EXPECT_EQ(9, pread(self->fd, text, 9, CURRENT + 0xffd));
		EXPECT_STREQ("two pages", text);
		EXPECT_EQ(3, pread(self->fd, text, sizeof(text), FIRMWARE_END - 3));
		EXPECT_EQ(0, memcmp(text, "end", 3));
	}
	ASSERT_EQ(FIRMWARE_BASE, lseek(self->fd, FIRMWARE_BASE, SEEK_SET));
	ASSERT_EQ(FIRMWARE_SIZE, read(self->fd, all, FIRMWARE_SIZE + 1));
	EXPECT_EQ(board_read64(FIRMWARE_BASE), *(__u64 *)all);
	EXPECT_EQ(0, memcmp(all + FIRMWARE_SIZE - 3, "end", 3));
	EXPECT_EQ(FIRMWARE_END, lseek(self->fd, 0, SEEK_CUR));
}

TEST_F(device, reaches_nothing_else_and_never_writes)
{
	__u64 accesses = board_tally(CORE, A53_TALLY_ACCESSES), word;

	for (int i = 0; i < ARRAY_SIZE(not_the_firmwares); i++) {
		struct extpmu_a53_reads reads[] = { self->reads, self->reads, self->reads };

		EXPECT_EQ(-1, pread(self->fd, &word, sizeof(word), not_the_firmwares[i]));
		EXPECT_EQ(ENXIO, errno);

		reads[0].task_pointer = not_the_firmwares[i];
		reads[1].states[1].variable.address = not_the_firmwares[i];
		reads[2].watch_count = 1;
		reads[2].watches[0] = (struct extpmu_a53_variable) { not_the_firmwares[i], 4 };
		for (int j = 0; j < ARRAY_SIZE(reads); j++)
			EXPECT_EQ(-ENXIO, define_reads(PMU, &reads[j], NULL));
	}
	EXPECT_TRUE(log_has("0x6ffffff8 is outside the firmware's memory"));
	EXPECT_EQ(accesses, board_tally(CORE, A53_TALLY_ACCESSES));

	EXPECT_EQ(-1, open(DEVICE, O_RDWR));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 4096, PROT_READ, MAP_SHARED, self->fd, FIRMWARE_BASE));
}

#define EXPECT_INVALID(field, value) do {				\
	struct extpmu_a53_reads wrong = self->reads;			\
									\
	wrong.field = (value);						\
	EXPECT_EQ(-EINVAL, define_reads(PMU, &wrong, NULL))		\
		TH_LOG(#field " = " #value);				\
} while (0)

TEST_F(device, refuses_reads_that_make_no_sense)
{
	EXPECT_INVALID(mapping, 2);
	EXPECT_INVALID(task_source, 3);
	EXPECT_INVALID(flags, 4);
	EXPECT_INVALID(pointer_size, 2);
	EXPECT_INVALID(task_pointer, CURRENT + 4);
	EXPECT_INVALID(name_size, EXTPMU_A53_MAX_NAME + 1);
	EXPECT_INVALID(state_count, EXTPMU_A53_MAX_STATES + 1);
	EXPECT_INVALID(watch_count, EXTPMU_A53_MAX_WATCHES + 1);
	/* That watch has no size. */
	EXPECT_INVALID(watch_count, 1);
	EXPECT_INVALID(states[1].variable.size, 3);
	EXPECT_INVALID(states[1].variable.size, 16);
	EXPECT_INVALID(states[0].variable.address, FIRMWARE_END - 2);
	EXPECT_INVALID(states[0].least, 1);
	EXPECT_EQ(-1, ioctl(self->fd, EXTPMU_A53_SET_MAPPING, 2));
}

TEST_F(device, an_id_lasts_as_long_as_its_file_and_its_events_work_on)
{
	int id = ioctl(self->fd, EXTPMU_A53_DEFINE_READS, &self->reads), count = 0;
	struct perf_event_attr attr = reading_attr(PMU, "a53_pc", 50000, id);
	struct sampler sampler = start_sampler(attr);

	EXPECT_EQ(-1, ioctl(self->fd, EXTPMU_A53_DEFINE_READS, &self->reads));
	EXPECT_EQ(EEXIST, errno);
	close(self->fd);
	EXPECT_EQ(-EINVAL, event_open(attr, -1));
	EXPECT_TRUE(log_has("has not defined reads="));
	EXPECT_EQ(-EINVAL, event_open(reading_attr(PMU, "a53_ld_retired", 50000, 255), -1));
	EXPECT_STREQ("first", see_now(&sampler).name);
	stop_sampler(&sampler);

	while ((id = define_reads(PMU, &self->reads, NULL)) > 0)
		count++;
	EXPECT_EQ(-EBUSY, id);
	EXPECT_EQ(15, count);
}

TEST_F(device, needs_privilege_and_keeps_one_users_reads_from_another)
{
	struct perf_event_attr attr =
		reading_attr(PMU, "a53_pc", 50000, define_reads(PMU, &self->reads, NULL));
	int opened, result;
	struct stat status;

	ASSERT_EQ(0, stat(DEVICE, &status));
	EXPECT_EQ(S_IFCHR | 0400, status.st_mode);
	ASSERT_EQ(0, chmod(DEVICE, 0444));
	ASSERT_EQ(0, seteuid(NOBODY));
	opened = open_device(PMU);
	ASSERT_EQ(0, seteuid(0));
	ASSERT_EQ(0, chmod(DEVICE, 0400));
	EXPECT_EQ(-EACCES, opened);

	/* This user has root's capabilities. */
	ASSERT_EQ(0, prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP));
	ASSERT_EQ(0, seteuid(NOBODY));
	result = event_open(attr, -1);
	ASSERT_EQ(0, seteuid(0));
	EXPECT_EQ(-EINVAL, result);
	EXPECT_GE(event_open(attr, -1), 0);
}

/* Core 2's node has no memory-region, like those of version 0.1.0. */
TEST_F(device, without_memory_says_what_to_add_and_contextidr_still_works)
{
	struct extpmu_a53_reads reads = { .task_source = EXTPMU_A53_TASK_CONTEXTIDR };
	struct sampler sampler;
	struct seen seen;
	char byte;

	outwait_log_limit();
	EXPECT_EQ(NULL, pmu_file(OUR_PMU, "memory"));
	EXPECT_EQ(-1, pread(open_device(OUR_PMU), &byte, 1, FIRMWARE_BASE));
	EXPECT_EQ(ENXIO, errno);
	EXPECT_EQ(-ENXIO, define_reads(OUR_PMU, &self->reads, NULL));
	EXPECT_TRUE(log_has("add memory-region"));

	sampler = start_sampler(reading_attr(OUR_PMU, "a53_pc", 50000,
					     define_reads(OUR_PMU, &reads, NULL)));
	/* Linux's own tasks stay as they are. */
	seen = see_now(&sampler);
	EXPECT_LT(seen.tid, EXTPMU_A53_FIRMWARE_PID(0));
	EXPECT_EQ(0, seen.record.flags);

	board_command(CORE, A53_POWER_OFF);
	set_cpu_online(OUR_CORE, false);
	rig_start(OUR_CORE, 1);
	rig_call(OUR_CORE, RIG_WRITE_CONTEXTIDR, 7);
	seen = see_now(&sampler);
	stop_sampler(&sampler);
	board_command(OUR_CORE, A53_POWER_OFF);
	set_cpu_online(OUR_CORE, true);
	EXPECT_EQ(EXTPMU_A53_TID(OUR_CORE, EXTPMU_A53_THREAD_FIRST_TASK), seen.tid);
	EXPECT_EQ(7, seen.record.task);
}

FIXTURE(view) {};

FIXTURE_VARIANT(view) {
	__u64 firmware_mapping;
	bool is_current[2];
};

FIXTURE_VARIANT_ADD(view, write_back) { A53_FIRMWARE_WRITE_BACK, { [EXTPMU_A53_CACHED] = true } };
FIXTURE_VARIANT_ADD(view, uncached) { A53_FIRMWARE_UNCACHED, { [EXTPMU_A53_UNCACHED] = true } };
FIXTURE_VARIANT_ADD(view, secure) { A53_FIRMWARE_SECURE };

FIXTURE_SETUP(view)
{
	reset_board();
	rig_start(CORE, 1);
}

FIXTURE_TEARDOWN(view)
{
	reset_board();
}

TEST_F(view, is_current_only_through_the_mapping_that_matches)
{
	struct extpmu_a53_reads reads = make_up_rtos();
	int fd = open_device(PMU);

	reads.watch_count = 2;
	reads.watches[0] = (struct extpmu_a53_variable) { TICK, 8 };
	reads.watches[1] = reads.watches[0];
	reads.other_mapping = 1 << 1;
	board_write64(TICK, 1);
	board_switch(CORE, variant->firmware_mapping, true);
	board_write64(TICK, 2);
	run_task(1, "second");

	for (reads.mapping = 0; reads.mapping < 2; reads.mapping++) {
		bool is_current = variant->is_current[reads.mapping];
		struct sampler sampler = sample_with(&reads);
		struct seen seen = see_now(&sampler);
		__u64 tick;

		ASSERT_EQ(0, ioctl(fd, EXTPMU_A53_SET_MAPPING, reads.mapping));
		ASSERT_EQ(sizeof(tick), pread(fd, &tick, sizeof(tick), TICK));
		EXPECT_EQ(1 + is_current, tick);
		EXPECT_EQ(1 + is_current, seen.values[0]);
		EXPECT_EQ(1 + variant->is_current[!reads.mapping], seen.values[1]);
		EXPECT_STREQ(is_current ? "second" : "first", seen.name);
		stop_sampler(&sampler);
	}
}

TEST_HARNESS_MAIN
