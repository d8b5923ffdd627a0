/* SPDX-License-Identifier: GPL-2.0 */
/* For tests of a53_pc with the "batch" term. They need -icount. */
#ifndef SELFTESTS_A53_BATCHES_H
#define SELFTESTS_A53_BATCHES_H

#include <extpmu/a53.h>

#include "reads.h"

#define MEGAHERTZ_NS 1000

struct unpacked {
	__u64 time, ip;
	__u32 pid, tid, kernel, period, lost;
	/* The low half of the last watch, in the latest record. */
	__u32 watch;
	bool has_record;
};

/* Its times are those of now_ns(). */
struct perf_event_attr batch_attr(const char *pmu, __u64 period);

struct batches {
	unsigned int count;
	/* Sums, and the longest interval. */
	__u64 lost, sampled_ns, lost_ns, longest_ns;
	struct unpacked samples[80000];
};

/* Return: all that has come since the last call, valid until the next. */
const struct batches *unpack_batches(struct ring *ring);
/* Enables the event for so long. */
const struct batches *sample_for(struct sampler *sampler, unsigned int ms);

#endif
