/* SPDX-License-Identifier: GPL-2.0 */
/* Putting samples in the order of time, while holding back as few as possible. */
#ifndef TOOLS_DATA_ORDER_H
#define TOOLS_DATA_ORDER_H

#include "data/sample.h"

struct sample_order {
	/* No sample comes after one that is later by more than this. With 0, none is held. */
	__u64 disorder_ns;
	/* It gets the samples in order. */
	sample_fn *take;
	void *context;

	/* private: */
	struct held_sample *held;
	size_t count, sort_at;
};

int order_add(struct sample_order *order, const struct sample *sample);
/* Hands on the rest, unless @ret says that the walk has ended early. Return: as @take, or @ret. */
int order_finish(struct sample_order *order, int ret);

#endif
