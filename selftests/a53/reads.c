// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "reads.h"

#define PERIOD_US (50 * slowdown())

void write_bytes(unsigned long address, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		__atomic_store_n((char *)board_map(address + i), bytes[i], __ATOMIC_RELAXED);
}

void run_task(int block, const char *name)
{
	write_bytes(BLOCK(block) + NAME_OFFSET, name, strlen(name) + 1);
	board_write64(CURRENT, BLOCK(block));
}

struct extpmu_a53_reads make_up_rtos(void)
{
	board_write64(NESTING, 0);
	board_write32(STARTED, 1);
	run_task(0, "first");
	return (struct extpmu_a53_reads) {
		.task_source = EXTPMU_A53_TASK_POINTER,
		.pointer_size = 8,
		.task_pointer = CURRENT,
		.name_offset = NAME_OFFSET,
		.name_size = NAME_SIZE,
		.state_count = 2,
		.states = { { { STARTED, 4 }, 0, 0 }, { { NESTING, 8 }, 1, -1 } },
	};
}

int open_device(const char *pmu)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/dev/%s", pmu);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int define_reads(const char *pmu, const struct extpmu_a53_reads *reads, int *file)
{
	int fd = open_device(pmu), id;

	if (fd < 0)
		return fd;
	id = ioctl(fd, EXTPMU_A53_DEFINE_READS, reads);
	if (id < 0) {
		id = -errno;
		close(fd);
	} else if (file) {
		*file = fd;
	}
	return id;
}

struct perf_event_attr reading_attr(const char *pmu, const char *event, __u64 period, int id)
{
	struct perf_event_attr attr = sampling_attr(pmu, event, period);
	char term[32];

	if (id < 0)
		errx(1, "cannot define the reads: %s", strerror(-id));
	snprintf(term, sizeof(term), "reads=%d", id);
	attr_add_terms(&attr, pmu, term);
	attr.sample_type |= PERF_SAMPLE_RAW;
	return attr;
}

struct sampler start_sampler(struct perf_event_attr attr)
{
	int fd = event_open(attr, -1);

	if (fd < 0)
		errx(1, "cannot sample: %s", strerror(-fd));
	return (struct sampler) { fd, ring_map(fd) };
}

struct sampler sample_with(const struct extpmu_a53_reads *reads)
{
	int file, id = define_reads(PMU, reads, &file);
	struct sampler sampler = start_sampler(reading_attr(PMU, "a53_pc", PERIOD_US * 1000, id));

	close(file);
	return sampler;
}

void stop_sampler(struct sampler *sampler)
{
	ring_unmap(&sampler->ring);
	close(sampler->fd);
}

struct seen next_seen(struct sampler *sampler)
{
	const struct sample *sample;
	struct seen seen = {};
	const char *raw;
	__u32 size;

	while (!(sample = ring_next(&sampler->ring)))
		usleep(2 * PERIOD_US);
	seen.ip = sample->ip;
	seen.pid = sample->pid;
	seen.tid = sample->tid;
	seen.thread = EXTPMU_A53_THREAD_OF(sample->tid);

	size = *(const __u32 *)(sample + 1);
	raw = (const char *)(sample + 1) + sizeof(size);
	if (size < sizeof(seen.record))
		return seen;
	memcpy(&seen.record, raw, sizeof(seen.record));
	raw += sizeof(seen.record);
	memcpy(seen.values, raw, 8 * seen.record.watch_count);
	memcpy(seen.name, raw + 8 * seen.record.watch_count, seen.record.name_length);

	size -= sizeof(seen.record) + 8 * seen.record.watch_count + seen.record.name_length;
	if (size >= 8)
		errx(1, "the raw data has %d bytes too many", size);
	return seen;
}

struct seen see_now(struct sampler *sampler)
{
	struct seen seen;

	count_samples(&sampler->ring);
	event_enable(sampler->fd);
	seen = next_seen(sampler);
	event_disable(sampler->fd);
	return seen;
}
