// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "data/batch.h"
#include "pmu/event.h"
#include "pmu/sysfs.h"
#include "selftest/bench.h"
#include "util/affinity.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/ping.h"
#include "util/text.h"

#define RING_SIZE		(512 << 10)
#define CALIBRATION_ROUNDS	32
/* Ahead of ordinary tasks, and behind the user's real-time ones. */
#define PRIORITY		1
#define PING_MS			100
#define TRIES			10

int bench_enter(struct bench *bench, const struct cpu_pmu *pmu)
{
	__s64 start;

	bench->pmu = pmu;
	bench->has_counters = file_says(pmu->path, "caps/counting", "1");
	if (!loop_exists())
		return fail("this extpmu was not built for AArch64");
	if (pmu_reader(pmu->path) == pmu->linux_cpu)
		return fail("no other CPU is online to watch it");
	if (!ping_cpu_at(pmu->linux_cpu, PRIORITY, PING_MS))
		return fail("a real-time task keeps CPU %d, so our loop cannot run there",
			    pmu->linux_cpu);

	sched_getaffinity(0, sizeof(bench->usual_cpus), &bench->usual_cpus);
	if (affinity_pin(0, pmu->linux_cpu))
		return fail("cannot run on CPU %d: %m", pmu->linux_cpu);
	/* A container may refuse this. The checks then only have to cope with more noise. */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { .sched_priority = PRIORITY });

	start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	loop_run(CALIBRATION_ROUNDS);
	bench->round_ns = (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) / CALIBRATION_ROUNDS;
	return 0;
}

void bench_leave(struct bench *bench)
{
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param) {});
	sched_setaffinity(0, sizeof(bench->usual_cpus), &bench->usual_cpus);
}

__u64 bench_rounds(const struct bench *bench, __u64 ns)
{
	return 1 + ns / bench->round_ns;
}

static int name_event(struct perf_event_attr *attr, const struct bench *bench, const char *event)
{
	__autofree char *name = text_of("%s%s", bench->pmu->prefix, event);

	return event_from_terms(attr, bench->pmu->path, name);
}

static int open_on(int cpu, const struct perf_event_attr *attr, const char *event)
{
	int fd = event_open(*attr, -1, cpu, -1);

	return fd < 0 ? fail("cannot open %s: %m; dmesg may say why", event) : fd;
}

int bench_count(const struct bench *bench, enum bench_event event, bool user_only)
{
	const char *name = event == BENCH_CYCLES ? "cpu_cycles" : "inst_retired";
	struct perf_event_attr attr = {
		.pinned = true, .exclude_kernel = user_only, .exclude_hv = user_only,
	};

	if (bench->has_counters)
		return name_event(&attr, bench, name) ?:
		       open_on(pmu_reader(bench->pmu->path), &attr, name);

	attr.type = PERF_TYPE_HARDWARE;
	attr.config = event == BENCH_CYCLES ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_INSTRUCTIONS;
	return open_on(bench->pmu->linux_cpu, &attr, name);
}

/* A pinned event that got no counter reads as empty. */
int bench_read(__u64 *count, int fd)
{
	if (read(fd, count, sizeof(*count)) != sizeof(*count))
		return fail("other events hold the core's counters");
	return 0;
}

static long preemptions(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nivcsw;
}

/* Never inlined, so that every call has the same instructions around the loop. */
__attribute__((__noipa__)) int bench_count_loop(__u64 *count, int fd, __u64 rounds)
{
	for (int i = 0; i < TRIES; i++) {
		long earlier = preemptions();
		__u64 before;

		if (bench_read(&before, fd))
			return -1;
		loop_run(rounds);
		if (bench_read(count, fd))
			return -1;
		*count -= before;
		/* The count includes the work of any task that got the core. */
		if (preemptions() == earlier)
			return 0;
	}
	return fail(BENCH_CROWDED);
}

int bench_sampler_open(struct bench_sampler *sampler, const struct bench *bench,
		       const char *event, __u64 period)
{
	struct perf_event_attr *attr = &sampler->event.attr;
	int fd;

	*sampler = (struct bench_sampler) {};
	attr->disabled = true;
	attr->sample_period = period;
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	if (name_event(attr, bench, event) || batch_adjust_attr(attr) < 0)
		return -1;

	fd = open_on(pmu_reader(bench->pmu->path), attr, event);
	if (fd < 0)
		return fd;
	if (!ring_map(&sampler->ring, fd, RING_SIZE))
		return 0;
	close(fd);
	return -1;
}

void bench_sampler_enable(struct bench_sampler *sampler, bool enable)
{
	ioctl(sampler->ring.fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static int add_sample(const struct sample *sample, void *context)
{
	struct loop_samples *samples = context;
	unsigned int part, instruction;

	if (!samples->taken++)
		samples->first_ns = sample->time;
	samples->last_ns = sample->time;
	if (sample->ip == cpu_asleep_ip())
		samples->hidden++;
	else
		samples->repeats += sample->ip == samples->last_ip;
	samples->last_ip = sample->ip;
	if (loop_locate(sample->ip, &part, &instruction)) {
		samples->in_loop++;
		samples->of_part[part]++;
		samples->of_instruction[instruction]++;
	}
	return 0;
}

int bench_sampler_drain(struct bench_sampler *sampler, struct loop_samples *samples)
{
	return ring_drain(&sampler->ring, &sampler->event, add_sample, samples);
}

void bench_sampler_close(struct bench_sampler *sampler)
{
	int fd = sampler->ring.fd;

	ring_unmap(&sampler->ring);
	close(fd);
}
