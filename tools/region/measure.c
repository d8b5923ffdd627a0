// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

#include "pmu/event.h"
#include "pmu/region.h"
#include "region/measure.h"
#include "util/alloc.h"
#include "util/text.h"

#define RING_BYTES (1024 * 1024)

/* Like an error, this ends the work on a thread. */
#define THREAD_GONE (-ESRCH)

static const struct sample_event pass_event = {
	.attr = {
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	},
};

/* Return: a descriptor, or -1 with errno set. */
static int open_event(struct measurement *measurement, const struct measured_thread *thread,
		      struct perf_event_attr attr, int cpu, int leader)
{
	int fd;

	attr.inherit = 1;
	attr.disabled = 1;
	attr.enable_on_exec = thread->enable_on_exec;
	fd = event_open(attr, thread->tid, cpu, leader);
	if (fd >= 0) {
		measurement->fds = grow_array(measurement->fds, measurement->fd_count, sizeof(fd));
		measurement->fds[measurement->fd_count++] = fd;
	}
	return fd;
}

static int open_source(struct measurement *measurement, const struct measured_thread *thread)
{
	const struct source *source = &measurement->source;
	int leader = -1;

	for (size_t i = 0; i < source->event_count; i++) {
		int fd = open_event(measurement, thread, source->events[i], -1, leader);

		if (fd < 0 && (errno == ESRCH || (i && errno == ENODEV)))
			return THREAD_GONE;
		if (fd < 0 && (errno == ENOENT || errno == EOPNOTSUPP))
			return fail("this machine cannot count %s; task-clock works everywhere",
				    source->name);
		if (fd < 0)
			return fail("cannot count %s in thread %d: %m", source->name, thread->tid);
		if (!i)
			leader = fd;
	}
	return 0;
}

/*
 * The driver takes the group that was opened last as the source.
 * Return: a descriptor, or an error.
 */
static int open_region_event(struct measurement *measurement, const struct measured_thread *thread,
			     struct perf_event_attr attr, int mode, int cpu)
{
	__autofree char *terms = text_of("id=%u,mode=%d,%s=%d", thread->region_id, mode,
					 measurement->source.subtracts ? "minus" : "plus",
					 (1 << (measurement->source.event_count - 1)) - 1);
	int ret = event_from_terms(&attr, region_pmu(), terms);

	if (ret)
		return ret;
	ret = open_event(measurement, thread, attr, cpu, -1);
	if (ret < 0)
		return errno == ESRCH ? THREAD_GONE : fail("cannot open the region: %m");
	return ret;
}

/* All threads share one ring for each CPU. */
static int open_sampling(struct measurement *measurement, const struct measured_thread *thread,
			 int cpu)
{
	int fd = open_region_event(measurement, thread, pass_event.attr, EXTPMU_REGION_TOTAL, cpu);
	struct ring *ring = &measurement->rings[cpu];

	if (fd < 0)
		return fd;
	if (!ring->page)
		return ring_map(ring, fd, RING_BYTES);
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		return fail("cannot share a buffer for samples: %m");
	return 0;
}

int measurement_add_thread(struct measurement *measurement, const struct measured_thread *thread)
{
	const struct perf_event_attr counting = {};
	int cpus = get_nprocs_conf(), ret = open_source(measurement, thread);
	struct thread_events events;

	if (!measurement->rings)
		measurement->rings = checked(calloc(cpus + 1, sizeof(struct ring)));
	for (int mode = 0; mode < REGION_MODES && ret >= 0; mode++) {
		ret = open_region_event(measurement, thread, counting, mode, -1);
		events.modes[mode] = ret;
	}
	for (int cpu = 0; cpu < cpus && ret >= 0; cpu++)
		ret = open_sampling(measurement, thread, cpu);
	if (ret < 0)
		return ret == THREAD_GONE ? 0 : ret;

	measurement->threads = grow_array(measurement->threads, measurement->thread_count,
					  sizeof(events));
	measurement->threads[measurement->thread_count++] = events;
	return 0;
}

struct relay {
	struct measurement *measurement;
	sample_fn *take;
	void *context;
};

static int note_latest(const struct sample *sample, void *context)
{
	const struct relay *relay = context;

	if (sample->time >= relay->measurement->latest_time) {
		relay->measurement->latest_time = sample->time;
		relay->measurement->latest_count = sample->period;
	}
	return relay->take(sample, relay->context);
}

int measurement_take_samples(struct measurement *measurement, sample_fn *take, void *context)
{
	struct relay relay = { measurement, take, context };
	int ret = 0;

	for (struct ring *ring = measurement->rings; !ret && ring && ring->page; ring++)
		ret = ring_drain(ring, &pass_event, note_latest, &relay);
	return ret;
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

int measurement_finish(struct measurement *measurement)
{
	size_t threads_with_passes = 0;
	__u64 counts[REGION_MODES];

	for (size_t i = 0; i < measurement->thread_count; i++) {
		for (int mode = 0; mode < REGION_MODES; mode++)
			if (read(measurement->threads[i].modes[mode], &counts[mode],
				 sizeof(*counts)) != sizeof(*counts))
				return fail("cannot read the counts of %s: %m",
					    measurement->source.name);
		merge(measurement->statistics, counts);
		threads_with_passes += !!counts[EXTPMU_REGION_PASSES];
	}

	/* Only the samples tell which thread's latest pass came last. */
	if (threads_with_passes > 1)
		measurement->statistics[EXTPMU_REGION_NEW] = measurement->latest_count;
	return 0;
}

void measurement_close(struct measurement *measurement)
{
	for (struct ring *ring = measurement->rings; ring && ring->page; ring++)
		ring_unmap(ring);
	while (measurement->fd_count)
		close(measurement->fds[--measurement->fd_count]);
	free(measurement->fds);
	free(measurement->rings);
	free(measurement->threads);
	measurement->fds = NULL;
	measurement->rings = NULL;
	measurement->threads = NULL;
}
