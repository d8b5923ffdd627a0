// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "data/order.h"
#include "util/alloc.h"
#include "util/error.h"

#define LEAST_BATCH	1024
/* perf's disorder is at most one ring buffer's worth. */
#define MAX_HELD	500000

struct held_sample {
	__u64 time;
	const struct sample_event *event;
	void *record;
};

static int by_time(const void *a, const void *b)
{
	const struct held_sample *first = a, *second = b;

	return COMPARE(first->time, second->time);
}

static int hand_on(const struct sample_order *order, const struct held_sample *held)
{
	struct sample sample;

	return sample_decode(&sample, held->event, held->record) ?:
	       order->take(&sample, order->context);
}

/* Hands on those that are at least @age_ns older than the latest. */
static int release(struct sample_order *order, __u64 age_ns)
{
	struct held_sample *held = order->held;
	size_t done = 0;
	int ret = 0;

	qsort(held, order->count, sizeof(*held), by_time);
	while (!ret && done < order->count &&
	       held[order->count - 1].time - held[done].time >= age_ns) {
		ret = hand_on(order, &held[done]);
		free(held[done++].record);
	}
	order->count -= done;
	memmove(held, held + done, order->count * sizeof(*held));
	return ret;
}

int order_add(struct sample_order *order, const struct sample *sample)
{
	static char record[UINT16_MAX];
	int size;

	if (!order->disorder_ns)
		return order->take(sample, order->context);
	if (order->count == order->sort_at) {
		int ret = order->count ? release(order, order->disorder_ns) : 0;

		if (ret)
			return ret;
		if (order->count > MAX_HELD)
			return fail("the recording has a sample over %d places out of order",
				    MAX_HELD);
		order->sort_at = 2 * order->count + LEAST_BATCH;
		order->held = checked(reallocarray(order->held, order->sort_at,
						   sizeof(*order->held)));
	}
	size = sample_encode(sample, record, sizeof(record));
	if (size < 0)
		return size;
	order->held[order->count++] = (struct held_sample) {
		sample->time, sample->event, memcpy(checked(malloc(size)), record, size),
	};
	return 0;
}

int order_finish(struct sample_order *order, int ret)
{
	if (!ret && order->count)
		ret = release(order, 0);
	while (order->count)
		free(order->held[--order->count].record);
	free(order->held);
	return ret;
}
