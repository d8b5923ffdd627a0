// SPDX-License-Identifier: GPL-2.0
/* Firmware on any kind of core: its names, its events, its PC samples and its node. */

#include <math.h>

#include <kselftest_harness.h>

#include "kinds.h"

#define SAMPLE_NS	20000
#define CHAIN		0x1e
#define PMPCSR		0x200
#define DEVID		0xfc8

FIXTURE(kind) {};

FIXTURE_SETUP(kind)
{
	reset_board();
	board_switch(CORE, A53_UNKNOWN_IS_JUNK, true);
	log_mark();
}

FIXTURE_TEARDOWN(kind)
{
	reset_board();
}

static int start(struct perf_event_attr attr)
{
	int fd = event_open(attr, -1);

	event_enable(fd);
	return fd;
}

static const struct profile *profile_of(const char *elf, unsigned int samples)
{
	board_start_firmware(CORE, elf, 1);
	return take_profile(sampling_on(CORE, "pc", SAMPLE_NS), samples);
}

/* Return: how many samples come in each millisecond, rounded up, or a negative errno. */
static int samples_of(struct perf_event_attr attr)
{
	int count, fd = event_open(attr, -1);
	struct ring ring;

	if (fd < 0)
		return fd;
	ring = ring_map(fd);
	/* Linux frees the last ring a little later, with interrupts off for 300 us. */
	sleep_ms(100);
	event_enable(fd);
	sleep_ms(1);
	event_disable(fd);
	count = ceil(count_samples(&ring) * 1e6 / event_count(fd));
	ring_unmap(&ring);
	close(fd);
	return count;
}

TEST_F(kind, each_core_has_a_pmu_under_its_own_name)
{
	for (int core = 0; core < BOARD_CORES; core++) {
		ASSERT_NE(NULL, pmu_file(pmu_for(core), "linux_cpu"));
		EXPECT_EQ(core == CORE ? -1 : core, atoi(pmu_file(pmu_for(core), "linux_cpu")));
		EXPECT_STREQ(core < OUR_CORE ? "0" : "1", pmu_file(pmu_for(core), "caps/counting"));
		EXPECT_STREQ(kind_of(core)->has_pmpcsr ? "pmpcsr" : "edpcsr",
			     pmu_file(pmu_for(core), "caps/pc_sample"));
	}
}

TEST_F(kind, the_model_has_only_its_own_sample_register)
{
	bool pmpcsr = kind_of(CORE)->has_pmpcsr;

	rig_start(CORE, 1);
	board_write32(DEBUG_FRAME(CORE) + LAR, UNLOCK);
	board_write32(DEBUG_FRAME(CORE) + OSLAR, 0);
	EXPECT_EQ(pmpcsr ? 1 : 0, board_read32(PMU_FRAME(CORE) + DEVID));
	EXPECT_EQ(pmpcsr ? 0 : 3, board_read32(DEBUG_FRAME(CORE) + DEVID));
	EXPECT_EQ(pmpcsr ? FIRMWARE_BASE : 0,
		  board_read32(PMU_FRAME(CORE) + PMPCSR) & -FIRMWARE_SIZE);
	EXPECT_EQ(pmpcsr ? 0 : FIRMWARE_BASE,
		  board_read32(DEBUG_FRAME(CORE) + EDPCSR) & -FIRMWARE_SIZE);
}

TEST_F(kind, a_known_loop_is_exact_and_undisturbed)
{
	const __u64 turns = 100003;
	int instructions, cycles, accesses;
	__u64 before;

	rig_start(CORE, 1);
	before = disturbances(CORE);
	instructions = start(counting_on(CORE, "inst_retired"));
	cycles = start(counting_on(CORE, "cpu_cycles"));
	accesses = start(counting_on(CORE, "mem_access"));
	EXPECT_GT(samples_of(sampling_on(CORE, "pc", SAMPLE_NS)), 40);
	rig_call(CORE, RIG_LOOP, turns);
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(turns), event_count(instructions));
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(turns), event_count(cycles));
	EXPECT_EQ(RIG_LOOP_LOADS(turns) + RIG_LOOP_STORES(turns), event_count(accesses));
	/* The doorbell. */
	EXPECT_EQ(before + 1, disturbances(CORE));
	EXPECT_FALSE(log_has(pmu_for(CORE)));
}

/* The two have a list each. An unknown core can only announce the first 64. */
TEST_F(kind, the_driver_counts_the_events_of_the_model_and_refuses_the_rest)
{
	struct perf_event_attr attr = counting_on(CORE, "cpu_cycles");
	unsigned int known = kind_of(CORE)->loads ? A53_EVENT_TOTALS : 0x40;

	rig_start(CORE, 1);
	start(attr);
	for (attr.config = 0; attr.config < A53_EVENT_TOTALS; attr.config++) {
		__u64 before = board_event_total(CORE, attr.config);
		int fd = event_open(attr, -1);
		bool exists;

		if (fd >= 0)
			event_enable(fd);
		board_inject(CORE, attr.config, 5);
		exists = board_event_total(CORE, attr.config) != before;
		/* The Cortex-A53's sources disagree about this one. */
		if (attr.config == 0x1a && kind_of(CORE)->debug_part == 0xd03)
			exists = false;
		EXPECT_EQ(exists && attr.config != CHAIN && attr.config < known, fd >= 0)
			TH_LOG("event %#llx", attr.config);
		if (fd >= 0) {
			EXPECT_EQ(5, event_count(fd));
			close(fd);
		}
	}
}

TEST_F(kind, samples_give_the_known_shares)
{
	const struct profile *profile = profile_of("shares.elf", 10000);

	EXPECT_NEAR(70, 2, share_of(profile, "shares.elf", "first"));
	EXPECT_NEAR(20, 2, share_of(profile, "shares.elf", "second"));
	EXPECT_NEAR(10, 2, share_of(profile, "shares.elf", "third"));
	profile = take_profile(sampling_on(CORE, "inst_retired", 100003), 400);
	EXPECT_NEAR(70, 5, share_of(profile, "shares.elf", "first"));
}

static void check_excludes(struct __test_metadata *_metadata, int el)
{
	for (int bits = 0; bits < 8; bits++) {
		struct perf_event_attr attr = sampling_on(CORE, "pc", 5 * SAMPLE_NS);
		int samples;

		attr.exclude_user = !!(bits & 1);
		attr.exclude_kernel = !!(bits & 2);
		attr.exclude_hv = !!(bits & 4);
		samples = samples_of(attr);
		if (!kind_of(CORE)->has_pmpcsr && attr.exclude_user != attr.exclude_kernel) {
			EXPECT_EQ(-EOPNOTSUPP, samples);
			continue;
		}
		EXPECT_GE(samples, 0);
		EXPECT_EQ(!!(bits & (el == 0 ? 1 : el == 2 ? 4 : 2)), !samples)
			TH_LOG("EL%d, bits %d", el, bits);
	}
}

TEST_F(kind, exclude_bits_select_each_level_of_firmware)
{
	for (int el = 3; el; el--) {
		rig_start(CORE, el);
		check_excludes(_metadata, el);
	}
	board_write64(RIG_ARGUMENT, -1);
	board_write64(RIG_ROUTINE, RIG_USER_SPIN);
	board_send_sgi(CORE);
	sleep_ms(1);
	check_excludes(_metadata, 0);
}

TEST_F(kind, a_guest_of_firmware_is_picked_by_its_vmid)
{
	rig_start(CORE, 2);
	rig_call(CORE, RIG_ENTER_GUEST, 7);
	for (int vmid = 6; vmid <= 7; vmid++) {
		struct perf_event_attr attr = sampling_on(CORE, "pc", SAMPLE_NS);

		attr_add_terms(&attr, pmu_for(CORE), vmid == 7 ? "vmid=7" : "vmid=6");
		EXPECT_NEAR(vmid == 7 ? 50 : 0, vmid == 7 ? 10 : 0, samples_of(attr));
	}
}

TEST_F(kind, sampling_needs_no_access_to_the_counters)
{
	set_debug(A53_AUTH_NON_SECURE);
	board_switch(CORE, A53_MONITOR_SETS_EPMAD, true);
	EXPECT_NEAR(70, 10, share_of(profile_of("shares.elf", 500), "shares.elf", "first"));
	EXPECT_EQ(-EOPNOTSUPP, event_open(counting_on(CORE, "inst_retired"), -1));
}

TEST_F(kind, secure_firmware_is_refused_without_secure_debug)
{
	set_debug(A53_AUTH_NON_SECURE);
	board_start_firmware(CORE, "shares.elf", 3);
	EXPECT_EQ(-EOPNOTSUPP, event_open(counting_on(CORE, "inst_retired"), -1));
	EXPECT_STREQ("secure", pmu_file(pmu_for(CORE), "status"));
}

TEST_F(kind, the_locks_are_left_as_they_were_found)
{
	int counter, pc;

	rig_start(CORE, 1);
	pc = start(sampling_on(CORE, "pc", SAMPLE_NS));
	counter = start(counting_on(CORE, "inst_retired"));
	close(pc);
	close(counter);
	EXPECT_EQ(3, board_read32(PMU_FRAME(CORE) + LSR));
	EXPECT_EQ(3, board_read32(DEBUG_FRAME(CORE) + LSR));
}

/* Return: how many events of a group of so many can be opened. */
static int open_group(int size, int *fds)
{
	for (int i = 0; i < size; i++) {
		fds[i] = event_open(counting_on(CORE, "inst_retired"), i ? fds[0] : -1);
		if (fds[i] < 0)
			return i;
	}
	return size;
}

TEST_F(kind, the_number_of_counters_is_the_hardwares)
{
	int fds[7];

	for (int counters = 4; counters <= 6; counters += 2) {
		board_switch(CORE, A53_FOUR_COUNTERS, counters == 4);
		rig_start(CORE, 1);
		ASSERT_EQ(counters, open_group(7, fds));
		EXPECT_EQ(counters, atoi(pmu_file(pmu_for(CORE), "caps/counters")));
		event_enable(fds[0]);
		rig_call(CORE, RIG_LOOP, 1000);
		for (int i = counters; i--;) {
			EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(1000), event_count(fds[i]));
			close(fds[i]);
		}
	}
}

TEST_F(kind, a_core_that_starts_late_with_fewer_counters_gives_no_false_count)
{
	int small[4], large[6];
	struct reading reading;

	board_switch(CORE, A53_FOUR_COUNTERS, true);
	ASSERT_EQ(4, open_group(4, small));
	ASSERT_EQ(6, open_group(6, large));
	event_enable(large[0]);
	rig_start(CORE, 1);
	sleep_ms(5);
	rig_call(CORE, RIG_LOOP, 1000000);
	sleep_ms(10);
	EXPECT_EQ(0, event_read(large[5]).running_ns);
	event_disable(large[0]);

	event_enable(small[0]);
	rig_call(CORE, RIG_LOOP, 1000);
	reading = event_read(small[3]);
	EXPECT_EQ(RIG_LOOP_INSTRUCTIONS(1000), reading.count);
	EXPECT_EQ(reading.enabled_ns, reading.running_ns);
	EXPECT_FALSE(log_has("other software"));
}

static void reload_with(__u64 switches)
{
	reset_board();
	board_switch(CORE, switches, true);
	log_mark();
	if (system("rmmod extpmu_a53 && insmod /lib/modules/extpmu_a53.ko"))
		abort();
}

TEST(the_hardware_overrules_the_node)
{
	unsigned int part = kind_of(CORE)->debug_part;
	char both[80];

	/* An unknown core's node names no part. */
	if (kind_of(CORE)->loads) {
		reload_with(A53_WRONG_PART);
		snprintf(both, sizeof(both), "node is for part %#x, but the hardware is part %#x",
			 part, part ^ 4);
		EXPECT_TRUE(log_has(both));
		EXPECT_EQ(NULL, pmu_file(pmu_for(CORE), "type"));
	}

	reload_with(A53_ANNOUNCES_DOPD);
	EXPECT_TRUE(log_has("FEAT_DoPD"));
	EXPECT_EQ(NULL, pmu_file(pmu_for(CORE), "type"));

	reload_with(A53_NO_PC_SAMPLE);
	rig_start(CORE, 1);
	EXPECT_STREQ("no-pc", pmu_file(pmu_for(CORE), "status"));
	EXPECT_EQ(-EOPNOTSUPP, samples_of(sampling_attr(pmu_for(CORE), "event=0x1000", SAMPLE_NS)));
	EXPECT_EQ(-EOPNOTSUPP, samples_of(sampling_on(CORE, "inst_retired", 10000)));
	EXPECT_TRUE(log_has("no PC sample register"));
	reload_with(0);
}

TEST_HARNESS_MAIN
