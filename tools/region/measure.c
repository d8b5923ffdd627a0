// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "pmu/event.h"
#include "pmu/region.h"
#include "region/measure.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

/* For the files that the tool has open beside the events and the regions' locks. */
#define SPARE_DESCRIPTORS 32

/* Like an error, this ends the work on a thread. */
#define THREAD_GONE (-ESRCH)

/* Return: a descriptor, or -1 with errno set. */
static int open_event(struct measurement *measurement, pid_t thread, struct perf_event_attr attr,
		      int leader)
{
	int fd;

	attr.inherit = 1;
	attr.disabled = 1;
	attr.enable_on_exec = measurement->enable_on_exec;
	fd = event_open(attr, thread, -1, leader);
	if (fd >= 0) {
		measurement->fds = grow_array(measurement->fds, measurement->fd_count, sizeof(fd));
		measurement->fds[measurement->fd_count++] = fd;
	}
	return fd;
}

static void close_from(struct measurement *measurement, size_t first)
{
	while (measurement->fd_count > first)
		close(measurement->fds[--measurement->fd_count]);
}

static int open_source(struct measurement *measurement, pid_t thread, const struct source *source)
{
	int leader = -1;

	for (size_t i = 0; i < source->event_count; i++) {
		struct perf_event_attr attr = source->events[i];
		int fd;

		/* If it took turns with others, the longest passes would be the first to go. */
		attr.pinned = !i;
		fd = open_event(measurement, thread, attr, leader);
		if (fd < 0 && (errno == ESRCH || (i && errno == ENODEV)))
			return THREAD_GONE;
		if (fd < 0 && (errno == ENOENT || errno == EOPNOTSUPP))
			return fail("this machine cannot count %s; " WALL_TIME
				    " and task-clock work everywhere", source->name);
		if (fd < 0)
			return fail("cannot count %s in thread %d: %m", source->name, thread);
		if (!i)
			leader = fd;
	}
	return 0;
}

/*
 * The driver takes the group that was opened last as the source.
 * Return: 1, or 0 if the thread has inherited such an event already, or an error.
 */
static int open_summary(struct measurement *measurement, pid_t thread, const struct region *region,
			const struct source *source)
{
	__autofree char *terms = text_of("id=%u,mode=%d,summary=%td,wall_time=%d,%s=%d", region->id,
					 EXTPMU_REGION_STRAYS, source - measurement->sources + 1,
					 !source->event_count, source->subtracts ? "minus" : "plus",
					 ((1 << source->event_count) - 1) >> 1);
	struct perf_event_attr attr = {};
	int ret = event_from_terms(&attr, region_pmu(), terms);

	if (ret)
		return ret;
	if (open_event(measurement, thread, attr, -1) >= 0)
		return 1;
	if (errno == EEXIST)
		return 0;
	return errno == ESRCH ? THREAD_GONE : fail("cannot open the region: %m");
}

static int add_source(struct measurement *measurement, pid_t thread, const struct source *source)
{
	size_t first = measurement->fd_count;
	int ret = open_source(measurement, thread, source);
	bool needed = false;

	for (size_t i = 0; i < measurement->region_count && ret >= 0; i++) {
		ret = open_summary(measurement, thread, &measurement->regions[i], source);
		needed |= ret > 0;
	}
	if (!needed)
		close_from(measurement, first);
	return ret < 0 ? ret : 0;
}

static int add_thread(struct measurement *measurement, pid_t thread)
{
	int ret = 0;

	for (size_t i = 0; i < measurement->source_count && !ret; i++)
		ret = add_source(measurement, thread, &measurement->sources[i]);
	return ret == THREAD_GONE ? 0 : ret;
}

static int allow_descriptors(const struct measurement *measurement, size_t threads)
{
	rlim_t needed = SPARE_DESCRIPTORS + measurement->region_count + measurement->fd_count;
	struct rlimit limit, raised;

	needed += threads * measurement->source_count * measurement->region_count;
	for (size_t i = 0; i < measurement->source_count; i++)
		needed += threads * measurement->sources[i].event_count;

	getrlimit(RLIMIT_NOFILE, &limit);
	raised.rlim_max = limit.rlim_max > needed ? limit.rlim_max : needed;
	raised.rlim_cur = raised.rlim_max;
	if (setrlimit(RLIMIT_NOFILE, &raised) && needed > limit.rlim_cur)
		return fail("%zu threads need %llu file descriptors; allow 'ulimit -n %llu'",
			    measurement->thread_count + threads, (__u64)needed, (__u64)needed);
	return 0;
}

/* Return: the number of threads that were not known yet, now at the end of the list. */
static size_t list_new_threads(struct measurement *measurement, pid_t pid)
{
	glob_t found = find_paths("/proc/%d/task/*", pid);
	size_t known = measurement->thread_count, count = known;

	for (size_t i = 0; i < found.gl_pathc; i++) {
		__u64 thread = atoi(basename(found.gl_pathv[i]));

		if (known &&
		    bsearch(&thread, measurement->threads, known, sizeof(thread), compare_u64))
			continue;
		measurement->threads = grow_array(measurement->threads, count, sizeof(thread));
		measurement->threads[count++] = thread;
	}
	globfree(&found);
	return count - known;
}

/* A thread that has no events yet can create another, so this goes on until all had them. */
int measurement_attach(struct measurement *measurement, pid_t pid)
{
	size_t fds_before;
	int ret;

	if (measurement->source_count > EXTPMU_REGION_SUMMARIES)
		return fail_usage("at most %d events can be measured at once",
				  EXTPMU_REGION_SUMMARIES);
	do {
		size_t added = list_new_threads(measurement, pid);

		if (!added && !measurement->thread_count)
			return fail("cannot list the threads of process %d", pid);
		fds_before = measurement->fd_count;
		ret = allow_descriptors(measurement, added);
		for (; added && !ret; added--, measurement->thread_count++)
			ret = add_thread(measurement,
					 measurement->threads[measurement->thread_count]);
		qsort(measurement->threads, measurement->thread_count, sizeof(__u64), compare_u64);
	} while (!ret && measurement->fd_count > fds_before);

	if (!ret && !measurement->fd_count)
		return fail("process %d has ended", pid);
	return ret;
}

void measurement_close(struct measurement *measurement)
{
	close_from(measurement, 0);
	free(measurement->fds);
	free(measurement->threads);
	measurement->fds = NULL;
	measurement->threads = NULL;
	measurement->thread_count = 0;
}

int measurement_read(const struct measurement *measurement, const struct region *region,
		     struct extpmu_region_summary *summaries)
{
	__autofree char *path = text_of("%s/summaries", region->folder);
	int fd = open(path, O_RDONLY | O_CLOEXEC), ret = 0;

	/* The file ends at the last summary that ever had an event. */
	memset(summaries, 0, measurement->source_count * sizeof(*summaries));
	if (fd < 0 || read(fd, summaries, measurement->source_count * sizeof(*summaries)) < 0)
		ret = fail("cannot read %s: %m", path);
	if (fd >= 0)
		close(fd);
	return ret;
}
