// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cmd/messages.h"
#include "cmd/stat-job.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/command.h"
#include "util/error.h"

#define NEVER LLONG_MAX

void print_metric(const struct metric *metric, const struct fields *fields)
{
	if (fields->separator)
		output_fields(stdout, fields, metric->value, metric->decimals, metric->unit,
			      metric->key);
	else if (isnan(metric->value))
		printf("%12s %-2s  %s\n", "n/a", "", metric->label);
	else
		printf("%12.*f %-2s  %s\n", metric->decimals, metric->value, metric->unit,
		       metric->label);
}

void stat_add_group(struct stat_job *job, const char *pmu, const char * const *events, size_t size,
		    bool pinned)
{
	struct counter_group group = { .pmu = pmu, .size = size, .pinned = pinned };

	memcpy(group.events, events, size * sizeof(*events));
	job->groups = grow_array(job->groups, job->group_count, sizeof(group));
	job->groups[job->group_count++] = group;
	job->count += size;
}

/* Return: an error if every group is refused. */
static int open_groups(struct stat_job *job)
{
	size_t opened = 0;

	for (size_t i = 0; i < job->group_count; i++)
		opened += !group_open(&job->groups[i]);
	if (!opened && job->groups[0].error == EACCES)
		return fail("%s; run as root", error_message());
	return opened ? 0 : fail("%s; 'extpmu status' may say why", error_message());
}

/*
 * Starting or stopping a group takes ten times as long as reading it. So the pinned ones count
 * from one reading to another, and a ratio of two of them covers the same work.
 */
static void start_groups(struct stat_job *job, struct group_reading *last)
{
	for (size_t i = 0; i < job->group_count; i++)
		group_enable(&job->groups[i], true);
	for (size_t i = 0; i < job->group_count; i++)
		if (job->groups[i].pinned)
			group_read(&job->groups[i], &last[i]);
}

static void stop_shared_groups(struct stat_job *job)
{
	for (size_t i = 0; i < job->group_count; i++)
		if (!job->groups[i].pinned)
			group_enable(&job->groups[i], false);
}

/* Reports what was counted since the readings in @last, which it brings up to date. */
static void report(struct stat_job *job, struct group_reading *last, const char *time)
{
	struct count *count = job->counts;

	for (size_t i = 0; i < job->group_count; i++) {
		struct group_reading reading = last[i];

		group_read(&job->groups[i], &reading);
		for (size_t member = 0; member < job->groups[i].size; member++, count++) {
			*count = count_between(&last[i], &reading, member, job->runs);
			count->error = job->groups[i].error;
		}
		last[i] = reading;
	}

	job->counted |= !isnan(job->counts[job->witness].value);
	if (job->report)
		job->report(job, time);
	fflush(stdout);
}

static void report_interval(struct stat_job *job, struct group_reading *last, __s64 ns)
{
	char time[32];

	snprintf(time, sizeof(time), "%lld.%09lld", ns / NS_PER_SECOND, ns % NS_PER_SECOND);
	report(job, last, time);
}

/* Return: what ended the run, which is WAKE_TIMEOUT if the output has failed. */
static enum wake watch(struct stat_job *job, struct command *command, struct group_reading *last,
		       __s64 start)
{
	__s64 interval = job->options->interval_ms * NS_PER_MS;
	__s64 next_report = interval ? start + interval : NEVER;
	__s64 next_poll = job->poll ? start : NEVER;
	enum wake wake = WAKE_TIMEOUT;

	while (wake == WAKE_TIMEOUT) {
		__s64 now = monotonic_ns(), next;

		if (now >= next_poll) {
			__s64 pause = job->poll(job);

			next_poll = pause == FOR_EVER ? NEVER : now + pause;
		}
		if (now >= next_report) {
			report_interval(job, last, now - start);
			next_report += ((now - next_report) / interval + 1) * interval;
		}
		if (ferror(stdout))
			break;
		next = MIN(next_poll, next_report);
		now = monotonic_ns();
		wake = command_wait(command, -1, next == NEVER ? FOR_EVER : MAX(next - now, 0));
	}
	return wake;
}

int stat_run(struct stat_job *job)
{
	struct group_reading *last;
	struct command command;
	__s64 start = 0;

	last = checked(calloc(job->group_count, sizeof(*last)));
	job->counts = checked(reallocarray(job->counts, job->count, sizeof(*job->counts)));
	job->counted = false;
	job->runs = 0;
	watch_driver_messages();
	or_exit(open_groups(job));
	repeat_driver_messages();

	/* Once for all runs, because a driver judges its estimates at each stop. */
	do {
		or_exit(command_prepare(&command, job->options->command));
		if (!job->runs++) {
			start_groups(job, last);
			start = monotonic_ns();
		}
		or_exit(command_run(&command));
		job->interrupted = watch(job, &command, last, start) != WAKE_CHILD;
		command_stop(&command);
	} while (job->runs < job->options->runs && !job->interrupted);
	stop_shared_groups(job);

	if (job->options->interval_ms)
		report_interval(job, last, monotonic_ns() - start);
	else
		report(job, last, NULL);
	for (size_t i = 0; i < job->group_count; i++)
		group_close(&job->groups[i]);
	repeat_driver_messages();
	free(last);
	command_reap(&command);
	return command.status;
}
