// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/verdict.h"
#include "util/clock.h"
#include "util/text.h"

#define ONE_IN_A_MILLION 0.000001

#define verdict_of(outcome, ...) ((struct verdict) { outcome, text_of(__VA_ARGS__) })

/*
 * If the samples are too far apart to show each pause, several passes look like one. Many
 * passes or pauses then have a single sample, and a run counts only if it is too long to
 * have come about by chance.
 */
static bool may_be_several_passes(const struct passes *passes, const struct run *run)
{
	double share = (double)passes->samples_inside / passes->samples;

	if (4 * passes->lone_passes <= passes->count && 4 * passes->lone_pauses <= passes->count)
		return false;
	return passes->starts * pow(share, run->samples - 1) > ONE_IN_A_MILLION;
}

struct verdict verdict_on_length(const struct passes *passes, __u64 limit_ns)
{
	const struct stretch *loosest = &passes->loosest;
	const struct run *run = &passes->longest_run;
	__u64 run_ns = run->last_ns - run->first_ns;
	bool is_over = run_ns > limit_ns && passes->samples_inside < passes->samples;

	if (is_over && (!passes->count || !may_be_several_passes(passes, run)))
		return verdict_of(OVER_LIMIT, "the pass at time %.6f took at least %.1f us",
				  in_seconds(run->first_ns), in_us(run_ns));
	if (!passes->count)
		return verdict_of(CANNOT_TELL, "the recording has no whole pass");
	if (loosest->outer_ns <= limit_ns)
		return verdict_of(WITHIN_LIMIT, "no pass took more than %.1f us",
				  in_us(loosest->outer_ns));
	if (is_over)
		return verdict_of(CANNOT_TELL, "the recording is too coarse: %s %.1f us apart; %s",
				  "several passes can look like one in samples",
				  in_us(passes->period_ns), "record with a higher -F");
	if (loosest->gaps && GAP_PERIODS * passes->period_ns < limit_ns)
		return verdict_of(CANNOT_TELL, "a gap could hide a pass of up to %.1f us, %s %.6f",
				  in_us(loosest->outer_ns), "from time", in_seconds(loosest->from));
	return verdict_of(CANNOT_TELL, "the recording is too coarse: %s %.1f to %.1f us; %s",
			  "the longest pass took from", in_us(run_ns), in_us(loosest->outer_ns),
			  "record with a higher -F");
}

struct verdict verdict_on_lateness(const struct lateness *lateness, __u64 limit_ns)
{
	if (lateness->obstacle)
		return verdict_of(CANNOT_TELL, "%s", lateness->obstacle);
	if (lateness->at_least_ns > limit_ns)
		return verdict_of(OVER_LIMIT, "a start was at least %.1f us late",
				  in_us(lateness->at_least_ns));
	if (lateness->missed && lateness->skipped_ns > limit_ns)
		return verdict_of(OVER_LIMIT, "%llu %s no start", lateness->missed,
				  lateness->missed > 1 ? "periods had" : "period had");
	if (lateness->at_most_ns <= limit_ns)
		return verdict_of(WITHIN_LIMIT, "no start was more than %.1f us late",
				  in_us(lateness->at_most_ns));
	if (lateness->bound == BOUND_BY_END)
		return verdict_of(CANNOT_TELL, "the recording ends %.1f us after a start was %s",
				  in_us(lateness->at_most_ns), "due that it does not show");
	if (lateness->bound == BOUND_BY_GAP)
		return verdict_of(CANNOT_TELL, "a gap could hide a start up to %.1f us late",
				  in_us(lateness->at_most_ns));
	return verdict_of(CANNOT_TELL, "the recording is too coarse: %s %.1f to %.1f us late; %s",
			  "the latest start was from", in_us(lateness->at_least_ns),
			  in_us(lateness->at_most_ns), "record with a higher -F");
}
