/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf_event_open() and sysfs, for tests. A call that cannot fail on a working
 * system ends the test with a message when it does.
 */
#ifndef SELFTESTS_PERF_H
#define SELFTESTS_PERF_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"

#define NS_PER_MS 1000000ULL

/* Return: the file's first line, valid until the next call, or NULL. */
const char *pmu_file(const char *pmu, const char *name);
/* Return: 0 or an errno. */
int write_file(const char *path, const char *text);

/* ORs "term=value,..." into the config words, as the PMU's format files say. */
void attr_add_terms(struct perf_event_attr *attr, const char *pmu, const char *terms);
/* Disabled, and readable with event_read(). @event is a name in sysfs, or terms. */
struct perf_event_attr event_attr(const char *pmu, const char *event);

/* Return: a descriptor, or a negative errno. A group's members start enabled. */
int event_open_on(struct perf_event_attr attr, int pid, int cpu, int leader);
/* The same, system-wide. */
int event_open(struct perf_event_attr attr, int leader);
void event_enable(int fd);
void event_disable(int fd);

struct reading {
	__u64 count, enabled_ns, running_ns, lost_samples;
};

struct reading event_read(int fd);
__u64 event_count(int fd);

#define SAMPLE_TYPE \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

struct sample {
	struct perf_event_header header;
	__u64 ip;
	__u32 pid, tid;
	__u64 time;
	__u32 cpu, reserved;
	__u64 period;
};

/* With samples of SAMPLE_TYPE. */
struct perf_event_attr sampling_attr(const char *pmu, const char *event, __u64 period);

/* Room for 80,000 samples. Once full, it stays full. */
struct ring {
	struct perf_event_mmap_page *page;
	size_t position;
};

struct ring ring_map(int fd);
void ring_unmap(struct ring *ring);
/* Return: the next sample, or NULL if there is none yet. */
const struct sample *ring_next(struct ring *ring);

__u64 now_ns(void);
void sleep_ms(unsigned int ms);
/* How far to stretch periods and waits for a slow kernel: KERNEL_SLOWDOWN, or 1. */
unsigned int slowdown(void);
void run_on_cpu(int cpu);
void set_cpu_online(int cpu, bool online);

/* Whether the kernel has logged @text since log_mark(). Any message matches "". */
void log_mark(void);
bool log_has(const char *text);

#endif
