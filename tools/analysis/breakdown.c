// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/breakdown.h"
#include "analysis/interval.h"
#include "util/alloc.h"

#define PAST_ALL_SPANS 1

struct tally {
	struct breakdown *breakdown;
	const struct profile *profile;
	__u64 end;
	/* The sample before, whose list of functions has gone. */
	struct profile_sample last;
	size_t last_function;
};

static int by_place(const void *a, const void *b)
{
	const struct breakdown_row *first = a, *second = b;

	return COMPARE(first->task, second->task) ?: COMPARE(first->function, second->function);
}

static struct breakdown_row *row_of(struct breakdown_table *table, size_t task, size_t function)
{
	struct breakdown_row wanted = { .task = task, .function = function }, *row;
	struct breakdown_row **found = tfind(&wanted, &table->tree, by_place);

	if (found)
		return *found;
	row = checked(malloc(sizeof(*row)));
	*row = wanted;
	checked(tsearch(row, &table->tree, by_place));
	table->rows = grow_array(table->rows, table->count, sizeof(row));
	table->rows[table->count++] = row;
	return row;
}

static __u64 overlap(const struct breakdown_span *span, __u64 from, __u64 to)
{
	from = MAX(from, span->from);
	to = MIN(to, span->from + span->ns);
	return to > from ? to - from : 0;
}

static void charge(struct breakdown *breakdown, int span, size_t task, size_t function, __u64 ns)
{
	if (ns && span == LONGEST_WAIT)
		row_of(&breakdown->wait, task, function)->ns[span] += ns;
	else if (ns)
		row_of(&breakdown->passes, 0, function)->ns[span] += ns;
}

static void add_interval(struct tally *tally, int index, const struct profile_sample *sample)
{
	struct breakdown_span *span = &tally->breakdown->spans[index];
	const struct profile_sample *last = &tally->last;
	struct gap gap = gap_between(last->ns, sample->ns, tally->profile->period_ns);

	charge(tally->breakdown, index, last->activity.task, tally->last_function,
	       overlap(span, last->ns, gap.from));
	span->gap_ns += overlap(span, gap.from, gap.to);
	charge(tally->breakdown, index, sample->activity.task,
	       activity_innermost(&sample->activity), overlap(span, gap.to, sample->ns));
	for (size_t i = 0; i < tally->profile->event_count; i++)
		span->counts[i] += sample->counts[i] - last->counts[i];
}

static int add_sample(const struct profile_sample *sample, void *context)
{
	struct tally *tally = context;

	for (int i = 0; i < BREAKDOWN_SPANS; i++) {
		struct breakdown_span *span = &tally->breakdown->spans[i];

		span->samples += span->ns && sample->ns - span->from <= span->ns;
		if (overlap(span, tally->last.ns, sample->ns))
			add_interval(tally, i, sample);
	}
	tally->last = *sample;
	tally->last_function = activity_innermost(&sample->activity);
	return sample->ns > tally->end ? PAST_ALL_SPANS : 0;
}

static __s64 excess(const struct breakdown_row *row)
{
	return row->ns[WORST_PASS] - row->ns[TYPICAL_PASS];
}

static int by_excess(const void *a, const void *b)
{
	const struct breakdown_row * const *first = a, * const *second = b;

	return COMPARE(excess(*second), excess(*first)) ?: by_place(*first, *second);
}

static int by_wait(const void *a, const void *b)
{
	const struct breakdown_row *first = *(void * const *)a, *second = *(void * const *)b;

	return COMPARE(second->task_ns, first->task_ns) ?: COMPARE(first->task, second->task) ?:
	       COMPARE(second->ns[LONGEST_WAIT], first->ns[LONGEST_WAIT]);
}

static void add_up_tasks(struct breakdown_table *wait, size_t task_count)
{
	__autofree __u64 *totals = checked(calloc(task_count, sizeof(*totals)));

	for (size_t i = 0; i < wait->count; i++)
		totals[wait->rows[i]->task] += wait->rows[i]->ns[LONGEST_WAIT];
	for (size_t i = 0; i < wait->count; i++)
		wait->rows[i]->task_ns = totals[wait->rows[i]->task];
}

static void sort(struct breakdown_table *table, comparison_fn_t compare)
{
	if (table->count)
		qsort(table->rows, table->count, sizeof(*table->rows), compare);
}

int breakdown_find(struct breakdown *breakdown, struct profile *profile)
{
	struct tally tally = {
		.breakdown = breakdown, .profile = profile, .last.ns = profile->first_ns,
	};
	int ret;

	for (int i = 0; i < BREAKDOWN_SPANS; i++)
		tally.end = MAX(tally.end, breakdown->spans[i].from + breakdown->spans[i].ns);
	ret = profile_walk(profile, add_sample, &tally);
	sort(&breakdown->passes, by_excess);
	add_up_tasks(&breakdown->wait, profile->naming.task_count);
	sort(&breakdown->wait, by_wait);
	return ret == PAST_ALL_SPANS ? 0 : ret;
}

static void free_table(struct breakdown_table *table)
{
	tdestroy(table->tree, free);
	free(table->rows);
}

void breakdown_free(struct breakdown *breakdown)
{
	free_table(&breakdown->passes);
	free_table(&breakdown->wait);
}
