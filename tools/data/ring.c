// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "data/batch.h"
#include "data/ring.h"
#include "util/error.h"

int ring_map(struct ring *ring, int fd, size_t size)
{
	void *page = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		return fail("cannot map a buffer for samples: %m");
	*ring = (struct ring) { .fd = fd, .page = page };
	return 0;
}

/* A record may straddle the end of the ring. */
static void copy_out(void *to, const struct perf_event_mmap_page *page, __u64 position, size_t size)
{
	const char *data = (const char *)page + page->data_offset;
	size_t offset = position % page->data_size, first = MIN(size, page->data_size - offset);

	memcpy(to, data + offset, first);
	memcpy((char *)to + first, data, size - first);
}

int ring_drain_records(struct ring *ring, record_fn *take, void *context)
{
	struct perf_event_mmap_page *page = ring->page;
	__u64 head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	union {
		struct perf_event_header header;
		__u64 words[(UINT16_MAX + 1) / sizeof(__u64)];
	} record;
	int ret = 0;

	for (; tail < head && !ret; tail += record.header.size) {
		copy_out(&record, page, tail, sizeof(record.header));
		copy_out(&record, page, tail, record.header.size);
		ret = take(&record.header, context);
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
	return ret;
}

struct sample_taker {
	const struct sample_event *event;
	sample_fn *take;
	void *context;
};

static int take_if_sample(const struct perf_event_header *record, void *context)
{
	const struct sample_taker *taker = context;

	if (record->type != PERF_RECORD_SAMPLE)
		return 0;
	return sample_unpack(taker->event, record, taker->take, taker->context);
}

int ring_drain(struct ring *ring, const struct sample_event *event, sample_fn *take,
	       void *context)
{
	return ring_drain_records(ring, take_if_sample,
				  &(struct sample_taker) { event, take, context });
}

void ring_unmap(struct ring *ring)
{
	if (ring->page)
		munmap(ring->page, getpagesize() + ring->page->data_size);
	ring->page = NULL;
}
