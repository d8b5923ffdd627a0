// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

__u32 reg_read(const struct device *device, unsigned int reg)
{
	return board_read32(MVP_BASE(device->number) + reg);
}

void reg_write(const struct device *device, unsigned int reg, __u32 value)
{
	board_write32(MVP_BASE(device->number) + reg, value);
}

void model_set(const struct device *device, enum mvp_control_register reg, __u64 value)
{
	board_write64(MVP_CONTROL_BASE(device->number) + reg, value);
}

__u64 model_tally(const struct device *device, enum mvp_tally tally)
{
	return board_read64(MVP_CONTROL_BASE(device->number) + MVP_CONTROL_TALLY + 8 * tally);
}

__u64 model_total(const struct device *device, enum event event)
{
	return board_read64(MVP_CONTROL_BASE(device->number) + MVP_CONTROL_EVENT_TOTAL + 8 * event);
}

struct device open_fresh(int number)
{
	struct device device = device_open(number, BUFFER_SIZE);

	model_set(&device, MVP_CONTROL_SWITCHES, 0);
	model_set(&device, MVP_CONTROL_WINDOW_SIZE, 0);
	for (int tally = 0; tally < MVP_TALLIES; tally++)
		model_set(&device, MVP_CONTROL_TALLY + 8 * tally, 0);
	for (int event = 0; event < EVENTS; event++)
		model_set(&device, MVP_CONTROL_EVENT_TOTAL + 8 * event, 0);
	return device;
}

void confine(const struct device *device, size_t size)
{
	struct extpmu_mvp_run mark = { .program = {
		.registers = { pair_of(77, 0) },
		.instructions = { { 0, STORE(0, 0, 0), ENDPROG } },
	} };
	__u8 *first = device->buffer;

	/* The store proves that array 0 is at the buffer's first byte. */
	*first = 0;
	must_run(device, mark);
	if (*first != 77)
		errx(1, "a store to offset 0 went elsewhere");
	model_set(device, MVP_CONTROL_WINDOW_BASE, reg_read(device, REG_ARRAY0));
	model_set(device, MVP_CONTROL_WINDOW_SIZE, size);
}

const char *pmu_of(const struct device *device)
{
	return device->number ? "mvp_1" : "mvp_0";
}

const char *event_name(enum event event)
{
	static const char *const names[EVENTS] = {
		"mvp_run", "mvp_cmd", "mvp_stall", "mvp_noop", "mvp_aluactive", "mvp_pipestall",
		"mvp_iofencestall", "mvp_load0stall", "mvp_load1stall", "mvp_storestall",
		"mvp_busstall", "mvp_load0ahbstall", "mvp_load1ahbstall", "mvp_load0fencestall",
		"mvp_load1fencestall",
	};

	return names[event];
}

int enabled_event(const struct device *device, enum event event)
{
	/* Reading sysfs costs more than all else in some tests. */
	static struct perf_event_attr attrs[MVP_INSTANCES][EVENTS];
	struct perf_event_attr *attr = &attrs[device->number][event];
	int fd;

	if (!attr->size)
		*attr = event_attr(pmu_of(device), event_name(event));
	fd = event_open(*attr, -1);
	if (fd < 0)
		errx(1, "cannot open %s: %s", event_name(event), strerror(-fd));
	event_enable(fd);
	return fd;
}

int count_all(const struct device *device, struct extpmu_mvp_run *run, __u64 counts[EVENTS])
{
	int error = 0;

	for (int first = 0; first < EVENTS; first += 2) {
		int pair[] = { first, (first + 1) % EVENTS };
		int fds[] = { enabled_event(device, pair[0]), enabled_event(device, pair[1]) };

		error = device_run(device, run);
		for (int i = 0; i < 2; i++) {
			counts[pair[i]] = event_count(fds[i]);
			close(fds[i]);
		}
	}
	return error;
}

struct extpmu_mvp_run noops_for_ms(unsigned int ms)
{
	return noops(1000, MVP_CLOCK_HZ / 1000000, ms);
}

struct extpmu_mvp_run endless(void)
{
	return (struct extpmu_mvp_run) {};
}

struct extpmu_mvp_run every_event(void)
{
	enum { SHARED, FAR, FARTHER };

	return (struct extpmu_mvp_run) { .program = {
		.arrays = {
			[SHARED] = { 0, { INT8 } },
			[FAR] = { 64, { INT8, DIM(50, 16) } },
			[FARTHER] = { 1024, { INT8, DIM(50, 32) } },
		},
		.loops = { { TIMES(3) }, { TIMES(11) }, { TIMES(17) }, { TIMES(7) } },
		.instructions = {
			{ 0, STORE(0, SHARED, 0), OP(NOOP) | BEGIN(0) },
			{ 0, LOAD0(1, SHARED, 0), OP(NOOP) },
			{ 0, LOAD0(1, FAR, STEP(1)), OP(NOOP) | BEGIN(1) | END(1) },
			{ 0, LOAD1(2, FARTHER, STEP(1)), OP(NOOP) | BEGIN(2) | END(2) },
			{ OPERANDS(3, 3, 0, 0), 0, OP(ADDC) | BEGIN(3) | END(3) | END(0) },
			{ 0, STORE(0, SHARED, 0), OP(NOOP) },
			{ 0, LOAD1(1, SHARED, 0), OP(NOOP) | ENDPROG },
		},
	} };
}

void must_run(const struct device *device, struct extpmu_mvp_run run)
{
	if (device_run(device, &run))
		err(1, "a program failed with flags %#x", run.result.flags);
}

static void ignore(int signal)
{
}

int run_until_signal(const struct device *device, struct extpmu_mvp_run *run, unsigned int ms)
{
	struct sigaction action = { .sa_handler = ignore, .sa_flags = SA_RESTART };
	struct itimerval timer = { .it_value = { ms / 1000, ms % 1000 * 1000 } };
	int error;

	run->options |= EXTPMU_MVP_INTERRUPTIBLE;
	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &timer, NULL);
	error = device_run(device, run);
	setitimer(ITIMER_REAL, &(struct itimerval) {}, NULL);
	return error;
}

struct reading difference(struct reading before, struct reading after)
{
	return (struct reading) {
		.count = after.count - before.count,
		.enabled_ns = after.enabled_ns - before.enabled_ns,
		.running_ns = after.running_ns - before.running_ns,
	};
}

double scaled(struct reading reading)
{
	if (!reading.running_ns)
		return NAN;
	return (double)reading.count * reading.enabled_ns / reading.running_ns;
}

pid_t run_in_child(const struct device *device, struct extpmu_mvp_run run)
{
	__u64 programs = model_tally(device, MVP_TALLY_PROGRAMS);
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (!child)
		_exit(device_run(device, &run));
	while (model_tally(device, MVP_TALLY_PROGRAMS) == programs)
		usleep(200);
	return child;
}

int wait_for(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child)
		err(1, "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
