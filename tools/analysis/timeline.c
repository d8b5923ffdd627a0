// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/interval.h"
#include "analysis/timeline.h"
#include "util/clock.h"

/*
 * A count differs in every sample. So its rate is the mean over a slice, or over this much
 * of a long one, and is given only if it has changed by more than this share.
 */
#define RATE_WINDOW_NS	NS_PER_MS
#define RATE_STEP	0.01

#define PAST_ALL_SPANS 1

struct open_slice {
	size_t function;
	__u64 from;
};

struct timeline {
	const struct profile *profile;
	const struct readings *readings;
	const struct timeline_sink *sink;
	/* The one that has the next sample, or that follows it. */
	const struct time_span *span, *spans_end;

	/* Its list of functions has gone. */
	struct profile_sample last;
	/* Those of the last sample, from the outermost on, unless it was outside the span. */
	struct open_slice slices[MAX_CHAIN_DEPTH + 1];
	size_t depth;

	long double values[MAX_WATCHES];
	bool has_values;

	/* The totals at the start of the present window, and the rates that were last given. */
	__u64 window_ns, counts[MAX_PROFILE_EVENTS];
	double rates[MAX_PROFILE_EVENTS];
};

static size_t function_at(const struct activity *now, size_t depth)
{
	return now->is_cut && !depth ? CUT_CALLERS : now->functions[depth - now->is_cut];
}

static void close_slices(struct timeline *timeline, size_t kept, __u64 ns)
{
	const struct timeline_sink *sink = timeline->sink;

	for (size_t i = kept; i < timeline->depth; i++)
		sink->slice(sink->context, timeline->last.activity.task,
			    timeline->slices[i].function, timeline->slices[i].from, ns);
	timeline->depth = kept;
}

/* Return: whether any slice has ended or begun. */
static bool follow_functions(struct timeline *timeline, const struct activity *now, __u64 ns)
{
	size_t depth = now->depth + now->is_cut, kept = 0;

	while (now->task == timeline->last.activity.task && kept < MIN(depth, timeline->depth) &&
	       timeline->slices[kept].function == function_at(now, kept))
		kept++;
	if (kept == depth && kept == timeline->depth)
		return false;

	close_slices(timeline, kept, ns);
	for (; timeline->depth < depth; timeline->depth++)
		timeline->slices[timeline->depth] = (struct open_slice) {
			function_at(now, timeline->depth), ns,
		};
	return true;
}

static void follow_values(struct timeline *timeline, const struct profile_sample *sample)
{
	long double values[MAX_WATCHES];
	const struct timeline_sink *sink = timeline->sink;

	if (!readings_values(values, timeline->readings, sample))
		return;
	for (size_t i = 0; i < timeline->readings->count; i++) {
		long double before = timeline->values[i];

		timeline->values[i] = values[i];
		if (!timeline->has_values ||
		    (values[i] != before && !(isnan(values[i]) && isnan(before))))
			sink->value(sink->context, i, sample->ns, values[i]);
	}
	timeline->has_values = true;
}

static void start_window(struct timeline *timeline, const struct profile_sample *sample)
{
	timeline->window_ns = sample->ns;
	memcpy(timeline->counts, sample->counts, sizeof(timeline->counts));
}

static void end_window(struct timeline *timeline, const struct profile_sample *sample)
{
	const struct timeline_sink *sink = timeline->sink;

	if (sample->ns == timeline->window_ns)
		return;
	for (size_t i = 0; i < timeline->profile->event_count; i++) {
		double rate = (sample->counts[i] - timeline->counts[i]) /
			      in_us(sample->ns - timeline->window_ns);

		if (fabs(rate - timeline->rates[i]) <= RATE_STEP * rate)
			continue;
		timeline->rates[i] = rate;
		sink->rate(sink->context, i, timeline->window_ns, rate);
	}
	start_window(timeline, sample);
}

static void enter_span(struct timeline *timeline, const struct profile_sample *sample)
{
	timeline->has_values = false;
	for (size_t i = 0; i < MAX_PROFILE_EVENTS; i++)
		timeline->rates[i] = NAN;
	start_window(timeline, sample);
}

static void stop_at(struct timeline *timeline, __u64 ns)
{
	if (!timeline->depth)
		return;
	close_slices(timeline, 0, ns);
	end_window(timeline, &timeline->last);
}

static void mark_gap(struct timeline *timeline, struct gap gap)
{
	gap.from = MAX(gap.from, timeline->span->from);
	gap.to = MIN(gap.to, timeline->span->to);
	if (gap.to > gap.from)
		timeline->sink->gap(timeline->sink->context, gap.from, gap.to);
}

static void add_within_span(struct timeline *timeline, const struct profile_sample *sample,
			    struct gap gap)
{
	bool has_changed;

	if (!timeline->depth)
		enter_span(timeline, sample);
	else if (gap.to > gap.from)
		stop_at(timeline, gap.from);
	has_changed = follow_functions(timeline, &sample->activity,
				       MAX(gap.to, timeline->span->from));

	/* The interval in which a slice ends belongs to neither rate, so it gets its own. */
	if (has_changed && timeline->last.ns > timeline->window_ns)
		end_window(timeline, &timeline->last);
	if (has_changed || sample->ns - timeline->window_ns >= RATE_WINDOW_NS)
		end_window(timeline, sample);
	follow_values(timeline, sample);
}

static int add_sample(const struct profile_sample *sample, void *context)
{
	struct timeline *timeline = context;
	struct gap gap = gap_between(timeline->last.ns, sample->ns, timeline->profile->period_ns);

	mark_gap(timeline, gap);
	while (sample->ns > timeline->span->to) {
		stop_at(timeline, MIN(gap.from, timeline->span->to));
		if (++timeline->span == timeline->spans_end)
			return PAST_ALL_SPANS;
		mark_gap(timeline, gap);
	}
	if (sample->ns >= timeline->span->from)
		add_within_span(timeline, sample, gap);
	timeline->last = *sample;
	return 0;
}

int timeline_walk(struct profile *profile, const struct readings *readings,
		  const struct time_spans *spans, const struct timeline_sink *sink)
{
	struct timeline timeline = {
		.profile = profile, .readings = readings, .sink = sink,
		.span = spans->list, .spans_end = spans->list + spans->count,
		.last.ns = profile->first_ns,
	};
	int ret = profile_walk(profile, add_sample, &timeline);
	struct gap last = gap_between(profile->last_ns, profile->end_ns, profile->period_ns);

	stop_at(&timeline, timeline.last.ns);
	for (; !ret && last.to > last.from && timeline.span < timeline.spans_end; timeline.span++)
		mark_gap(&timeline, (struct gap) { last.from, profile->end_ns });
	return ret == PAST_ALL_SPANS ? 0 : ret;
}
