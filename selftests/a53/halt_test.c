// SPDX-License-Identifier: GPL-2.0
/* Halting the core for its stack: it computes what it would alone, and is never left halted. */

#include <kselftest_harness.h>
#include <linux/capability.h>
#include <sys/syscall.h>

#include "halts.h"
#include "refusal.h"

#define PMU_PATH PMU_FOLDER "/" PMU

struct stacks {
	unsigned int samples, halted, loaded, wrong, least_size;
};

/* checksum.S says what its stack holds. An interrupt puts two more words on it. */
static bool is_right(const struct extpmu_a53_stack *stack, const __u64 *words)
{
	unsigned int extra = stack->sp % 0x2000 ? 2 : 0;

	if (!stack->size)
		return true;
	for (unsigned int i = extra + 1; i < stack->size / 8; i++)
		if (words[i] != i - extra)
			return false;
	return stack->x30 - words[extra] <= 1;
}

static struct stacks read_stacks(struct ring *ring)
{
	struct stacks seen = { .least_size = STACK_LIMIT };
	__u64 words[STACK_LIMIT / 8];
	struct extpmu_a53_stack stack;
	const struct sample *sample;

	while ((sample = ring_next(ring))) {
		const char *raw = (char *)(sample + 1) + 4 + sizeof(struct extpmu_a53_record);

		memcpy(&stack, raw, sizeof(stack));
		memcpy(words, raw + sizeof(stack), stack.size);
		seen.samples++;
		seen.halted += !!(stack.flags & EXTPMU_A53_STACK_HALTED);
		seen.loaded += !!(stack.flags & EXTPMU_A53_STACK_LOADED);
		seen.wrong += !is_right(&stack, words);
		if (stack.size < seen.least_size)
			seen.least_size = stack.size;
	}
	return seen;
}

static struct stacks take_stacks(struct sampler *sampler, unsigned int count)
{
	halt_for(sampler->fd, count);
	return read_stacks(&sampler->ring);
}

/* Return: by how many the halts have grown after the event has run for a while. */
static __u64 try_to_halt(int fd)
{
	__u64 before = halts();

	event_enable(fd);
	sleep_ms(1);
	event_disable(fd);
	return halts() - before;
}

FIXTURE(core) {};

FIXTURE_VARIANT(core) {
	int el;
	__u64 switches;
	bool is_stale;
};

FIXTURE_VARIANT_ADD(core, el1) { 1 };
FIXTURE_VARIANT_ADD(core, el2_slow) { 2, A53_SLOW_DEBUG };
FIXTURE_VARIANT_ADD(core, late) { 1, A53_HALTS_LATE | A53_SLOW_DEBUG };
FIXTURE_VARIANT_ADD(core, secure) { 3, 0, true };
FIXTURE_VARIANT_ADD(core, stale_slow) { 1, A53_FIRMWARE_UNCACHED | A53_SLOW_DEBUG, true };

FIXTURE_SETUP(core)
{
	reset_board();
	start_checksum(variant->el);
	board_switch(CORE, variant->switches, true);
}

FIXTURE_TEARDOWN(core)
{
	reset_board();
}

TEST_F(core, gives_its_stack_and_computes_the_same)
{
	struct sampler sampler = start_sampler(stack_attr(PMU));
	struct stacks first = take_stacks(&sampler, 8), later;

	event_enable(sampler.fd);
	for (unsigned int rung = 1; rung <= 20; rung++) {
		board_send_sgi(CORE);
		usleep(100);
		ASSERT_EQ(rung, checksum_word(CHECKSUM_DOORBELLS));
	}
	later = take_stacks(&sampler, 20);

	EXPECT_TRUE(checksum_holds());
	EXPECT_EQ(0, first.wrong + later.wrong);
	EXPECT_GE(later.samples, 20);
	EXPECT_EQ(later.samples, later.halted);
	EXPECT_EQ(variant->is_stale ? later.samples : 0, later.loaded);
	EXPECT_EQ(variant->is_stale ? EXTPMU_A53_DEFAULT_STACK_LOAD : STACK_LIMIT,
		  later.least_size);
}

TEST_F(core, loads_nothing_outside_its_own_memory)
{
	/* Unmapped; Linux's memory; a device; and a stack that runs off the firmware's end. */
	static const __u64 wild[] = { 0x80000000, 0x40000000, GICD_BASE, FIRMWARE_END - 64 };

	for (int i = 0; i < ARRAY_SIZE(wild); i++) {
		struct sampler sampler = start_sampler(stack_attr(PMU));
		struct stacks seen;

		start_checksum(variant->el);
		board_write64(CHECKSUM_MAILBOX + CHECKSUM_WILD_SP, wild[i]);
		usleep(100);
		seen = take_stacks(&sampler, 2);
		EXPECT_GE(seen.halted, 2);
		EXPECT_EQ(wild[i] == FIRMWARE_END - 64 ? 64 : 0, seen.least_size);
		EXPECT_EQ(0, debug_exceptions());
		stop_sampler(&sampler);
	}
}

FIXTURE(halt) {};

FIXTURE_SETUP(halt)
{
	reset_board();
	outwait_log_limit();
	start_checksum(1);
}

FIXTURE_TEARDOWN(halt)
{
	reset_board();
}

TEST_F_TIMEOUT(halt, the_checksum_is_the_same_after_very_many, 300)
{
	const char *stress = getenv("STRESS");
	int fd = event_open(stack_attr(PMU), -1);

	halt_for(fd, stress && !strcmp(stress, "full") ? 100000 : 3000);
	TH_LOG("%llu rounds, %s", checksum_word(CHECKSUM_ROUNDS), pmu_file(PMU, "halts"));
	EXPECT_TRUE(checksum_holds());
}

TEST_F(halt, takes_under_5_percent_of_the_time)
{
	int fields, fd = event_open(stack_attr(PMU), -1);
	unsigned long long count, longest_ns, total_ns, running_ns;
	__u64 before = halts();

	start_checksum(3);
	board_control_write(CORE, A53_CONTROL_BUS_DELAY, 800);
	halt_for(fd, 10);
	fields = sscanf(pmu_file(PMU, "halts"), "%llu %llu %llu %llu", &count, &longest_ns,
			&total_ns, &running_ns);
	ASSERT_EQ(4, fields);
	EXPECT_NEAR(event_read(fd).running_ns, 100000, running_ns);
	EXPECT_EQ(halts() - before, count);
	EXPECT_GE(total_ns, count * EXTPMU_A53_DEFAULT_STACK_LOAD / 4 * 800);
	EXPECT_GE(longest_ns * count, total_ns);
	/* The last halt has yet to be paid for. */
	EXPECT_NEAR(4, 1, 100.0 * (total_ns - longest_ns) / running_ns);
	EXPECT_TRUE(log_has("rate is lowered"));
	EXPECT_EQ(0, event_read(fd).lost_samples);
}

TEST_F(halt, leaves_other_events_right)
{
	struct sampler plain = start_sampler(sampling_attr(PMU, "a53_pc", 100000));
	int fd = event_open(stack_attr(PMU), -1), instructions, lost;
	__u64 before;

	board_command(CORE, A53_HOLD_RESET);
	instructions = start_counting("a53_inst_retired");
	start_checksum(1);
	sleep_ms(1);
	board_command(CORE, A53_HALT);
	lost = start_counting("a53_lost_time");
	before = board_event_total(CORE, INST_RETIRED) - event_count(instructions);
	board_command(CORE, A53_RESUME);

	event_enable(plain.fd);
	halt_for(fd, 50);
	event_disable(plain.fd);
	board_command(CORE, A53_HALT);
	EXPECT_EQ(board_event_total(CORE, INST_RETIRED) - before, event_count(instructions));
	EXPECT_NEAR(event_read(plain.fd).running_ns / 1e5, 12,
		    count_samples(&plain.ring) + event_read(plain.fd).lost_samples);
	EXPECT_LE(event_count(lost), 100000 * event_read(plain.fd).lost_samples * 3 / 2);
	EXPECT_LE(event_read(plain.fd).lost_samples, 3);
}

TEST_F(halt, spares_a_sleeping_core)
{
	struct sampler sampler = start_sampler(stack_attr(PMU));

	rig_start(CORE, 1);
	for (int hides_pc = 0; hides_pc <= 1; hides_pc++) {
		struct stacks seen;

		board_switch(CORE, A53_WFI_HIDES_PC, hides_pc);
		EXPECT_EQ(0, try_to_halt(sampler.fd));
		seen = read_stacks(&sampler.ring);
		EXPECT_GE(seen.samples, 50);
		EXPECT_EQ(0, seen.halted);
	}
}

TEST_F(halt, leaves_a_debugger_alone)
{
	int fd = event_open(stack_attr(PMU), -1);

	board_command(CORE, A53_HALT);
	EXPECT_EQ(0, try_to_halt(fd));
	EXPECT_TRUE(is_halted());
	EXPECT_GE(event_read(fd).lost_samples, 50);
	EXPECT_TRUE(log_has("a debugger"));

	board_command(CORE, A53_RESUME);
	EXPECT_GT(try_to_halt(fd), 0);
	EXPECT_TRUE(checksum_holds());

	/* A word that waits in the debug channel is not ours to destroy. */
	board_write32(DEBUG_FRAME(CORE) + DBGDTRRX, 0x1234);
	EXPECT_EQ(0, try_to_halt(fd));
	EXPECT_EQ(0x1234, board_read32(DEBUG_FRAME(CORE) + DBGDTRRX));
}

TEST_F(halt, withdraws_a_request_that_is_not_answered)
{
	__u64 before;
	int fd;

	start_checksum(3);
	fd = event_open(stack_attr(PMU), -1);
	set_debug(A53_AUTH_ALL & ~A53_AUTH_SPIDEN);
	before = halts();
	try_to_halt(fd);
	EXPECT_GT(event_read(fd).lost_samples, 0);
	EXPECT_TRUE(log_has("SPIDEN"));

	set_debug(A53_AUTH_ALL);
	EXPECT_TRUE(checksum_holds());
	EXPECT_EQ(before, halts());
}

TEST_F(halt, gives_the_cti_back_and_reaches_no_other_core)
{
	int fd = event_open(stack_attr(PMU), -1), other = 2;

	/* Core 2 would hear any channel, but may not halt. */
	board_control_write(other, A53_CONTROL_AUTH, 0);
	board_write32(CTI_FRAME(other) + LAR, UNLOCK);
	board_write32(CTI_FRAME(other), 1);
	board_write32(CTI_FRAME(other) + 0x0a0, 0xf);
	board_write32(CTI_FRAME(CORE) + CTIGATE, 0xf);
	halt_for(fd, 3);
	EXPECT_EQ(0, board_read32(CTI_FRAME(other) + CTITRIGOUTSTATUS));
	board_command(other, A53_DEBUG_RESET);

	close(fd);
	EXPECT_EQ(0, board_read32(CTI_FRAME(CORE)));
	EXPECT_EQ(0xf, board_read32(CTI_FRAME(CORE) + CTIGATE));
	EXPECT_EQ(3, board_read32(CTI_FRAME(CORE) + LSR));
}

/* Has @command strike before one access after another, through a whole halt of the long kind. */
static void strike_everywhere(struct __test_metadata *_metadata, enum a53_command command)
{
	struct perf_event_attr attr = stack_attr(PMU);
	struct sampler sampler;

	attr_add_terms(&attr, PMU, "stack_load=16");
	sampler = start_sampler(attr);
	board_control_write(CORE, A53_CONTROL_LATER_COMMAND, command);
	for (int access = 1; access < 130; access++) {
		start_checksum(3);
		take_stacks(&sampler, 1);
		board_control_write(CORE, A53_CONTROL_LATER_ACCESSES, access);
		event_enable(sampler.fd);
		while (board_control_read(CORE, A53_CONTROL_LATER_ACCESSES))
			usleep(20);
		event_disable(sampler.fd);

		if (command == A53_HOLD_RESET) {
			EXPECT_EQ(0, read_stacks(&sampler.ring).wrong);
			start_checksum(3);
		}
		ASSERT_TRUE(checksum_holds())
			TH_LOG("at access %d", access);
		ASSERT_EQ(0, take_stacks(&sampler, 1).wrong)
			TH_LOG("at access %d", access);
	}
	EXPECT_TRUE(checksum_holds());
	EXPECT_FALSE(log_has("may have changed"));
}

TEST_F_TIMEOUT(halt, survives_a_reset_of_the_debug_logic_at_any_moment, 120)
{
	strike_everywhere(_metadata, A53_DEBUG_RESET);
}

TEST_F_TIMEOUT(halt, survives_a_reset_of_the_core_at_any_moment, 120)
{
	strike_everywhere(_metadata, A53_HOLD_RESET);
}

TEST_F(halt, leaves_the_core_running_when_killed)
{
	__u64 before = halts();
	pid_t child = fork();

	if (!child)
		halt_for(event_open(stack_attr(PMU), -1), -1);
	while (halts() < before + 10)
		usleep(100);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);

	before = halts();
	EXPECT_TRUE(checksum_holds());
	EXPECT_EQ(before, halts());
}

TEST_F(halt, goes_on_when_the_reader_goes_offline)
{
	struct perf_event_attr attr = stack_attr(PMU);
	int fd;

	attr.sample_period = 200000;
	ASSERT_EQ(0, write_file(PMU_PATH "/cpumask", "1"));
	fd = event_open(attr, -1);
	event_enable(fd);
	set_cpu_online(1, false);
	EXPECT_GT(try_to_halt(fd), 0);
	set_cpu_online(1, true);
	EXPECT_TRUE(checksum_holds());
	close(fd);
	EXPECT_EQ(0, write_file(PMU_PATH "/cpumask", "0"));
}

TEST_F(halt, is_refused_with_the_remedy)
{
	struct perf_event_attr attr = stack_attr(PMU);
	int fd = event_open(attr, -1);
	__u64 before = halts();

	EXPECT_REFUSED(attr, EBUSY, "another event already halts");
	close(fd);
	EXPECT_REFUSED(stack_attr("a53_pmu_2"), EOPNOTSUPP, "Linux runs on this core");

	set_debug(A53_AUTH_NIDEN | A53_AUTH_SPNIDEN);
	EXPECT_REFUSED(attr, EOPNOTSUPP, "DBGEN");
	start_checksum(3);
	set_debug(A53_AUTH_ALL & ~A53_AUTH_SPIDEN);
	EXPECT_REFUSED(attr, EOPNOTSUPP, "SPIDEN");
	set_debug(A53_AUTH_ALL);

	attr_add_terms(&attr, PMU, "stack=8192");
	EXPECT_REFUSED(attr, EINVAL, "up to 8192");
	attr = sampling_attr(PMU, "a53_inst_retired", 100000);
	attr_add_terms(&attr, PMU, "stack=64");
	EXPECT_REFUSED(attr, EOPNOTSUPP, "only a53_pc");
	EXPECT_EQ(before, halts());
}

TEST_F(halt, needs_more_than_cap_perfmon)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	/* Above that, Debian's kernel itself wants CAP_SYS_ADMIN. */
	ASSERT_EQ(0, write_file("/proc/sys/kernel/perf_event_paranoid", "2"));
	ASSERT_EQ(0, syscall(SYS_capget, &header, sets));
	sets[0].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	ASSERT_EQ(0, syscall(SYS_capset, &header, sets));
	EXPECT_REFUSED(stack_attr(PMU), EACCES, "CAP_SYS_ADMIN");
}

TEST_HARNESS_MAIN
