// SPDX-License-Identifier: GPL-2.0
/* /dev/mvpN: its buffer, its limits, faults and signals. */

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <kselftest_harness.h>

#include "harness.h"

#define SEED			917
#define HOSTILE_PROGRAMS	4000

TEST(the_nodes_are_for_root_alone)
{
	struct stat first, second;

	ASSERT_EQ(0, stat("/dev/mvp0", &first));
	ASSERT_EQ(0, stat("/dev/mvp1", &second));
	EXPECT_EQ(S_IFCHR | 0600, first.st_mode);
	EXPECT_EQ(S_IFCHR | 0600, second.st_mode);
}

static int map_error(int fd, size_t size, int flags, off_t offset)
{
	void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, offset);

	return mapping == MAP_FAILED ? errno : 0;
}

TEST(the_first_mapping_makes_the_buffer)
{
	struct device device = { .fd = open("/dev/mvp0", O_RDWR) };
	struct extpmu_mvp_run run = noops(1, 1, 1);

	log_mark();
	EXPECT_EQ(ENXIO, device_run(&device, &run));
	EXPECT_TRUE(log_has("call mmap() first"));
	EXPECT_EQ(EINVAL, map_error(device.fd, EXTPMU_MVP_MAX_BUFFER + 1, MAP_SHARED, 0));
	EXPECT_TRUE(log_has("at most 4194304 bytes"));
	EXPECT_EQ(EINVAL, map_error(device.fd, 4096, MAP_PRIVATE, 0));
	EXPECT_EQ(EINVAL, map_error(device.fd, 4096, MAP_SHARED, 4096));

	EXPECT_EQ(0, map_error(device.fd, 8192, MAP_SHARED, 0));
	EXPECT_EQ(0, map_error(device.fd, 4096, MAP_SHARED, 0));
	EXPECT_EQ(EINVAL, map_error(device.fd, 12288, MAP_SHARED, 0));
	EXPECT_TRUE(log_has("has 8192 bytes"));
	EXPECT_EQ(0, device_run(&device, &run));
}

TEST(each_buffer_starts_empty)
{
	static const char zeros[BUFFER_SIZE];

	for (int i = 0; i < 10; i++) {
		struct device device = device_open(0, BUFFER_SIZE);

		EXPECT_EQ(0, memcmp(device.buffer, zeros, BUFFER_SIZE));
		memset(device.buffer, 0xff, BUFFER_SIZE);
		munmap(device.buffer, BUFFER_SIZE);
		close(device.fd);
	}
}

TEST(the_argument_can_grow)
{
	struct {
		struct extpmu_mvp_run run;
		__u64 future;
	} grown = { noops(1, 1, 1) };
	unsigned long request = _IOWR(_IOC_TYPE(EXTPMU_MVP_RUN), _IOC_NR(EXTPMU_MVP_RUN), grown);
	struct device device = open_fresh(0);

	EXPECT_EQ(0, ioctl(device.fd, request, &grown));
	grown.future = 1;
	EXPECT_EQ(E2BIG, ioctl(device.fd, request, &grown) ? errno : 0);
	EXPECT_EQ(ENOTTY, ioctl(device.fd, EXTPMU_MVP_RUN + 1, &grown) ? errno : 0);
	EXPECT_EQ(EFAULT, device_run(&device, NULL));
}

TEST(malformed_programs_are_refused_with_their_cause)
{
	static const struct {
		struct extpmu_mvp_run run;
		const char *cause;
	} cases[] = {
		{ { .options = 1 }, "unknown options" },
		{ { .options = 1 << 16 }, "unknown options" },
		{ { .reserved = 1 }, "reserved field" },
		{ { .program.arrays[4].dim[0] = RESERVED_TYPE }, "array 4 has the reserved type" },
		{ { .program.arrays[1].dim[2] = PAIR }, "array 1 sets reserved bits" },
		{ { .program.loops[7].rst = 1 }, "loop 7 sets reserved bits" },
		{ { .program.instructions[7].operands = 8 }, "instruction 7 sets reserved bits" },
		{ { .program.instructions[2].streams = STORE(0, 5, 0) }, "names an array past 4" },
	};
	struct device device = open_fresh(0);

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct extpmu_mvp_run run = cases[i].run;

		log_mark();
		EXPECT_EQ(EINVAL, run_until_signal(&device, &run, 100));
		EXPECT_TRUE(log_has(cases[i].cause))
			TH_LOG("%s", cases[i].cause);
	}
	EXPECT_EQ(0, model_tally(&device, MVP_TALLY_REGISTER_ACCESSES));
}

static int try_array(const struct device *device, __u32 offset, __u32 dim0, __u32 dim1)
{
	struct extpmu_mvp_run run = noops(1, 1, 1);

	run.program.arrays[4] = (struct extpmu_mvp_array) { offset, { dim0, dim1 } };
	return device_run(device, &run);
}

TEST(an_array_can_touch_both_ends_and_no_more)
{
	struct device device = open_fresh(0);
	__u32 widest = BINARY16 | PAIR;

	log_mark();
	EXPECT_EQ(0, try_array(&device, BUFFER_SIZE - 4, widest, 0));
	EXPECT_EQ(ERANGE, try_array(&device, BUFFER_SIZE - 3, widest, 0));
	EXPECT_EQ(0, try_array(&device, 8192, widest, DIM(2, -2048)));
	EXPECT_EQ(ERANGE, try_array(&device, 8191, widest, DIM(2, -2048)));
	EXPECT_TRUE(log_has("array 4 spans bytes -1 to 8194, but the buffer has 16384"));

	/* Opposite strides do not cancel, and an offset does not wrap. */
	EXPECT_EQ(ERANGE, try_array(&device, 0, DIM(2, 100), DIM(2, -100)));
	EXPECT_EQ(ERANGE, try_array(&device, -1, INT8 | PAIR, 0));
}

TEST(no_hostile_program_leaves_its_buffer)
{
	struct device device = open_fresh(0);
	int completed = 0, out_of_range = 0;

	srandom(SEED);
	confine(&device, BUFFER_SIZE);
	model_set(&device, MVP_CONTROL_SWITCHES, MVP_INIT_KEEPS_STATE);
	for (int i = 0; i < HOSTILE_PROGRAMS; i++) {
		struct extpmu_mvp_run run = hostile_program();
		int error = run_until_signal(&device, &run, 100);

		completed += !error;
		out_of_range += error == ERANGE;
		ASSERT_EQ(0, model_tally(&device, MVP_TALLY_OUTSIDE_WINDOW))
			TH_LOG("program %d", i);
	}
	printf("# %d of %d ran to their end, with %llu accesses; %d were out of range\n", completed,
	       HOSTILE_PROGRAMS, model_tally(&device, MVP_TALLY_MEMORY_ACCESSES), out_of_range);
	EXPECT_GE(completed, HOSTILE_PROGRAMS / 2);
	EXPECT_GE(out_of_range, HOSTILE_PROGRAMS / 10);
	EXPECT_GE(model_tally(&device, MVP_TALLY_MEMORY_ACCESSES), HOSTILE_PROGRAMS);
}

TEST(a_program_is_copied_before_it_waits_for_its_turn)
{
	struct device device = open_fresh(0);
	struct extpmu_mvp_run *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
					     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t blocker, waiter;

	confine(&device, BUFFER_SIZE);
	*shared = every_event();
	blocker = run_in_child(&device, endless());
	waiter = fork();
	if (!waiter)
		_exit(device_run(&device, shared));
	sleep_ms(20);

	shared->program.arrays[0].offset = BUFFER_SIZE;
	kill(blocker, SIGKILL);
	EXPECT_EQ(0, wait_for(waiter));
	EXPECT_GT(model_total(&device, LOAD1STALL), 0);
	EXPECT_EQ(0, model_tally(&device, MVP_TALLY_OUTSIDE_WINDOW));
}

TEST(no_state_passes_from_one_program_to_the_next)
{
	/* It ends within loop 0, with an index at 3, and with R1 loaded. */
	struct extpmu_mvp_run messy = { .program = {
		.arrays = { { 0, { UINT8, DIM(8, 1) } } },
		.loops = { { TIMES(9) }, { TIMES(3) } },
		.instructions = { { 0, LOAD0(1, 0, STEP(1)),
				    BEGIN(0) | BEGIN(1) | END(1) | ENDPROG } },
	} }, observer = messy, stray_end = messy;
	struct device first = open_fresh(0), second = open_fresh(0);

	model_set(&first, MVP_CONTROL_SWITCHES, MVP_INIT_KEEPS_STATE);
	memcpy(first.buffer, "secret", 6);
	memcpy(second.buffer, "abcdef", 6);
	observer.program.instructions[0] =
		(struct extpmu_mvp_instruction) { 0, STORE(1, 0, 0), ENDPROG };
	stray_end.program.instructions[0].control = END(0) | ENDPROG;

	must_run(&first, messy);
	must_run(&second, observer);
	EXPECT_EQ(0, memcmp(second.buffer, "\0bcdef", 6));
	EXPECT_STREQ("secret", first.buffer);

	must_run(&first, messy);
	EXPECT_EQ(EIO, device_run(&second, &stray_end));
}

TEST(a_fault_returns_its_cause_and_the_next_program_runs)
{
	static const struct {
		struct extpmu_mvp_instruction second;
		struct extpmu_mvp_result result;
	} cases[] = {
		{ { 0, 0, OP(0x1ff) }, { EXTPMU_MVP_ALUFAULT, 0x00001, 0, 1 } },
		{ { 0, 0, END(3) }, { EXTPMU_MVP_LOOPFAULT, 0x30001, 0, 1 } },
		{ { 0, LOAD1(0, 1, 0) }, { EXTPMU_MVP_BUSALIGNFAULT, 0x02101, 33, 1 } },
		{ { 0, STORE(0, 2, 0) }, { EXTPMU_MVP_BUSERRFAULT, 0x03201, 8192, 1 } },
	};
	struct device device = open_fresh(0);

	confine(&device, 8192);
	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct extpmu_mvp_run run = { .program = {
			.arrays = { [1] = { 33, { BINARY16 } }, [2] = { 8192 } },
			.instructions = { [1] = cases[i].second, [2].control = ENDPROG },
		} };

		EXPECT_EQ(EIO, device_run(&device, &run));
		EXPECT_EQ(cases[i].result.flags, run.result.flags);
		EXPECT_EQ(cases[i].result.fault_status, run.result.fault_status);
		EXPECT_EQ(cases[i].result.fault_offset, run.result.fault_offset);
		EXPECT_EQ(1, run.result.started);

		run.program.instructions[1] = (struct extpmu_mvp_instruction) {};
		EXPECT_EQ(0, run_until_signal(&device, &run, 100));
		EXPECT_EQ(EXTPMU_MVP_PROGDONE, run.result.flags);
		EXPECT_EQ(0, run.result.fault_status);
	}
	EXPECT_EQ(1, model_tally(&device, MVP_TALLY_OUTSIDE_WINDOW));
}

TEST(looperrhaltdis_runs_on_after_a_loop_error)
{
	struct extpmu_mvp_run run = noops_for_ms(50);
	struct device device = open_fresh(0);

	run.program.instructions[1] = run.program.instructions[0];
	run.program.instructions[0].control = END(5);
	EXPECT_EQ(EIO, device_run(&device, &run));
	EXPECT_EQ(1, model_total(&device, CMD));

	run.options = EXTPMU_MVP_LOOPERRHALTDIS;
	EXPECT_EQ(0, device_run(&device, &run));
	EXPECT_TRUE(run.result.flags & EXTPMU_MVP_LOOPFAULT);
	EXPECT_EQ(2 + 50ULL * MVP_CLOCK_HZ / 1000, model_total(&device, CMD));
}

static sig_atomic_t signals_caught;

static void catch_signal(int signal)
{
	signals_caught++;
}

TEST(a_harmless_signal_waits_for_the_program)
{
	struct extpmu_mvp_run run = noops_for_ms(40);
	struct device device = open_fresh(0);
	pid_t child;

	signal(SIGALRM, catch_signal);
	ualarm(1000, 0);
	EXPECT_EQ(0, device_run(&device, &run));
	EXPECT_EQ(1, signals_caught);

	child = run_in_child(&device, run);
	kill(child, SIGSTOP);
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	kill(child, SIGCONT);
	EXPECT_EQ(0, wait_for(child));
	EXPECT_EQ(2 * 40ULL * MVP_CLOCK_HZ / 1000, model_total(&device, CMD));
}

TEST(a_fatal_signal_stops_an_endless_program)
{
	static const int fatal[] = { SIGKILL, SIGTERM, SIGQUIT };
	struct device device = open_fresh(0);

	signal(SIGUSR1, catch_signal);
	signal(SIGQUIT, SIG_DFL);
	for (int i = 0; i < 2 * ARRAY_SIZE(fatal); i++) {
		pid_t child = run_in_child(&device, endless());

		if (i % 2)
			kill(child, SIGUSR1);
		sleep_ms(15);
		EXPECT_EQ(STATUS_RUNNING, reg_read(&device, REG_STATUS));
		kill(child, fatal[i / 2]);
		EXPECT_EQ(128 + fatal[i / 2], wait_for(child));
		EXPECT_EQ(STATUS_IDLE, reg_read(&device, REG_STATUS));
	}
}

TEST(any_signal_stops_an_interruptible_program)
{
	struct extpmu_mvp_run run = endless();
	struct device device = open_fresh(0);

	EXPECT_EQ(EINTR, run_until_signal(&device, &run, 5));
	EXPECT_EQ(1, run.result.started);
	EXPECT_EQ(STATUS_IDLE, reg_read(&device, REG_STATUS));
}

TEST(a_waiter_can_be_killed_without_harm_to_the_runner)
{
	struct extpmu_mvp_run run = noops(1, 1, 1);
	struct device device = open_fresh(0);
	pid_t runner = run_in_child(&device, endless()), waiter = fork();

	if (!waiter)
		_exit(device_run(&device, &run));
	sleep_ms(20);
	kill(waiter, SIGTERM);
	EXPECT_EQ(128 + SIGTERM, wait_for(waiter));
	EXPECT_EQ(1, model_tally(&device, MVP_TALLY_PROGRAMS));
	EXPECT_EQ(STATUS_RUNNING, reg_read(&device, REG_STATUS));

	kill(runner, SIGKILL);
	EXPECT_EQ(128 + SIGKILL, wait_for(runner));
	EXPECT_EQ(0, device_run(&device, &run));
}

TEST_HARNESS_MAIN
