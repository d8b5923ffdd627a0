/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Splitting a core's samples into the busy stretches between the idle ones. Only a
 * sample shows that the core was idle. In a gap, where samples are missing, it may have
 * been busy or idle, so a stretch with a gap has bounds in place of a length.
 */
#ifndef TOOLS_ANALYSIS_PASSES_H
#define TOOLS_ANALYSIS_PASSES_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

/* The driver's samples are at most 1.5 periods apart, unless Linux delays one. */
#define GAP_PERIODS 3

struct moment {
	__u64 ns;
	bool idle;
};

struct stretch {
	/* Its samples are those from @first up to, but without, @end. */
	size_t first, end;
	/* Whether the recording begins or ends in it, so that it may be longer. */
	bool open_start, open_end;
	/* Its length if the core was busy in every gap, and how much of that is gaps. */
	__u64 ns, gap_ns;
	size_t gaps;
	/* Its longest part that has no gap. */
	__u64 least_ns;
};

struct passes {
	/* In the order of time. */
	const struct moment *moments;
	size_t moment_count;
	/* The median time between samples. */
	__u64 period_ns;

	/* How many stretches begin and end in the recording, and how many of those have a gap. */
	size_t count, with_gaps;
	/* Of those, if there are any. */
	struct stretch shortest, typical;
	/* Of all stretches, the one in which the core was seen busy for longest. */
	struct stretch worst;
	/* Some stretch is at least this long. */
	__u64 least_maximum_ns;
	/* The longest other that the gaps leave room for, which may have no samples. */
	struct stretch rival;
};

/* Return: false unless the core was seen both idle and busy. */
bool passes_find(struct passes *passes, const struct moment *moments, size_t count);
/* Return: the time that a sample stands for, without any gap beside it. */
__u64 passes_weight(const struct passes *passes, size_t sample);

#endif
