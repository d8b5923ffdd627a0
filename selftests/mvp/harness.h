/* SPDX-License-Identifier: GPL-2.0 */
/* What the MVP's tests share: the model's back door, perf, and stock programs. */
#ifndef SELFTESTS_MVP_HARNESS_H
#define SELFTESTS_MVP_HARNESS_H

#include <sys/types.h>

#include "../../emulator/board/board.h"
#include "../lib/perf.h"
#include "../../emulator/qemu/models/mvp/mvp-control.h"
#include "layers.h"

#define BUFFER_SIZE	16384
#define COUNTER_RANGE	0x1000000ULL

enum event {
	RUN, CMD, STALL, NOOPS, ALUACTIVE, PIPESTALL, IOFENCESTALL, LOAD0STALL, LOAD1STALL,
	STORESTALL, BUSSTALL, LOAD0AHBSTALL, LOAD1AHBSTALL, LOAD0FENCESTALL, LOAD1FENCESTALL,
	EVENTS
};

enum reg {
	REG_IPVERSION = 0x000, REG_CFG = 0x00c, REG_STATUS = 0x010, REG_IF = 0x01c,
	REG_FAULTSTATUS = 0x024, REG_ALU0 = 0x064, REG_ARRAY0 = 0x084, REG_INSTR0 = 0x114,
	REG_CMD = 0x174,
	SET = 0x1000, CLR = 0x2000, TGL = 0x3000,
};

enum status { STATUS_RUNNING = 1, STATUS_IDLE = 4 };

__u32 reg_read(const struct device *device, unsigned int reg);
void reg_write(const struct device *device, unsigned int reg, __u32 value);
void model_set(const struct device *device, enum mvp_control_register reg, __u64 value);
/* Both count from when open_fresh() opened the device. */
__u64 model_tally(const struct device *device, enum mvp_tally tally);
__u64 model_total(const struct device *device, enum event event);

/* Opens a device, with the model's switches off and no window. */
struct device open_fresh(int number);
/* Makes any access outside the first @size bytes of the buffer a tallied bus error. */
void confine(const struct device *device, size_t size);

const char *pmu_of(const struct device *device);
const char *event_name(enum event event);
/* Return: the descriptor of an enabled event. */
int enabled_event(const struct device *device, enum event event);
struct reading difference(struct reading before, struct reading after);
/* Return: what perf stat would print, or NAN for <not counted>. */
double scaled(struct reading reading);
/* Runs the program once for each pair of events. Return: the last run's errno. */
int count_all(const struct device *device, struct extpmu_mvp_run *run, __u64 counts[EVENTS]);

/* A program of about 1 ms for each of @ms. */
struct extpmu_mvp_run noops_for_ms(unsigned int ms);
struct extpmu_mvp_run endless(void);
/* A short program that raises each event a different number of times. */
struct extpmu_mvp_run every_event(void);

/* Runs a program that must succeed. */
void must_run(const struct device *device, struct extpmu_mvp_run run);
/* Return: the errno of a program that is made interruptible, and gets a signal after @ms. */
int run_until_signal(const struct device *device, struct extpmu_mvp_run *run, unsigned int ms);
/* Returns once a child has started the program. The child's exit status is its errno. */
pid_t run_in_child(const struct device *device, struct extpmu_mvp_run run);
/* Return: the exit status, or 128 plus the signal. */
int wait_for(pid_t child);

/* generate.c. Both draw on random(). */
struct implied {
	__u64 instructions, noops;
};

struct extpmu_mvp_run random_program(struct implied *implied);
struct extpmu_mvp_run hostile_program(void);

#endif
