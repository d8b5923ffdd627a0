// SPDX-License-Identifier: GPL-2.0
/*
 * The length of a turn. An estimate is as good as the number of turns in which
 * the core worked, and each turn costs the reader an interrupt. So turns are short
 * for a core that works in short bursts, and long for one that only sleeps.
 */

#include <linux/minmax.h>

#include "pace.h"

#define SHORTEST_TURN_NS	(20 * NSEC_PER_USEC)
/* Most turns are of sleep when they are that short, and these make up the cost. */
#define SHORTEST_SLEEP_NS	(40 * NSEC_PER_USEC)
#define BUSY_TURN_NS		(250 * NSEC_PER_USEC)
/* Shorter turns would not split less work than this, such as a lone interrupt. */
#define SPLITTABLE_CYCLES	25000

/* Long enough to hold a pass of a 20 Hz loop. */
#define WINDOW_NS		(64 * NSEC_PER_MSEC)
#define WANTED_TURNS_PER_WINDOW	192
#define MAX_CHANGE_PER_WINDOW	4

void a53_pace_start(struct a53_pace *pace, u64 now)
{
	*pace = (struct a53_pace) {
		.turn_ns = BUSY_TURN_NS,
		.next_ns = BUSY_TURN_NS,
		.window_start_ns = now,
	};
}

static u64 turn_after_window(const struct a53_pace *pace)
{
	u64 turn = pace->turn_ns, wanted = turn * pace->working_turns / WANTED_TURNS_PER_WINDOW;

	if (!pace->working_turns)
		return turn * MAX_CHANGE_PER_WINDOW;
	if (pace->work / pace->working_turns < SPLITTABLE_CYCLES)
		return max(wanted, turn);
	return max(wanted, turn / MAX_CHANGE_PER_WINDOW);
}

/* @work: the cycles in which the core was awake during the turn */
void a53_pace_note_turn(struct a53_pace *pace, u64 work, u64 now)
{
	bool working = work >= SPLITTABLE_CYCLES;

	pace->working_turns += work > 0;
	pace->work += work;
	if (now - pace->window_start_ns >= WINDOW_NS) {
		pace->turn_ns = turn_after_window(pace);
		pace->window_start_ns = now;
		pace->working_turns = 0;
		pace->work = 0;
	}

	pace->turn_ns = clamp_t(u64, pace->turn_ns, SHORTEST_TURN_NS,
				working && pace->was_working ? BUSY_TURN_NS : A53_LONGEST_TURN_NS);
	pace->was_working = working;
	pace->next_ns = work ? pace->turn_ns : max_t(u64, pace->turn_ns, SHORTEST_SLEEP_NS);
}
