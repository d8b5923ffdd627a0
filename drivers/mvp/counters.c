// SPDX-License-Identifier: GPL-2.0
/*
 * The two counters restart from 0 with every program. They are given to events before a
 * program starts, and read once it has ended. Events with the same event number share a
 * counter.
 */

#include <linux/bitops.h>
#include <linux/math64.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include <extpmu/pmu.h>

#include "counters.h"

#define CFG_UNKNOWN	U32_MAX
#define POLLS_PER_WRAP	4
#define LOT_BITS	24
/*
 * The least share of an event, even if others have both counters: what it has counted
 * earlier may still be enough for an estimate.
 */
#define LEAST_SHARE	(MVP_WHOLE_SHARE / 16)

#define for_each_tally(tally, counters) list_for_each_entry(tally, &(counters)->tallies, node)

static u16 bit_of(const struct mvp_tally *tally)
{
	return BIT(tally->event->attr.config);
}

static bool fit(u16 numbers)
{
	return hweight16(numbers) <= MVP_COUNTERS;
}

/* Return: 0, or -EBUSY if the counters are reserved for other events. */
int mvp_counters_open(struct mvp_counters *counters, struct mvp_tally *tally)
{
	u16 reserved = tally->reserved;
	struct mvp_tally *other;

	WRITE_ONCE(counters->program.clock_hz, clk_get_rate(counters->clk));

	mutex_lock(&counters->open_lock);
	for_each_tally(other, counters)
		reserved |= other->reserved;
	if (fit(reserved)) {
		raw_spin_lock_irq(&mvp_tally_lock);
		list_add_tail(&tally->node, &counters->tallies);
		mvp_tally_open(tally, &counters->program);
		raw_spin_unlock_irq(&mvp_tally_lock);
	}
	mutex_unlock(&counters->open_lock);
	return fit(reserved) ? 0 : -EBUSY;
}

void mvp_counters_close(struct mvp_counters *counters, struct mvp_tally *tally)
{
	mutex_lock(&counters->open_lock);
	raw_spin_lock_irq(&mvp_tally_lock);
	list_del(&tally->node);
	mvp_tally_close(tally);
	mvp_counters_share_out(counters);
	raw_spin_unlock_irq(&mvp_tally_lock);
	mutex_unlock(&counters->open_lock);
}

/* Return: the event numbers that have a counter for every program, as a mask. */
static u16 kept_numbers(struct mvp_counters *counters)
{
	struct mvp_tally *tally;
	u16 kept = 0;

	for_each_tally(tally, counters)
		if (tally->enabled && tally->rank == MVP_RESERVED)
			kept |= tally->reserved;
	for_each_tally(tally, counters)
		if (tally->enabled && tally->rank == MVP_PINNED && fit(kept | tally->group))
			kept |= tally->group;
	return kept;
}

/* Call it under mvp_tally_lock, once events have been enabled or disabled. */
void mvp_counters_share_out(struct mvp_counters *counters)
{
	u16 kept = kept_numbers(counters), wanted = 0;
	u32 share = MVP_WHOLE_SHARE;
	struct mvp_tally *tally;

	for_each_tally(tally, counters)
		if (tally->enabled)
			wanted |= bit_of(tally);
	counters->wanted = wanted;
	if (!fit(wanted))
		share = max_t(u32, LEAST_SHARE,
			      share * (MVP_COUNTERS - hweight16(kept)) / hweight16(wanted & ~kept));

	for_each_tally(tally, counters) {
		bool takes_turns = tally->rank == MVP_TAKES_TURNS && !(bit_of(tally) & kept);

		if (!tally->enabled)
			continue;
		tally->share = takes_turns ? share : MVP_WHOLE_SHARE;
		tally->period.share = min(tally->period.share, tally->share);
	}
}

/* Return: the event with the lowest lot whose group can join @selected, or NULL. */
static struct mvp_tally *next_winner(struct mvp_counters *counters, u16 selected)
{
	struct mvp_tally *tally, *winner = NULL;

	for_each_tally(tally, counters)
		if (tally->enabled && tally->rank == MVP_TAKES_TURNS &&
		    !(bit_of(tally) & selected) && fit(selected | tally->group) &&
		    (!winner || tally->lot < winner->lot))
			winner = tally;
	return winner;
}

/*
 * Chooses the events for the next program. Those that have counted its shape least often
 * go first. Chance decides the rest, so that no workload can keep step with the turns.
 */
static u16 deal(struct mvp_counters *counters, u32 shape)
{
	u16 selected = kept_numbers(counters);
	struct mvp_tally *tally;

	for_each_tally(tally, counters)
		if (tally->enabled && tally->rank == MVP_TAKES_TURNS)
			tally->lot = mvp_shapes_known(&tally->shapes, shape) << LOT_BITS |
				     prandom_u32_state(&counters->random) % BIT(LOT_BITS);
	while ((tally = next_winner(counters, selected)))
		selected |= tally->group;
	return selected;
}

static u32 cfg_for(u16 selected)
{
	unsigned int counter;
	u32 cfg = 0;

	for (counter = 0; selected; counter++, selected &= selected - 1)
		cfg |= MVP_CFG_PERFCNTEN | MVP_CFG_SELECT(counter, __ffs(selected));
	return cfg;
}

/* Return: 0, or a negative error number, after which the program must not start. */
int mvp_counters_starting(struct mvp_counters *counters, const struct extpmu_mvp_run *run)
{
	struct mvp_tally *tally;
	int err = 0;
	u32 cfg;

	raw_spin_lock_irq(&mvp_tally_lock);
	counters->selected = counters->wanted;
	counters->program.shape = MVP_NO_SHAPE;
	if (!fit(counters->wanted)) {
		counters->program.shape = mvp_shape_of(run);
		counters->selected = deal(counters, counters->program.shape);
	}

	cfg = cfg_for(counters->selected);
	if (cfg != counters->cfg) {
		err = regmap_update_bits(counters->regmap, MVP_CFG,
					 MVP_CFG_PERFCNTEN | MVP_CFG_SELECTORS, cfg);
		counters->cfg = err ? CFG_UNKNOWN : cfg;
	}
	if (!err) {
		for_each_tally(tally, counters)
			if (tally->enabled)
				tally->role = bit_of(tally) & counters->selected ? MVP_COUNTING :
										   MVP_WAITING;
		memset(counters->counter, 0, sizeof(counters->counter));
		counters->program.started_ns = ktime_get_ns();
	}
	raw_spin_unlock_irq(&mvp_tally_lock);
	return err;
}

/* Return: the least time that a counter takes to wrap. */
static u64 wrap_ns(struct mvp_counters *counters)
{
	unsigned long hz = READ_ONCE(counters->program.clock_hz);

	return div64_ul(MVP_COUNTER_RANGE * NSEC_PER_SEC, hz ?: 1);
}

/* Return: how often to call mvp_counters_note_wraps() during this program, or 0. */
u64 mvp_counters_poll_ns(struct mvp_counters *counters)
{
	if (!(counters->cfg & MVP_CFG_PERFCNTEN))
		return 0;
	WRITE_ONCE(counters->program.clock_hz, clk_get_rate(counters->clk));
	return wrap_ns(counters) / POLLS_PER_WRAP;
}

/**
 * mvp_counters_note_wraps() - add the wraps that the interrupt flags show
 * @counters: the counters
 * @flags: the flag register, IF, which has just been read and cleared
 *
 * One flag can stand for two wraps, if it was left set for long enough. Each
 * call that finds it clear narrows down how long that can have been.
 *
 * Context: interrupts off.
 */
void mvp_counters_note_wraps(struct mvp_counters *counters, u32 flags)
{
	u64 elapsed, wrap;
	unsigned int i;

	raw_spin_lock(&mvp_tally_lock);
	for (i = 0; i < MVP_COUNTERS && counters->selected; i++) {
		struct mvp_counter *counter = &counters->counter[i];

		wrap = wrap_ns(counters);
		elapsed = ktime_get_ns() - counters->program.started_ns;
		counter->next_wrap_ns = counter->next_wrap_ns ?: wrap;
		if (flags & MVP_IF_PERFCNT(i)) {
			counter->wrapped += MVP_COUNTER_RANGE;
			counter->next_wrap_ns += wrap;
			counter->unsure |= elapsed >= counter->next_wrap_ns;
		}
		counter->next_wrap_ns = max(counter->next_wrap_ns, elapsed);
	}
	raw_spin_unlock(&mvp_tally_lock);
}

struct delivery {
	struct perf_event *event;
	struct extpmu_sample sample;
};

static void deliver(void *data)
{
	struct delivery *delivery = data;

	extpmu_output_sample(delivery->event, &delivery->sample);
}

/* The task that submitted the program waits here, which limits the rate of samples. */
static void sample_program(struct perf_event *event, u64 count, u64 ip)
{
	struct delivery delivery = {
		.event = event,
		.sample = {
			.ip = ip,
			.period = count,
			.pid = task_tgid_nr_ns(current, event->ns),
			.tid = task_pid_nr_ns(current, event->ns),
			.cpu = raw_smp_processor_id(),
		},
	};

	if (smp_call_function_single(READ_ONCE(event->cpu), deliver, &delivery, true))
		extpmu_lose_samples(event, 1);
}

/* Call this once all events have their counts, since a sample can read its group. */
static void write_samples(struct mvp_counters *counters, u64 ip)
{
	struct mvp_tally *tally;

	mutex_lock(&counters->open_lock);
	for_each_tally(tally, counters) {
		if (tally->sample_due)
			sample_program(tally->event, tally->sample_due, ip);
		tally->sample_due = 0;
	}
	mutex_unlock(&counters->open_lock);
}

/* Return: whether the event now has a sample due. */
static bool credit(struct mvp_counters *counters, struct mvp_tally *tally, const u64 *counts,
		   u64 now)
{
	unsigned int i = !!(counters->selected & (bit_of(tally) - 1));
	bool counted = tally->role == MVP_COUNTING;
	bool unsure = counted && counters->counter[i].unsure;

	mvp_tally_program(tally, now, counts[i]);
	tally->role = MVP_ABSENT;
	if (unsure)
		tally->period.doubt = MVP_MISCOUNTED;
	if (!counted || !is_sampling_event(tally->event))
		return false;

	if (unsure)
		extpmu_lose_samples(tally->event, 1);
	else
		tally->sample_due = counts[i];
	return tally->sample_due;
}

/**
 * mvp_counters_ended() - a program has finished, faulted or been stopped
 * @counters: its MVP's counters
 * @ip: the user address to credit it to
 * @ending: which of those
 */
void mvp_counters_ended(struct mvp_counters *counters, u64 ip, enum mvp_ending ending)
{
	u64 counts[MVP_COUNTERS] = {}, now;
	struct mvp_tally *tally;
	bool samples_due = false;
	unsigned int i;

	raw_spin_lock_irq(&mvp_tally_lock);
	/* Read an unused counter too: on silicon, it may be the read that clears a counter. */
	for (i = 0; i < MVP_COUNTERS && counters->selected; i++) {
		struct mvp_counter *counter = &counters->counter[i];
		unsigned int low = 0;

		if (regmap_read(counters->regmap, MVP_PERFCNT(i), &low) ||
		    ending == MVP_OUT_OF_CONTROL)
			counter->unsure = true;
		if (counter->unsure || ending != MVP_FINISHED)
			counters->program.shape = MVP_NO_SHAPE;
		counts[i] = counter->wrapped + low;
	}

	now = list_empty(&counters->tallies) ? 0 : ktime_get_ns();
	for_each_tally(tally, counters)
		samples_due |= credit(counters, tally, counts, now);
	counters->program.started_ns = 0;
	raw_spin_unlock_irq(&mvp_tally_lock);

	if (samples_due)
		write_samples(counters, ip);
}

void mvp_counters_init(struct mvp_counters *counters, struct regmap *regmap, struct clk *clk)
{
	counters->regmap = regmap;
	counters->clk = clk;
	counters->cfg = CFG_UNKNOWN;
	mutex_init(&counters->open_lock);
	INIT_LIST_HEAD(&counters->tallies);
	prandom_seed_state(&counters->random, get_random_u64());
}
