/* SPDX-License-Identifier: GPL-2.0 */
/* How the time between two neighbouring samples is shared between them. */
#ifndef TOOLS_ANALYSIS_INTERVAL_H
#define TOOLS_ANALYSIS_INTERVAL_H

#include <linux/types.h>

/* The driver's samples are at most 1.5 periods apart, unless Linux delays one. */
#define GAP_PERIODS 3

/* The earlier sample stands for the time before this, and the later one for the time after. */
struct gap {
	__u64 from, to;
};

/* Return: the time that neither sample stands for. Mostly it is empty, and halfway. */
static inline struct gap gap_between(__u64 earlier, __u64 later, __u64 period_ns)
{
	__u64 interval = later - earlier;
	__u64 shared = interval > GAP_PERIODS * period_ns ? period_ns : interval;

	return (struct gap) { earlier + shared / 2, later - (shared - shared / 2) };
}

#endif
