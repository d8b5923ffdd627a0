/* SPDX-License-Identifier: GPL-2.0 */
/* For tests of /dev/a53_pmu_N, and of the samples that read the firmware's memory. */
#ifndef SELFTESTS_A53_READS_H
#define SELFTESTS_A53_READS_H

#include <extpmu/a53.h>

#include "rig.h"

#define FIRMWARE_END	(FIRMWARE_BASE + FIRMWARE_SIZE)

/* A made-up RTOS, which a test plays itself, in memory that no firmware uses. */
#define CURRENT		(FIRMWARE_BASE + 0xe00000)
#define NESTING		(CURRENT + 8)
#define STARTED		(CURRENT + 20)
#define TICK		(CURRENT + 24)
#define BLOCK(n)	(CURRENT + 0x1000 + (n) * 0x80)
#define NAME_OFFSET	52
#define NAME_SIZE	16

#define BEFORE_START	EXTPMU_A53_THREAD_STATE(0)
#define IN_HANDLER	EXTPMU_A53_THREAD_STATE(1)

/* Starts that RTOS, with the task "first" running in BLOCK(0). Return: how to read it. */
struct extpmu_a53_reads make_up_rtos(void);
void write_bytes(unsigned long address, const char *bytes, size_t size);
void run_task(int block, const char *name);

/* Return: a descriptor, or a negative errno. */
int open_device(const char *pmu);
/* Return: an ID or a negative errno. The file that holds the ID stays open, in @file if given. */
int define_reads(const char *pmu, const struct extpmu_a53_reads *reads, int *file);
/* With raw data. */
struct perf_event_attr reading_attr(const char *pmu, const char *event, __u64 period, int id);

struct seen {
	__u64 ip;
	__u32 pid, tid, thread;
	struct extpmu_a53_record record;
	__u64 values[EXTPMU_A53_MAX_WATCHES];
	char name[EXTPMU_A53_MAX_NAME + 1];
};

struct sampler {
	int fd;
	struct ring ring;
};

struct sampler start_sampler(struct perf_event_attr attr);
/* The same for a53_pc on the firmware's core. */
struct sampler sample_with(const struct extpmu_a53_reads *reads);
void stop_sampler(struct sampler *sampler);
/* Waits for the next sample. */
struct seen next_seen(struct sampler *sampler);
/* Enables the event for just one more sample. */
struct seen see_now(struct sampler *sampler);

#endif
