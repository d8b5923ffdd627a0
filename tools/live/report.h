/* SPDX-License-Identifier: GPL-2.0 */
/* What a core did in one interval. All its text is its own, and is safe to print. */
#ifndef TOOLS_LIVE_REPORT_H
#define TOOLS_LIVE_REPORT_H

#include "analysis/stuck.h"
#include "live/gauges.h"

/* A sample of firmware does not tell EL0 from EL1. */
enum level { LEVEL_EL0, LEVEL_EL1, LEVEL_EL0_OR_EL1, LEVEL_EL2, LEVEL_EL3, LEVELS };

struct share {
	char *name;
	__u64 samples;
	/* Of a function: its address with the most samples. Of a task: whether it is idle. */
	struct place place;
	bool is_idle;
};

/* The largest first. */
struct shares {
	struct share *at;
	size_t count;
};

/* Its values are NULL if it has none that can be trusted. */
struct watched {
	char *name, *last, *least, *greatest;
};

struct report {
	/* At the end of the interval. */
	enum cpu_activity activity;
	/* Whether the core was off or in reset at some time in it. */
	bool went_down;
	__u64 samples, lost;

	/* The time outside the idle task or functions, and not asleep. It may be NAN. */
	double load_percent;
	struct gauge_values gauges;
	/* Samples by security state, with Secure as 1, and by level. */
	__u64 levels[2][LEVELS];

	/* Code that has no name counts by its address. */
	struct shares functions, tasks;
	struct watched watched[MAX_WATCHES];
	size_t watched_count;

	/* A core that moves may be idle all the same, if its idle loop is not a small one. */
	struct stuck_verdict stuck;
	/* Why something is withheld, one line each. */
	char **notes;
	size_t note_count;
};

/* Takes over @name. Return: the new share. */
struct share *shares_add(struct shares *shares, char *name, __u64 samples);
void shares_sort(struct shares *shares);
/* Takes over @text. */
void report_note(struct report *report, char *text);
double report_percent(const struct report *report, __u64 samples);
/* It leaves the report empty. */
void report_free(struct report *report);

#endif
