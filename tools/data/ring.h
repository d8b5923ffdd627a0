/* SPDX-License-Identifier: GPL-2.0 */
/* The buffer in which the kernel leaves an event's samples. */
#ifndef TOOLS_DATA_RING_H
#define TOOLS_DATA_RING_H

#include "data/make.h"

struct ring {
	int fd;
	/* NULL until it is mapped. */
	struct perf_event_mmap_page *page;
};

/* @size must be a power of two, and at least a page. */
int ring_map(struct ring *ring, int fd, size_t size);
/* Hands over each waiting record, of any kind. */
int ring_drain_records(struct ring *ring, record_fn *take, void *context);
/* Hands over each waiting sample, which must be of @event or laid out alike. */
int ring_drain(struct ring *ring, const struct sample_event *event, sample_fn *take,
	       void *context);
void ring_unmap(struct ring *ring);

#endif
