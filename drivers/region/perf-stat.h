/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf stat does what a program of one's own would not. It carries on when an event fails to
 * open, and it leaves a source to be multiplexed. family.c deals with its sums.
 */
#ifndef EXTPMU_REGION_PERF_STAT_H
#define EXTPMU_REGION_PERF_STAT_H

#include "region.h"

/* perf stat gives its events this sample type, although they never sample. */
static inline bool region_is_from_perf_stat(const struct perf_event *event)
{
	return !event->attr.sample_period && event->attr.sample_type == PERF_SAMPLE_IDENTIFIER;
}

bool region_stat_is_copy(const struct perf_event *event, const struct perf_event *previous);
void region_stat_check(struct perf_event *event);
void region_stat_pin(struct perf_event *event, const struct region_source *source);
int region_stat_finish(struct perf_event *event);

#endif
