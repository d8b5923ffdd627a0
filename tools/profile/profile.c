// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "data/order.h"
#include "data/walk.h"
#include "pmu/cpu.h"
#include "profile/profile.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/quantile.h"

/* Beyond so many, the median comes from a random choice of the intervals. */
#define MAX_KEPT_INTERVALS	1000000

struct profile_walk {
	struct profile *profile;
	struct sample_order order;
	profile_fn *take;
	void *context;
};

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
	struct profile_sample sample = {
		.ns = source->time, .activity = naming_find(&profile->naming, source),
		.source = source,
	};

	return take_counts(sample.counts, profile, source) ?: walk->take(&sample, walk->context);
}

static int filter(const struct sample *sample, void *context)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	struct profile_walk *walk = context;

	if (attr->type != walk->profile->naming.contents.core.pmu_type || !cpu_is_pc_event(attr))
		return 0;
	return order_add(&walk->order, sample);
}

int profile_walk(struct profile *profile, profile_fn *take, void *context)
{
	struct profile_walk walk = {
		.profile = profile, .take = take, .context = context,
		.order = {
			.disorder_ns = profile->naming.contents.core.disorder_ns,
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

/* This first walk also meets all the tasks, functions and events. */
static int find_period(struct profile *profile)
{
	size_t room = MIN(profile->naming.contents.core.samples, MAX_KEPT_INTERVALS);
	__u64 *kept = checked(calloc(room, sizeof(*kept)));
	struct intervals intervals = { .profile = profile, .kept = kept, .room = room };
	int ret = profile_walk(profile, add_interval, &intervals);

	profile->period_ns = quantile(kept, MIN(intervals.count, room) ?: 1, 50) ?: 1;
	profile->end_ns = MAX(profile->last_ns, profile->naming.contents.core.lost_until_ns);
	free(kept);
	return ret;
}

int profile_open(struct profile *profile, const char *path)
{
	int ret;

	*profile = (struct profile) {};
	ret = file_open(&profile->file, path) ?: naming_open(&profile->naming, &profile->file) ?:
	      find_period(profile);
	if (ret)
		profile_close(profile);
	return ret;
}

void profile_close(struct profile *profile)
{
	naming_close(&profile->naming);
	file_close(&profile->file);
	*profile = (struct profile) {};
}
