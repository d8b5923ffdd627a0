// SPDX-License-Identifier: GPL-2.0
/*
 * The length of a turn. An estimate is as good as the number of turns in which
 * the core worked, and each turn costs the reader an interrupt. So turns are short
 * for a core that works in short bursts, and long for one that only sleeps.
 */

#include <linux/minmax.h>

#include "pace.h"

#define SHORTEST_TURN_NS	(40 * NSEC_PER_USEC)
#define BUSY_TURN_NS		(250 * NSEC_PER_USEC)
#define LONGEST_TURN_NS		(4 * NSEC_PER_MSEC)

/* Long enough to hold a pass of a 20 Hz loop. */
#define WINDOW_NS		(64 * NSEC_PER_MSEC)
#define WANTED_TURNS_PER_WINDOW	192
/* So that a lone interrupt on an idle core costs the reader little. */
#define MAX_CHANGE_PER_WINDOW	4

void a53_pace_start(struct a53_pace *pace, u64 now)
{
	*pace = (struct a53_pace) { .turn_ns = BUSY_TURN_NS, .window_start_ns = now };
}

void a53_pace_note_turn(struct a53_pace *pace, bool worked, u64 now)
{
	u64 turn = pace->turn_ns;

	pace->working_turns += worked;
	if (now - pace->window_start_ns >= WINDOW_NS) {
		if (pace->working_turns)
			turn = max(turn * pace->working_turns / WANTED_TURNS_PER_WINDOW,
				   turn / MAX_CHANGE_PER_WINDOW);
		else
			turn *= MAX_CHANGE_PER_WINDOW;
		pace->window_start_ns = now;
		pace->working_turns = 0;
	}

	pace->turn_ns = clamp_t(u64, turn, SHORTEST_TURN_NS,
				worked && pace->was_working ? BUSY_TURN_NS : LONGEST_TURN_NS);
	pace->was_working = worked;
}
