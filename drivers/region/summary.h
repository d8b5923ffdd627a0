/* SPDX-License-Identifier: GPL-2.0 */
/* All statistics and a histogram, which any number of events fill and configfs shows. */
#ifndef EXTPMU_REGION_SUMMARY_H
#define EXTPMU_REGION_SUMMARY_H

#include "region.h"

/**
 * struct region_summary - one of a region's summaries
 * @users: the events that fill it
 * @starts: kept out of @figures, so that it needs no lock
 * @dropped: likewise
 * @missed: likewise
 * @lock: guards @figures. Only triggers take it; see &struct region_family.
 * @figures: the rest
 */
struct region_summary {
	atomic_t users;
	atomic64_t starts;
	atomic64_t dropped;
	atomic64_t missed;
	arch_spinlock_t lock;
	struct extpmu_region_summary figures;
};

int region_summary_check(struct perf_event *event);
int region_summary_open(struct perf_event *event);
void region_summary_add_pass(struct region_summary *summary, u64 count);
ssize_t region_summaries_copy(struct region *region, void *to, size_t size);
void region_summaries_free(struct region *region);

static inline struct region_summary *region_summary_get(struct region_summary *summary)
{
	atomic_inc(&summary->users);
	return summary;
}

/* The region keeps the figures, so that they can be read once they no longer change. */
static inline void region_summary_put(struct region_summary *summary)
{
	atomic_dec(&summary->users);
}

#endif
