/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_TURNS_H
#define EXTPMU_A53_TURNS_H

#include <linux/list.h>

#include <extpmu/pmu.h>

#define A53_NO_COUNTER (-1)

/* Sleep counts as a little work, since a few events, such as snoops, happen then too. */
#define A53_SLEEP_NS_PER_CYCLE 4096

/**
 * struct a53_share - what an event has had of the counters since it was last read
 * @event: the event
 * @node: in one of the lists of struct a53_turns, next to the rest of its group
 * @work: the work that the core did while the event was counting
 * @work_base: the PMU's total of work at that reading
 * @busy_base: likewise, for the part of it in which the core was awake
 * @squares_base: likewise
 * @lost_base: likewise, for its total of lost time
 * @counter: the counter that it has now
 * @twin: a second counter, which keeps the total while @counter is reloaded
 * @is_new: it has yet to be given to the hardware
 */
struct a53_share {
	struct perf_event *event;
	struct list_head node;
	u64 work, work_base, busy_base, squares_base, lost_base;
	s8 counter, twin;
	bool is_new;
};

/**
 * struct a53_turns - the started events that need a counter
 * @keepers: those that perf has given a counter to keep
 * @due: the others, if they have yet to get a turn in this round
 * @served: the rest
 * @crowded: some group is waiting for a turn
 * @work: the core's work so far, in cycles, with a little for its sleep
 * @busy_work: the same without its sleep
 * @squares: the sum of the squares of each crowded turn's busy work
 * @seed: for the order of the turns
 */
struct a53_turns {
	struct list_head keepers, due, served;
	bool crowded;
	u64 work, busy_work, squares;
	u64 seed;
};

/* perf leaves these fields to the driver. */
static inline struct a53_share *a53_share_of(struct perf_event *event)
{
	return (struct a53_share *)event->hw.config_base;
}

static inline void a53_set_share(struct perf_event *event, struct a53_share *share)
{
	event->hw.config_base = (unsigned long)share;
}

#define hw_unpublished_count(hw)	((hw)->extra_reg.config)
#define hw_running_mark(hw)		((hw)->last_tag)

static inline bool a53_keeps_its_counter(struct perf_event *event)
{
	return event->hw.idx >= 0;
}

static inline void a53_credit(struct a53_share *share, u32 events)
{
	struct perf_event *event = share->event;

	if (!a53_keeps_its_counter(event)) {
		hw_unpublished_count(&event->hw) += events;
		return;
	}
	local64_add(events, &event->count);
	if (is_sampling_event(event))
		local64_sub(events, &event->hw.period_left);
}

/* Return: whether the event has had a counter for all of the work since its last reading. */
static inline bool a53_saw_all_work(const struct a53_turns *turns, const struct a53_share *share)
{
	return share->counter != A53_NO_COUNTER && share->work == turns->work - share->work_base;
}

/* Starts the stretch that the event's next reading will cover. */
static inline void a53_share_restart(const struct a53_turns *turns, struct a53_share *share,
				     u64 lost_ns)
{
	share->work = 0;
	share->work_base = turns->work;
	share->busy_base = turns->busy_work;
	share->squares_base = turns->squares;
	share->lost_base = lost_ns;
	hw_unpublished_count(&share->event->hw) = 0;
}

/* The common case of a53_share_publish(): the event has missed nothing. */
static inline void a53_share_publish_whole(const struct a53_turns *turns, struct a53_share *share)
{
	struct perf_event *event = share->event;

	local64_add(hw_unpublished_count(&event->hw), &event->count);
	a53_share_restart(turns, share, share->lost_base);
	extpmu_time_since(event, &hw_running_mark(&event->hw));
}

void a53_turns_init(struct a53_turns *turns);
bool a53_turns_are_empty(const struct a53_turns *turns);
int a53_pick_counter(struct perf_event *event, unsigned long free, unsigned long in_use);
void a53_turns_join(struct a53_turns *turns, struct a53_share *share);
void a53_turns_leave(struct a53_share *share);
void a53_turns_deal(struct a53_turns *turns, unsigned long usable, unsigned long twins,
		    bool new_turn);
void a53_turns_add_work(struct a53_turns *turns, u64 work, u64 busy_work);
bool a53_share_publish(const struct a53_turns *turns, struct a53_share *share, u64 lost_ns);

#endif
