// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/mvp-turns.h"
#include "util/alloc.h"
#include "util/clock.h"

#define SHORTEST_TURN_NS	(50 * NS_PER_MS)
#define LONGEST_TURN_NS		(4 * NS_PER_SECOND)
/* Longer turns cut periodic work less often, so they grow with the time measured. */
#define TURNS_SO_FAR		(6 * (MVP_EVENTS - 1))
/* Each change of event wastes a program, which is most likely a long one. */
#define PROGRAMS_PER_TURN	30

/* Work comes in bursts if it pauses for this long, and runs for less than that. */
#define PAUSE_NS		(20 * NS_PER_MS)
#define BURST_NS		(3 * NS_PER_SECOND)
/* The first pause may only be the wait for work that never pauses again. */
#define FIRST_BURST_NS		(500 * NS_PER_MS)

/* The handler adds this when a counter overflows, in the middle of a program. */
#define COUNTER_RANGE		0x1000000

#define MIN_TURNS		3
/* If one turn has more of the work than this, the other events have missed too much. */
#define MAX_TURN_SHARE		0.2
/* An estimate may be off by this part of itself, or by that part of mvp_run. */
#define TOLERANCE		0.1
#define SMALL_SHARE		0.002
/* If one event varies by so many tolerances, the others may just have missed the change. */
#define UNSTEADY		3

static const char few_turns[] =
	"too few turns for some events; measure for longer, or with a longer -I";
static const char unsteady[] =
	"the work varies too much from turn to turn; measure for longer, or steadier work";

/* In a new order each round, so that no rhythm of the work can favour an event. */
static void next_event(struct mvp_turns *turns)
{
	size_t position = turns->position++ % ARRAY_SIZE(turns->order);
	size_t pick = position + random() % (ARRAY_SIZE(turns->order) - position);

	turns->event = turns->order[pick];
	turns->order[pick] = turns->order[position];
	turns->order[position] = turns->event;
	turns->stage = TURN_SELECTING;
}

void mvp_turns_begin(struct mvp_turns *turns, const struct mvp_poll *first)
{
	*turns = (struct mvp_turns) {
		.last = *first, .began_ns = first->ns, .moved_ns = first->ns, .idle_ns = first->ns,
		.run_before_turn = first->run,
	};
	for (size_t i = 0; i < ARRAY_SIZE(turns->order); i++)
		turns->order[i] = MVP_RUN + 1 + i;
	next_event(turns);
}

static void note_rhythm(struct mvp_turns *turns, const struct mvp_poll *poll, bool ended)
{
	turns->has_moved |= ended;
	if (ended)
		turns->moved_ns = poll->ns;
	if (poll->idle || turns->last.idle)
		turns->idle_ns = poll->ns;
	if (poll->idle && turns->last.idle && poll->ns - turns->moved_ns >= PAUSE_NS)
		turns->bursts_until_ns = poll->ns + (turns->has_moved ? BURST_NS : FIRST_BURST_NS);
	turns->longest_program_ns = MAX(turns->longest_program_ns,
					poll->ns - MAX(turns->moved_ns, turns->idle_ns));
}

static __s64 turn_length(const struct mvp_turns *turns, __s64 now, bool in_bursts)
{
	__s64 ns = MAX(SHORTEST_TURN_NS, (now - turns->began_ns) / TURNS_SO_FAR);

	if (!in_bursts)
		ns = MAX(ns, PROGRAMS_PER_TURN * turns->longest_program_ns);
	return MIN(ns, LONGEST_TURN_NS);
}

/* With the work that was wasted at its start. */
static void note_size_of_turn(struct mvp_turns *turns)
{
	turns->largest_turn = MAX(turns->largest_turn, turns->last.run - turns->run_before_turn);
	turns->run_before_turn = turns->last.run;
}

static void end_turn(struct mvp_turns *turns, const struct mvp_poll *poll)
{
	struct turn_sums *sums = &turns->sums[turns->event];
	double x = poll->run - turns->start.run, y = poll->other - turns->start.other;

	sums->turns++;
	sums->x += x;
	sums->y += y;
	sums->xx += x * x;
	sums->xy += x * y;
	sums->yy += y * y;
	note_size_of_turn(turns);
	next_event(turns);
}

/*
 * A turn begins and ends at the same kind of point, or it would favour a part of the work: in a
 * pause if there are pauses, and otherwise just after a program. It takes two polls with the
 * new event to be sure that the program which ran during the change has ended.
 */
void mvp_turns_add(struct mvp_turns *turns, const struct mvp_poll *poll)
{
	bool ended = (poll->run - turns->last.run) % COUNTER_RANGE, in_bursts, at_edge;

	note_rhythm(turns, poll, ended);
	in_bursts = poll->ns < turns->bursts_until_ns;
	at_edge = turns->stage != TURN_SELECTING &&
		  (in_bursts ? !ended && poll->idle && turns->last.idle : ended);
	turns->last = *poll;

	if (!poll->in_place) {
		turns->stage = TURN_SELECTING;
	} else if (turns->stage != TURN_COUNTING || in_bursts != turns->began_in_bursts) {
		turns->stage = at_edge ? TURN_COUNTING : TURN_SETTLING;
		turns->start = *poll;
		turns->began_in_bursts = in_bursts;
	} else if (at_edge && poll->run != turns->start.run &&
		   poll->ns - turns->start.ns >= turn_length(turns, poll->ns, in_bursts)) {
		end_turn(turns, poll);
	}
}

/* Return: how far the ratio may be off, at about 95% confidence, in tolerances. */
static double uncertainty(const struct turn_sums *sums)
{
	double ratio = sums->y / sums->x, n = sums->turns;
	double squares = sums->yy - 2 * ratio * sums->xy + ratio * ratio * sums->xx;
	/* A little above Student's t. */
	double factor = 2 + 5 / (n - 1);

	return factor * sqrt(fmax(squares, 0) * n / (n - 1)) / sums->x /
	       fmax(TOLERANCE * ratio, SMALL_SHARE);
}

static const char *objection(const struct turn_sums *sums, bool is_unsteady)
{
	if (sums->turns < MIN_TURNS)
		return few_turns;
	return is_unsteady || uncertainty(sums) > 1 ? unsteady : NULL;
}

const char *mvp_turns_take(struct mvp_turns *turns, struct mvp_figures *figures)
{
	double run = figures->cycles[MVP_RUN];
	const char *reason = NULL;
	bool is_unsteady;

	note_size_of_turn(turns);
	is_unsteady = turns->largest_turn > MAX_TURN_SHARE * run;
	for (size_t i = MVP_RUN + 1; i < MVP_EVENTS; i++)
		is_unsteady |= turns->sums[i].turns >= MIN_TURNS &&
			       uncertainty(&turns->sums[i]) > UNSTEADY;

	for (size_t i = MVP_RUN + 1; i < MVP_EVENTS; i++) {
		const struct turn_sums *sums = &turns->sums[i];
		const char *why = run ? objection(sums, is_unsteady) : NULL;

		figures->cycles[i] = why ? NAN : run ? run * sums->y / sums->x : 0;
		reason = why ?: reason;
	}

	/* A turn that is under way has work of the interval that ends here. */
	memset(turns->sums, 0, sizeof(turns->sums));
	turns->began_ns = turns->last.ns;
	turns->largest_turn = 0;
	if (turns->stage == TURN_COUNTING && turns->last.run != turns->start.run)
		turns->stage = TURN_SETTLING;
	return reason;
}
