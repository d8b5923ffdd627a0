/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_EXTPMU_REGION_H
#define _UAPI_EXTPMU_REGION_H

#include <linux/types.h>

/* The folder of configfs that holds the regions. */
#define EXTPMU_REGION_FOLDER	"extpmu-region"
#define EXTPMU_REGION_LIMIT	1024
/* The points that one outline can have. */
#define EXTPMU_REGION_POINT_LIMIT 4096

/* Values of the "mode" term. */
enum extpmu_region_mode {
	EXTPMU_REGION_TOTAL	= 0,
	EXTPMU_REGION_PASSES	= 1,
	EXTPMU_REGION_NEW	= 2,
	EXTPMU_REGION_MIN	= 3,
	EXTPMU_REGION_MAX	= 4,
	EXTPMU_REGION_STARTS	= 5,
	EXTPMU_REGION_DROPPED	= 6,
	EXTPMU_REGION_STRAYS	= 7,
};

/* The greatest value of the "summary" term. */
#define EXTPMU_REGION_SUMMARIES	64

/* The histogram is exact below 256. Above, a bucket spans at most 1/128 of its counts. */
#define EXTPMU_REGION_STEP_BITS	7
#define EXTPMU_REGION_BUCKETS	((64 - EXTPMU_REGION_STEP_BITS + 1) << EXTPMU_REGION_STEP_BITS)

/**
 * struct extpmu_region_summary - all statistics of the events that have one "summary" term
 * @starts: the starts, whether or not their passes ended
 * @dropped: the passes that ended with no count, and so are in none of the rest
 * @missed: the times that a trigger may have failed to fire
 * @passes: the passes that were counted
 * @latest: the count of the latest
 * @min: the least count
 * @max: the greatest
 * @total: their sum
 * @buckets: the passes, by extpmu_region_bucket() of their count
 */
struct extpmu_region_summary {
	__u64 starts;
	__u64 dropped;
	__u64 missed;
	__u64 passes;
	__u64 latest;
	__u64 min;
	__u64 max;
	__u64 total;
	__u64 buckets[EXTPMU_REGION_BUCKETS];
};

/* As in floating point: an exponent, then the bits that follow the leading one. */
static inline unsigned int extpmu_region_bucket(__u64 count)
{
	int shift = 63 - EXTPMU_REGION_STEP_BITS -
		    __builtin_clzll(count | 1 << EXTPMU_REGION_STEP_BITS);

	return (shift << EXTPMU_REGION_STEP_BITS) + (count >> shift);
}

#endif
