/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All events from two counters that can only be polled. Counter 0 keeps mvp_run, the others take
 * turns on counter 1, and each one's ratio to mvp_run in its own turns stands for the whole.
 */
#ifndef TOOLS_ANALYSIS_MVP_TURNS_H
#define TOOLS_ANALYSIS_MVP_TURNS_H

#include "analysis/mvp-estimate.h"

struct mvp_poll {
	__s64 ns;
	/* The totals of the two counters. */
	__u64 run, other;
	/* Whether the event whose turn it is was selected, and whether no program was running. */
	bool in_place, idle;
};

struct mvp_turns {
	/* The event to select, as an index of mvp_events. */
	size_t event;

	/* private: */
	enum { TURN_SELECTING, TURN_SETTLING, TURN_COUNTING } stage;
	size_t order[MVP_EVENTS - 1], position;
	struct mvp_poll last, start;
	bool has_moved, began_in_bursts;
	__s64 began_ns, moved_ns, bursts_until_ns, idle_ns, longest_program_ns;
	__u64 run_before_turn, largest_turn;
	/* Over each event's turns: x is the growth of mvp_run, and y that of the event. */
	struct turn_sums {
		double turns, x, y, xx, xy, yy;
	} sums[MVP_EVENTS];
};

/* The order of the turns comes from random(). */
void mvp_turns_begin(struct mvp_turns *turns, const struct mvp_poll *first);
void mvp_turns_add(struct mvp_turns *turns, const struct mvp_poll *poll);
/*
 * Fills in the @figures, which have mvp_run, from the turns since the last call.
 * Return: why some are missing, or NULL.
 */
const char *mvp_turns_take(struct mvp_turns *turns, struct mvp_figures *figures);

#endif
