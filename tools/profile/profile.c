// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "data/order.h"
#include "data/walk.h"
#include "pmu/cpu.h"
#include "profile/profile.h"
#include "util/alloc.h"
#include "util/quantile.h"
#include "util/text.h"

#define KNOWN_ADDRESSES		4096
/* Beyond so many, the median comes from a random choice of the intervals. */
#define MAX_KEPT_INTERVALS	1000000

/* These follow the imageset's functions. */
enum { UNKNOWN_FUNCTION, ASLEEP_FUNCTION, MADE_UP_FUNCTIONS };

/* An entry in the cache of the firmware's functions. */
struct known_address {
	__u64 address;
	size_t function;
	bool is_valid;
};

struct profile_walk {
	struct profile *profile;
	struct sample_order order;
	profile_fn *take;
	void *context;
};

static size_t firmware_function(struct profile *profile, __u64 address)
{
	struct known_address *known = &profile->known[address / 2 % KNOWN_ADDRESSES];

	if (!known->is_valid || known->address != address)
		*known = (struct known_address) {
			address, imageset_at(&profile->images, address).number, true,
		};
	return known->function;
}

const char *profile_function_name(const struct profile *profile, size_t function)
{
	size_t named = profile->images.function_count;

	if (function < named)
		return imageset_function(&profile->images, function).function->name;
	return function == named + ASLEEP_FUNCTION ? "[asleep]" : "[unknown]";
}

const char *profile_name(const struct profile *profile)
{
	const struct contents *contents = &profile->contents;

	return contents_thread_name(contents, contents->core.firmware_pid) ?: "[firmware]";
}

static int by_tid_and_name(const void *a, const void *b)
{
	const struct profile_task *first = a, *second = b;

	return COMPARE(first->tid, second->tid) ?: strcmp(first->name, second->name);
}

static struct profile_task *find_or_add_task(struct profile *profile, __u32 tid, const char *name)
{
	struct profile_task wanted = { .tid = tid, .name = (char *)name }, *task;
	struct profile_task **found = tfind(&wanted, &profile->task_tree, by_tid_and_name);

	if (found)
		return *found;
	task = checked(malloc(sizeof(*task)));
	*task = (struct profile_task) {
		.tid = tid, .name = text_of("%s", name), .number = profile->task_count,
	};
	checked(tsearch(task, &profile->task_tree, by_tid_and_name));
	profile->tasks = grow_array(profile->tasks, profile->task_count, sizeof(task));
	profile->tasks[profile->task_count++] = task;
	return task;
}

/* Threads that cannot be trusted to be tasks all have the name of their process. */
static struct profile_task *firmware_task(struct profile *profile, const struct sample *sample)
{
	const char *process, *name;

	if (profile->last_task && profile->last_task->tid == sample->tid)
		return profile->last_task;
	process = profile_name(profile);
	name = contents_thread_name(&profile->contents, sample->tid) ?: process;
	return find_or_add_task(profile, strcmp(name, process) ? sample->tid : sample->pid, name);
}

/* Return: where the event's count goes, or an error. */
static int column_of(struct profile *profile, const struct sample_event *event)
{
	for (size_t i = 0; i < profile->event_count; i++)
		if (profile->events[i] == event)
			return i;
	if (profile->event_count == MAX_PROFILE_EVENTS)
		return fail("at most %d events can be read with each sample", MAX_PROFILE_EVENTS);
	profile->events[profile->event_count] = event;
	return profile->event_count++;
}

static int take_counts(__u64 *counts, struct profile *profile, const struct sample *sample)
{
	for (size_t i = 0; i < sample->group_size; i++) {
		const struct sample_event *event = file_event(&profile->file, sample->counts[i].id);
		int column;

		if (!event || event == sample->event)
			continue;
		column = column_of(profile, event);
		if (column < 0)
			return column;
		counts[column] = sample->counts[i].value;
	}
	return 0;
}

static int resolve(const struct sample *source, void *context)
{
	const struct profile_walk *walk = context;
	struct profile *profile = walk->profile;
	size_t function;
	struct profile_sample sample = {
		.ns = source->time, .functions = &function, .depth = 1, .source = source,
		.asleep = source->ip == cpu_asleep_ip(),
	};

	function = sample.asleep ? profile->images.function_count + ASLEEP_FUNCTION :
				   firmware_function(profile, source->ip);
	profile->last_task = firmware_task(profile, source);
	sample.task = profile->last_task->number;
	return take_counts(sample.counts, profile, source) ?: walk->take(&sample, walk->context);
}

static int filter(const struct sample *sample, void *context)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	struct profile_walk *walk = context;

	if (attr->type != walk->profile->contents.core.pmu_type || !cpu_is_pc_event(attr) ||
	    !cpu_is_firmware_pid(sample->pid))
		return 0;
	return order_add(&walk->order, sample);
}

int profile_walk(struct profile *profile, profile_fn *take, void *context)
{
	struct profile_walk walk = {
		.profile = profile, .take = take, .context = context,
		.order = {
			.disorder_ns = profile->contents.core.disorder_ns,
			.take = resolve, .context = &walk,
		},
	};
	const struct visitor visitor = { .sample = filter, .context = &walk };

	return order_finish(&walk.order, file_walk(&profile->file, &visitor));
}

struct intervals {
	struct profile *profile;
	bool has_begun;
	__u64 *kept;
	size_t count, room;
	unsigned short seed[3];
};

static int add_interval(const struct profile_sample *sample, void *context)
{
	struct intervals *intervals = context;
	struct profile *profile = intervals->profile;

	if (intervals->has_begun) {
		size_t place = intervals->count++;

		if (place >= intervals->room)
			place = erand48(intervals->seed) * intervals->count;
		if (place < intervals->room)
			intervals->kept[place] = sample->ns - profile->last_ns;
	} else {
		profile->first_ns = sample->ns;
	}
	intervals->has_begun = true;
	profile->last_ns = sample->ns;
	return 0;
}

/* This first walk also meets all the tasks and events. */
static int find_period(struct profile *profile)
{
	size_t room = MIN(profile->contents.core.samples, MAX_KEPT_INTERVALS);
	__u64 *kept = checked(calloc(room, sizeof(*kept)));
	struct intervals intervals = { .profile = profile, .kept = kept, .room = room };
	int ret = profile_walk(profile, add_interval, &intervals);

	profile->period_ns = quantile(kept, MIN(intervals.count, room) ?: 1, 50) ?: 1;
	free(kept);
	return ret;
}

static int prepare_names(struct profile *profile)
{
	if (!profile->images.count)
		return fail("%s has no names; add them with 'extpmu symbolize'",
			    profile->file.path);
	profile->known = checked(calloc(KNOWN_ADDRESSES, sizeof(*profile->known)));
	profile->function_count = profile->images.function_count + MADE_UP_FUNCTIONS;
	return 0;
}

int profile_open(struct profile *profile, const char *path)
{
	int ret;

	*profile = (struct profile) {};
	ret = file_open(&profile->file, path) ?:
	      contents_read(&profile->contents, &profile->images, &profile->file) ?:
	      prepare_names(profile) ?: find_period(profile);
	if (ret)
		profile_close(profile);
	return ret;
}

static void free_task(void *node)
{
	struct profile_task *task = node;

	free(task->name);
	free(task);
}

void profile_close(struct profile *profile)
{
	tdestroy(profile->task_tree, free_task);
	free(profile->tasks);
	free(profile->known);
	contents_free(&profile->contents);
	imageset_close(&profile->images);
	file_close(&profile->file);
	*profile = (struct profile) {};
}
