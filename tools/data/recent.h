/* SPDX-License-Identifier: GPL-2.0 */
/* The latest records of a run, in bounded memory. */
#ifndef TOOLS_DATA_RECENT_H
#define TOOLS_DATA_RECENT_H

#include "data/make.h"

/* It starts zeroed, but for @limit. */
struct recent {
	/* The most bytes that it may take, and how many it does. */
	size_t limit, size;
	/* The caller keeps this at the time of the latest sample. */
	__u64 now;
	/* No record that was added at a later time than this has been dropped. */
	__u64 dropped_until;

	/* private: */
	struct chunk *oldest, *newest;
	/* The records that describe the kernel, which are never repeated. */
	char *kept;
	size_t kept_size;
};

/* A record_fn, whose context is the struct recent. At the limit, the oldest records go. */
int recent_add(const struct perf_event_header *record, void *context);
/* Drops most of the records that were added before @time, and none that came later. */
void recent_drop_before(struct recent *recent, __u64 time);
/* Drops the oldest records until it has no more than @size bytes, or only the very latest. */
void recent_shrink(struct recent *recent, size_t size);
/* Hands over the records, from the oldest. @take may change them. */
int recent_replay(const struct recent *recent, record_fn *take, void *context);
void recent_free(struct recent *recent);

#endif
