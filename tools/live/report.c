// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "live/report.h"
#include "util/alloc.h"
#include "util/text.h"

struct share *shares_add(struct shares *shares, char *name, __u64 samples)
{
	struct share *share;

	shares->at = grow_array(shares->at, shares->count, sizeof(*share));
	share = &shares->at[shares->count++];
	share->name = name;
	share->samples = samples;
	return share;
}

static int largest_first(const void *a, const void *b)
{
	const struct share *first = a, *second = b;

	return COMPARE(second->samples, first->samples) ?: strcmp(first->name, second->name);
}

void shares_sort(struct shares *shares)
{
	if (shares->count)
		qsort(shares->at, shares->count, sizeof(*shares->at), largest_first);
}

static void shares_free(struct shares *shares)
{
	for (size_t i = 0; i < shares->count; i++)
		free(shares->at[i].name);
	free(shares->at);
}

void report_note(struct report *report, char *text)
{
	report->notes = grow_array(report->notes, report->note_count, sizeof(text));
	report->notes[report->note_count++] = printable(text);
	free(text);
}

double report_percent(const struct report *report, __u64 samples)
{
	return 100.0 * samples / report->samples;
}

void report_free(struct report *report)
{
	shares_free(&report->functions);
	shares_free(&report->tasks);
	for (struct watched *at = report->watched; at < report->watched + MAX_WATCHES; at++) {
		free(at->name);
		free(at->last);
		free(at->least);
		free(at->greatest);
	}
	for (size_t i = 0; i < report->note_count; i++)
		free(report->notes[i]);
	free(report->notes);
	*report = (struct report) {};
}
