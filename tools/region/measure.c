// SPDX-License-Identifier: GPL-2.0
/*
 * The events that measure one source. The driver keeps the statistics, so they
 * are exact however fast passes come. Samples feed the histogram.
 */

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

#include "region/measure.h"

#define RING_BYTES (1024 * 1024)

/* All that holds an event, and so the region. */
static struct hold {
	int fd;
	void *mapping;
} *holds;
static size_t hold_count;

/* Return: a descriptor, or -1 with errno set. */
static int open_event(struct perf_event_attr attr, pid_t thread, int cpu, int leader,
		      bool enable_on_exec)
{
	int fd;

	attr.size = sizeof(attr);
	attr.inherit = 1;
	attr.disabled = 1;
	attr.enable_on_exec = enable_on_exec;
	fd = syscall(SYS_perf_event_open, &attr, thread, cpu, leader, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0) {
		holds = checked(reallocarray(holds, hold_count + 1, sizeof(*holds)));
		holds[hold_count++] = (struct hold) { .fd = fd };
	}
	return fd;
}

/* Return: false if the thread is gone. */
static bool open_source(const struct source *source, pid_t thread, bool enable_on_exec)
{
	int leader = -1;

	for (size_t i = 0; i < source->event_count; i++) {
		int fd = open_event(source->events[i], thread, -1, leader, enable_on_exec);

		if (fd < 0 && (errno == ESRCH || (i && errno == ENODEV)))
			return false;
		if (fd < 0 && (errno == ENOENT || errno == EOPNOTSUPP))
			errx(1, "this machine cannot count %s; task-clock works everywhere",
			     source->name);
		if (fd < 0)
			err(1, "cannot count %s in thread %d", source->name, thread);
		if (!i)
			leader = fd;
	}
	return true;
}

/* The driver takes the group that was opened last as the source. */
static int open_region_event(const struct source *source, struct perf_event_attr attr, int mode,
			     pid_t thread, int cpu, bool enable_on_exec)
{
	char *terms = text_of("id=%u,mode=%d,%s=%d", region_id(), mode,
			      source->subtracts ? "minus" : "plus",
			      (1 << (source->event_count - 1)) - 1);
	int fd;

	attr_from_terms(&attr, REGION_PMU, terms);
	free(terms);
	fd = open_event(attr, thread, cpu, -1, enable_on_exec);
	if (fd < 0 && errno != ESRCH)
		region_fail("cannot open the region");
	return fd;
}

/* All threads share one ring for each CPU. @fd is the event that was opened last. */
static void attach_to_ring(struct ring *ring, int fd)
{
	if (ring->page) {
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			err(1, "cannot share a buffer for samples");
		return;
	}
	ring->fd = fd;
	ring->page = mmap(NULL, getpagesize() + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			  0);
	if (ring->page == MAP_FAILED)
		err(1, "cannot map a buffer for samples");
	holds[hold_count - 1].mapping = ring->page;
}

void measurement_add_thread(struct measurement *measurement, pid_t thread, bool enable_on_exec)
{
	const struct perf_event_attr counting = {}, sampling = {
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	const struct source *source = &measurement->source;
	int cpus = get_nprocs_conf();
	struct thread_events events;

	if (!open_source(source, thread, enable_on_exec))
		return;
	for (int mode = 0; mode < REGION_MODES; mode++) {
		events.modes[mode] = open_region_event(source, counting, mode, thread, -1,
						       enable_on_exec);
		if (events.modes[mode] < 0)
			return;
	}

	if (!measurement->rings)
		measurement->rings = checked(calloc(cpus + 1, sizeof(struct ring)));
	for (int cpu = 0; cpu < cpus; cpu++) {
		int fd = open_region_event(source, sampling, EXTPMU_REGION_TOTAL, thread, cpu,
					   enable_on_exec);

		if (fd < 0)
			return;
		attach_to_ring(&measurement->rings[cpu], fd);
	}

	measurement->threads = checked(reallocarray(measurement->threads,
						    measurement->thread_count + 1, sizeof(events)));
	measurement->threads[measurement->thread_count++] = events;
}

/* Records are made of whole words, so no word straddles the end of the ring. */
static const void *word_at(const struct perf_event_mmap_page *page, __u64 position)
{
	return (const char *)page + page->data_offset + position % page->data_size;
}

static void drain(struct measurement *measurement, struct perf_event_mmap_page *page)
{
	__u64 head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;

	while (tail < head) {
		const struct perf_event_header *header = word_at(page, tail);
		const __u64 *time = word_at(page, tail + 8), *count = word_at(page, tail + 16);

		tail += header->size;
		if (header->type != PERF_RECORD_SAMPLE)
			continue;
		histogram_add(&measurement->histogram, *count);
		if (*time >= measurement->latest_time) {
			measurement->latest_time = *time;
			measurement->latest_count = *count;
		}
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
}

void measurement_take_samples(struct measurement *measurement)
{
	for (struct ring *ring = measurement->rings; ring && ring->page; ring++)
		drain(measurement, ring->page);
}

static void merge(__u64 *all, const __u64 *thread)
{
	if (thread[EXTPMU_REGION_PASSES]) {
		if (!all[EXTPMU_REGION_PASSES] ||
		    thread[EXTPMU_REGION_MIN] < all[EXTPMU_REGION_MIN])
			all[EXTPMU_REGION_MIN] = thread[EXTPMU_REGION_MIN];
		if (thread[EXTPMU_REGION_MAX] > all[EXTPMU_REGION_MAX])
			all[EXTPMU_REGION_MAX] = thread[EXTPMU_REGION_MAX];
		all[EXTPMU_REGION_NEW] = thread[EXTPMU_REGION_NEW];
	}
	all[EXTPMU_REGION_PASSES] += thread[EXTPMU_REGION_PASSES];
	all[EXTPMU_REGION_TOTAL] += thread[EXTPMU_REGION_TOTAL];
	all[EXTPMU_REGION_STARTS] += thread[EXTPMU_REGION_STARTS];
	all[EXTPMU_REGION_DROPPED] += thread[EXTPMU_REGION_DROPPED];
}

void measurement_finish(struct measurement *measurement)
{
	size_t threads_with_passes = 0;
	__u64 counts[REGION_MODES];

	for (size_t i = 0; i < measurement->thread_count; i++) {
		for (int mode = 0; mode < REGION_MODES; mode++)
			if (read(measurement->threads[i].modes[mode], &counts[mode],
				 sizeof(*counts)) != sizeof(*counts))
				err(1, "cannot read the counts of %s", measurement->source.name);
		merge(measurement->statistics, counts);
		threads_with_passes += !!counts[EXTPMU_REGION_PASSES];
	}

	measurement_take_samples(measurement);
	/* Only the samples tell which thread's latest pass came last. */
	if (threads_with_passes > 1)
		measurement->statistics[EXTPMU_REGION_NEW] = measurement->latest_count;
}

void measurements_close(void)
{
	while (hold_count) {
		const struct hold *hold = &holds[--hold_count];

		if (hold->mapping)
			munmap(hold->mapping, getpagesize() + RING_BYTES);
		close(hold->fd);
	}
}
