/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Splitting a core's samples into passes. A stretch is the time between two samples that
 * are outside any pass, and it is a pass if it has a sample. In a gap, where samples are
 * missing, the core may have done anything, so a pass with a gap has bounds for a length.
 */
#ifndef TOOLS_ANALYSIS_PASSES_H
#define TOOLS_ANALYSIS_PASSES_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/interval.h"

struct moment {
	__u64 ns;
	/* Whether the sample belongs to a pass, and whether the core had nothing to do. */
	bool inside, idle;
	/* A pass ends where this changes. */
	__u32 thread;
};

struct stretch {
	/* Its start and its length, if it went on through every gap. */
	__u64 from, ns;
	/* The time of its first sample, or else of the one before it. */
	__u64 first_ns;
	size_t samples, gaps;
	__u64 gap_ns;
	/* From the sample before it to the one after. It cannot be longer. */
	__u64 outer_ns;
	/* Whether the recording begins or ends in it, so that it may be longer after all. */
	bool open_start, open_end;

	/* private: */
	/* Its gaps that could hide a pause like those seen, and what shows before the last. */
	size_t wide_gaps;
	__u64 shown_before_ns;
};

/* What is kept of every pass. There can be millions. */
struct pass {
	__u64 from;
	__u64 ns:62, has_gaps:1, has_gap_at_edge:1;
	/* To its first sample from the one before, and from the last idle one. They saturate. */
	__u32 lead_ns, idle_ago_ns;
};

/* Samples of a pass with no gap between them. */
struct run {
	__u64 first_ns, last_ns;
	size_t samples;
};

struct passes {
	/* The median time between samples. */
	__u64 period_ns;

	/* Those that begin in the recording. All but perhaps the last also end in it. */
	struct pass *list;
	size_t starts;
	/* How many begin and end in it, and how many of those have a gap. */
	size_t count, with_gaps;
	/* Of those, if there are any. */
	struct pass shortest, typical;

	/* Of all stretches, the one of which the samples show the most. */
	struct stretch worst;
	/* The longest other that the gaps leave room for, which may have no samples. */
	struct stretch rival;
	/* The one with the greatest @outer_ns. */
	struct stretch loosest;
	/* The longest run, and the time that it stands for. Some pass is at least so long. */
	struct run longest_run;
	__u64 least_maximum_ns;

	/* In the order of time. */
	struct gap *gaps;
	size_t gap_count;
	size_t samples, samples_inside;
	/* How many passes have just one sample, and how many pauses between two passes. */
	size_t lone_passes, lone_pauses;
	bool saw_idle;
	/* When the recording ends. It may be set beforehand, if its last samples are missing. */
	__u64 end_ns;

	/* private: */
	struct moment last;
	struct stretch current;
	struct pass next;
	struct run run;
	__u64 run_from, outer_from, idle_ns, pause_from, shortest_pause_ns;
	size_t pause_samples;
};

void passes_start(struct passes *passes, __u64 period_ns);
/* In the order of time. */
void passes_add(struct passes *passes, struct moment moment);
/* Return: false unless there were samples both inside and outside. */
bool passes_finish(struct passes *passes);
void passes_free(struct passes *passes);

/* Return: the times of the samples on either side of a pass's start. */
struct gap pass_start(const struct passes *passes, const struct pass *pass);
/* Return: whether no gap hides when it started. */
bool pass_start_is_sharp(const struct passes *passes, const struct pass *pass);
/* Return: how many gaps end by the time @ns. */
size_t passes_gaps_before(const struct passes *passes, __u64 ns);

#endif
