// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/mvp-estimate.h"
#include "util/clock.h"
#include "util/error.h"

/* How far --exact lets the runs of its command differ. */
#define RUN_TOLERANCE 0.1

static const char long_program[] =
	"a long program was running at the start or end, or no counter was free";
static const char few_turns[] =
	"too few turns for some events; repeat the work, or use --exact";

const struct mvp_event mvp_events[MVP_EVENTS] = {
	{ 0, "mvp_run", "running" },
	{ 1, "mvp_cmd", "  issuing an instruction" },
	{ 4, "mvp_aluactive", "    with an ALU operation" },
	{ 3, "mvp_noop", "    without one" },
	{ 2, "mvp_stall", "  stalled, by causes that can overlap:" },
	{ 5, "mvp_pipestall", "    the ALU's pipeline" },
	{ 10, "mvp_busstall", "    the bus" },
	{ 7, "mvp_load0stall", "      load stream 0" },
	{ 8, "mvp_load1stall", "      load stream 1" },
	{ 9, "mvp_storestall", "      the store stream" },
	{ 6, "mvp_iofencestall", "    a memory hazard" },
	{ 13, "mvp_load0fencestall", "      load stream 0" },
	{ 14, "mvp_load1fencestall", "      load stream 1" },
	{ 11, "mvp_load0ahbstall", "  wait states on load port 0, hidden or not" },
	{ 12, "mvp_load1ahbstall", "  wait states on load port 1, hidden or not" },
};

size_t mvp_event_numbered(unsigned int number)
{
	size_t i = 0;

	while (i < MVP_EVENTS && mvp_events[i].number != number)
		i++;
	return i;
}

void mvp_take_estimates(struct mvp_figures *figures, const struct count *counts)
{
	const struct count *run = &counts[MVP_RUN];

	figures->held_back = run->running_ns > run->enabled_ns;
	figures->seconds = fmax(run->running_ns, run->enabled_ns) / NS_PER_SECOND;
	for (size_t i = 0; i < MVP_EVENTS; i++) {
		/* Every event is a part of mvp_run. */
		if (!run->value)
			figures->cycles[i] = 0;
		else if (figures->held_back && i != MVP_RUN)
			figures->cycles[i] = NAN;
		else
			figures->cycles[i] = counts[i].value;
	}
}

const char *mvp_reason_for_gaps(const struct mvp_figures *figures)
{
	if (isnan(figures->cycles[MVP_RUN]) || figures->held_back)
		return long_program;
	for (size_t i = 0; i < MVP_EVENTS; i++)
		if (isnan(figures->cycles[i]))
			return few_turns;
	return NULL;
}

int mvp_take_pair(struct mvp_figures *figures, const char *name, const struct count pair[2],
		  size_t first, size_t second)
{
	double run = first == MVP_RUN ? pair[0].value : figures->cycles[MVP_RUN];

	if (isnan(pair[0].value))
		return fail("--exact needs %s's counters to itself, and must start and end idle",
			    name);
	if (fmax(pair[0].value, pair[1].value) > (1 + RUN_TOLERANCE) * run ||
	    (second == MVP_RUN && pair[1].value < (1 - RUN_TOLERANCE) * run))
		return fail("--exact needs the same work in every run, but %s's differed", name);

	figures->seconds = pair->enabled_ns / NS_PER_SECOND;
	figures->cycles[first] = pair[0].value;
	figures->cycles[second] = pair[1].value;
	return 0;
}

double mvp_utilisation(const struct mvp_figures *figures, double clock_hz)
{
	return 100 * figures->cycles[MVP_RUN] / (clock_hz * figures->seconds);
}
