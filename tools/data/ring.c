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

int ring_drain(struct ring *ring, const struct sample_event *event, sample_fn *take,
	       void *context)
{
	struct perf_event_mmap_page *page = ring->page;
	__u64 head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	struct perf_event_header header;
	char record[UINT16_MAX];
	int ret = 0;

	for (; tail < head && !ret; tail += header.size) {
		copy_out(&header, page, tail, sizeof(header));
		if (header.type != PERF_RECORD_SAMPLE)
			continue;
		copy_out(record, page, tail, header.size);
		ret = sample_unpack(event, record, take, context);
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
	return ret;
}

void ring_unmap(struct ring *ring)
{
	if (ring->page)
		munmap(ring->page, getpagesize() + ring->page->data_size);
	ring->page = NULL;
}
