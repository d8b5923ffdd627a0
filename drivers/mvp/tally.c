// SPDX-License-Identifier: GPL-2.0
/*
 * perf scales a count by enabled time over running time. The MVP works in bursts, so the
 * time for which an event had a counter says nothing of what it missed. The driver
 * therefore makes its own estimate. At each read it gives perf one fraction of that, the
 * share, as the count, and the same fraction of the enabled time as the running time.
 * perf's scaling then gives the estimate back.
 *
 * A count that may be too far off gets no running time, so perf says <not counted>.
 */

#include <linux/math64.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include <extpmu/pmu.h>

#include "regs.h"
#include "tally.h"

/* An error of up to 1/11 of the estimate is at most 10% of the true count. */
#define TOLERANCE 11

DEFINE_RAW_SPINLOCK(mvp_tally_lock);
static LIST_HEAD(all_tallies);

#define for_each_twin(twin, tally) list_for_each_entry(twin, &(tally)->twins, twins)

/*
 * Twins are the copies of one event that perf stat opens on each MVP. It adds up those
 * that were counted, so if one were withheld, an idle MVP's 0 would pass for the total.
 * Twins are therefore withheld together. The sample type identifies perf stat: other
 * programs that only count do not ask for it.
 */
static bool is_twin(const struct mvp_tally *tally, const struct mvp_tally *other)
{
	const struct perf_event_attr *attr = &tally->event->attr;

	return tally->opener == other->opener && tally->program != other->program &&
	       attr->config == other->event->attr.config && !is_sampling_event(tally->event) &&
	       attr->sample_type == PERF_SAMPLE_IDENTIFIER;
}

static bool has_twin_on(struct mvp_tally *tally, const struct mvp_program *program)
{
	struct mvp_tally *twin;

	for_each_twin(twin, tally)
		if (twin->program == program)
			return true;
	return false;
}

void mvp_tally_open(struct mvp_tally *tally, const struct mvp_program *program)
{
	struct mvp_tally *other;

	tally->program = program;
	tally->opener = current->pid;
	INIT_LIST_HEAD(&tally->twins);
	list_for_each_entry_reverse(other, &all_tallies, all_node) {
		if (is_twin(tally, other) && !has_twin_on(other, program)) {
			list_add_tail(&tally->twins, &other->twins);
			break;
		}
	}
	list_add_tail(&tally->all_node, &all_tallies);
}

void mvp_tally_close(struct mvp_tally *tally)
{
	list_del(&tally->twins);
	list_del(&tally->all_node);
}

/**
 * mvp_tally_program() - account for a program that has ended
 * @tally: an event
 * @now: the time
 * @count: what it counted, if the event had a counter
 */
void mvp_tally_program(struct mvp_tally *tally, u64 now, u64 count)
{
	const struct mvp_program *program = tally->program;
	struct mvp_period *period = &tally->period;
	u64 ns = now - program->started_ns;

	if (tally->role == MVP_COUNTING &&
	    (tally->sampled || (!tally->enabled && tally->share == MVP_WHOLE_SHARE)))
		local64_add(count, &tally->event->count);
	if (!tally->enabled)
		return;

	switch (tally->role) {
	case MVP_ABSENT:
		period->edge_ns += now - tally->enabled_ns;
		return;
	case MVP_WAITING:
		period->missed = true;
		if (tally->rank == MVP_TAKES_TURNS)
			mvp_shapes_miss(&tally->shapes, program->shape, ns);
		else
			period->doubt = MVP_NO_COUNTER;
		break;
	case MVP_COUNTING:
		if (!tally->sampled)
			period->count += count;
		if (program->shape != MVP_NO_SHAPE)
			mvp_shapes_count(&tally->shapes, program->shape, count);
		break;
	}
	period->busy_ns += ns;
}

/* Whether no time has passed for perf since the last mvp_tally_publish(). Needs no lock. */
bool mvp_tally_is_published(const struct mvp_tally *tally)
{
	return extpmu_time_enabled(tally->event) == tally->published_enabled;
}

/**
 * struct verdict - what to publish for one event
 * @tally: the event
 * @count: its estimate
 * @error: how far that may be off
 */
struct verdict {
	struct mvp_tally *tally;
	u64 count, error;
};

static void fill_in_missed(struct verdict *verdict, u64 edge_ns)
{
	struct mvp_tally *tally = verdict->tally;
	struct mvp_missed missed = mvp_shapes_estimate(&tally->shapes);
	u64 busy_ns = tally->period.busy_ns ?: 1;

	/*
	 * Assume that programs of unknown shape were average. The error allows for their
	 * counting anything up to their length in cycles.
	 */
	verdict->count += missed.count;
	if (missed.unknown_ns < busy_ns)
		verdict->count = mul_u64_u64_div_u64(verdict->count, busy_ns,
						     busy_ns - missed.unknown_ns);
	verdict->error = missed.error +
			 mul_u64_u64_div_u64(missed.unknown_ns, READ_ONCE(tally->program->clock_hz),
					     NSEC_PER_SEC) +
			 mul_u64_u64_div_u64(verdict->count, min(edge_ns, busy_ns), busy_ns);
}

/* Fills in @verdict. Return: any doubt other than the size of its error. */
static enum mvp_doubt estimate(struct verdict *verdict)
{
	struct mvp_tally *tally = verdict->tally;
	struct mvp_period *period = &tally->period;
	u64 started_ns = tally->program->started_ns, unfinished_ns = 0, edge_ns;

	if (started_ns)
		unfinished_ns = ktime_get_ns() - max(started_ns, tally->enabled_ns);
	edge_ns = period->edge_ns + unfinished_ns;

	verdict->count = period->count;
	if (period->missed)
		fill_in_missed(verdict, edge_ns);

	if (unfinished_ns * TOLERANCE > period->busy_ns)
		return MVP_STILL_RUNNING;
	if (period->doubt)
		return period->doubt;
	/* A held-back estimate spans several reads, but perf would scale it by the last alone. */
	if (edge_ns * TOLERANCE > period->busy_ns || (period->missed && period->held_back))
		return MVP_STRADDLED;
	return MVP_NO_DOUBT;
}

/*
 * Keeps the share the same from read to read, even if the MVP was idle. Otherwise perf
 * could not scale both the totals and their differences rightly.
 */
static u32 share_to_publish(const struct mvp_tally *tally)
{
	const struct mvp_period *period = &tally->period;
	bool saw_all = period->busy_ns && !period->missed;

	if (saw_all && (!tally->published_running || period->held_back))
		return MVP_WHOLE_SHARE;
	return period->share;
}

static u64 share_of(u64 amount, u32 share)
{
	return (mul_u64_u32_div(amount, 2 * share, MVP_WHOLE_SHARE) + 1) / 2;
}

/* Return: a share close to @share that takes a whole number from a small @count. */
static u32 round_share(u32 share, u64 count)
{
	if (!count || count >= MVP_WHOLE_SHARE)
		return share;
	return DIV_ROUND_CLOSEST_ULL(max(share_of(count, share), 1ULL) * MVP_WHOLE_SHARE, count);
}

static bool is_close_enough(const struct verdict *verdict, u32 share)
{
	u64 shown = mul_u64_u32_div(share_of(verdict->count, share), 2 * MVP_WHOLE_SHARE, share);
	u64 rounding = abs((s64)((shown + 1) / 2 - verdict->count));

	return (verdict->error + rounding) * TOLERANCE <= verdict->count;
}

static void end_period(const struct verdict *verdict, u32 share, enum mvp_doubt doubt)
{
	struct mvp_tally *tally = verdict->tally;
	struct perf_event *event = tally->event;
	u64 enabled = extpmu_time_enabled(event);

	if (!doubt) {
		local64_add(share_of(verdict->count, share), &event->count);
		tally->published_running += share_of(enabled - tally->published_enabled, share);
	} else if (tally->period.share == MVP_WHOLE_SHARE) {
		/* An event that took no turns still gets its exact, unscaled count. */
		local64_add(tally->period.count, &event->count);
	}
	tally->published_enabled = enabled;
	tally->period = (struct mvp_period) { .share = tally->share };
	mvp_shapes_restart(&tally->shapes, doubt == MVP_TOO_FEW_TURNS);
}

/* Whether perf is reading or disabling @other, of the same group, along with @event. */
static bool goes_with(const struct perf_event *event, const struct perf_event *other)
{
	return other != event && other->pmu == event->pmu && extpmu_timed_together(event, other) &&
	       !mvp_tally_is_published(mvp_tally_of(other));
}

/* Return: how many events are published together, @event among them. */
static unsigned int find_members(struct perf_event *event, struct verdict *verdicts)
{
	struct perf_event *sibling, *leader = event->group_leader;
	unsigned int count = 0;

	verdicts[count++].tally = mvp_tally_of(event);
	if (goes_with(event, leader))
		verdicts[count++].tally = mvp_tally_of(leader);
	for_each_sibling_event(sibling, leader)
		if (count < MVP_COUNTERS && goes_with(event, sibling))
			verdicts[count++].tally = mvp_tally_of(sibling);
	return count;
}

/* Estimates a group's counts, and finds the share of them to publish. */
static enum mvp_doubt judge(struct verdict *verdicts, unsigned int members, u32 *share)
{
	enum mvp_doubt doubt = MVP_NO_DOUBT;
	unsigned int i;
	u64 least = 0;

	*share = MVP_WHOLE_SHARE;
	for (i = 0; i < members; i++) {
		enum mvp_doubt own = estimate(&verdicts[i]);

		doubt = doubt ?: own;
		*share = min(*share, share_to_publish(verdicts[i].tally));
		least = min_not_zero(least, verdicts[i].count);
	}
	*share = round_share(*share, least);
	for (i = 0; i < members && !doubt; i++)
		if (!is_close_enough(&verdicts[i], *share))
			doubt = MVP_TOO_FEW_TURNS;
	return doubt;
}

/*
 * perf stat reads twins one after the other. The first to be read judges them all, and
 * leaves the result for the others.
 */
static enum mvp_doubt agree_with_twins(struct verdict *verdicts, unsigned int members,
				       enum mvp_doubt own)
{
	enum mvp_doubt doubt = own;
	struct mvp_tally *twin;
	unsigned int i;
	u32 share;

	if (verdicts->tally->judged)
		return verdicts->tally->twins_doubt;

	for (i = 0; i < members; i++)
		for_each_twin(twin, verdicts[i].tally)
			if (twin->enabled && !doubt)
				doubt = judge(&(struct verdict) { twin }, 1, &share);
	for (i = 0; i < members; i++) {
		for_each_twin(twin, verdicts[i].tally) {
			twin->judged = twin->enabled;
			twin->twins_doubt = doubt;
		}
	}
	return doubt;
}

/**
 * mvp_tally_publish() - give perf an event's count and running time
 * @tally: the event, which perf is reading or has just disabled
 *
 * A group has one running time, so its counts are all given or all withheld.
 *
 * Return: why the count was withheld, or MVP_NO_DOUBT
 */
enum mvp_doubt mvp_tally_publish(struct mvp_tally *tally)
{
	struct verdict verdicts[MVP_COUNTERS] = {};
	unsigned int i, members = find_members(tally->event, verdicts);
	enum mvp_doubt own, doubt;
	bool hold_back;
	u32 share;

	own = judge(verdicts, members, &share);
	doubt = agree_with_twins(verdicts, members, own);

	/*
	 * Keep the counts for a later read if a program is still running. That is safe
	 * only if the caller reads the running time, and so can see that this read has no
	 * result.
	 */
	hold_back = doubt == MVP_STILL_RUNNING && tally->started &&
		    tally->event->attr.read_format & PERF_FORMAT_TOTAL_TIME_RUNNING;
	for (i = 0; i < members; i++) {
		struct mvp_tally *member = verdicts[i].tally;

		member->judged = false;
		if (hold_back)
			member->period.held_back = true;
		else
			end_period(&verdicts[i], share, doubt);
		extpmu_set_time_running(member->event, member->published_running);
	}
	return doubt && !own ? MVP_TWIN_WITHHELD : doubt;
}
