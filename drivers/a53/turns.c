// SPDX-License-Identifier: GPL-2.0
/*
 * Which events get the counters, and what their counts are worth.
 *
 * perf's own multiplexing is slow and regular, so it locks onto a periodic load,
 * and it scales by the clock, though firmware works in bursts. So plain counting
 * groups take turns here, in a random order. An event's running time is its share
 * of the core's work, which makes perf's scaling give the right estimate.
 */

#include <linux/math64.h>
#include <linux/random.h>

#include "pace.h"
#include "regs.h"
#include "turns.h"

/*
 * An event that happens in half of the work, and that has had this many turns
 * at random, is known to 14% of its count. A rate of 25% is then good to 4 points.
 */
#define MIN_TURNS	48

/* perf's clock and ours mark the ends of a stretch up to this far apart. */
#define CLOCK_SLACK_NS	(100 * NSEC_PER_USEC)

void a53_turns_init(struct a53_turns *turns)
{
	INIT_LIST_HEAD(&turns->keepers);
	INIT_LIST_HEAD(&turns->due);
	INIT_LIST_HEAD(&turns->served);
	turns->seed = get_random_u64();
}

bool a53_turns_are_empty(const struct a53_turns *turns)
{
	return list_empty(&turns->keepers) && list_empty(&turns->due) && list_empty(&turns->served);
}

/* Return: a counter of @free for @event, if possible one that is not @in_use; or -EAGAIN. */
int a53_pick_counter(struct perf_event *event, unsigned long free, unsigned long in_use)
{
	if (event->attr.config != A53_EVENT_CPU_CYCLES)
		free &= ~BIT(A53_CYCLE_COUNTER);
	free = free & ~in_use ?: free;

	if (free & BIT(A53_CYCLE_COUNTER))
		return A53_CYCLE_COUNTER;
	return free ? __ffs(free) : -EAGAIN;
}

static bool same_group(const struct a53_share *a, const struct a53_share *b)
{
	return READ_ONCE(a->event->group_leader) == READ_ONCE(b->event->group_leader);
}

static bool join_group_in(struct list_head *list, struct a53_share *share)
{
	struct a53_share *member;

	list_for_each_entry_reverse(member, list, node) {
		if (same_group(member, share)) {
			list_add(&share->node, &member->node);
			return true;
		}
	}
	return false;
}

void a53_turns_join(struct a53_turns *turns, struct a53_share *share)
{
	share->counter = share->event->hw.idx;
	share->twin = A53_NO_COUNTER;
	share->is_new = true;

	if (a53_keeps_its_counter(share->event))
		list_add_tail(&share->node, &turns->keepers);
	else if (!join_group_in(&turns->served, share) && !join_group_in(&turns->due, share))
		list_add_tail(&share->node, &turns->due);
}

void a53_turns_leave(struct a53_share *share)
{
	list_del(&share->node);
}

/* The members of one group, which are neighbours in their list. */
struct group {
	struct a53_share *first, *last;
};

/* Return: false if @start is the end of @list. */
static bool find_group(struct group *group, struct list_head *list, struct list_head *start)
{
	if (start == list)
		return false;

	group->first = list_entry(start, struct a53_share, node);
	group->last = group->first;
	while (!list_is_last(&group->last->node, list) &&
	       same_group(group->first, list_next_entry(group->last, node)))
		group->last = list_next_entry(group->last, node);
	return true;
}

static struct a53_share *next_member(const struct group *group, struct a53_share *member)
{
	return member == group->last ? NULL : list_next_entry(member, node);
}

static void unseat(struct group *group)
{
	struct a53_share *member;

	for (member = group->first; member; member = next_member(group, member))
		member->counter = A53_NO_COUNTER;
}

/* Leaves a group on its counters if they are all in @free, which then loses them. */
static void keep_seats(struct list_head *list, unsigned long *free)
{
	struct list_head *next;
	struct group group;

	for (next = list->next; find_group(&group, list, next); next = group.last->node.next) {
		unsigned long left = *free;
		struct a53_share *member;
		bool seated = true;

		for (member = group.first; member; member = next_member(&group, member))
			seated &= member->counter != A53_NO_COUNTER &&
				  __test_and_clear_bit(member->counter, &left);
		if (seated)
			*free = left;
		else
			unseat(&group);
	}
}

static bool seat(struct group *group, unsigned long *free, unsigned long twins)
{
	unsigned long left = *free;
	struct a53_share *member;

	for (member = group->first; member; member = next_member(group, member)) {
		int counter = a53_pick_counter(member->event, left, twins);

		if (counter < 0) {
			unseat(group);
			return false;
		}
		member->counter = counter;
		__clear_bit(counter, &left);
	}
	*free = left;
	return true;
}

/* Seats each waiting group of @list that fits. Return: whether there was one. */
static bool seat_waiting(struct a53_turns *turns, struct list_head *list, unsigned long *free,
			 unsigned long twins)
{
	struct list_head *next = list->next;
	struct group group;
	bool any = false;

	while (find_group(&group, list, next)) {
		next = group.last->node.next;
		if (group.first->counter != A53_NO_COUNTER)
			continue;
		if (!seat(&group, free, twins)) {
			turns->crowded = true;
			continue;
		}
		any = true;
		/* At either end, so that each round has another order. */
		if (list == &turns->due)
			list_bulk_move_tail(a53_random(&turns->seed) >> 31 ? turns->served.next :
									      &turns->served,
					    &group.first->node, &group.last->node);
	}
	return any;
}

/**
 * a53_turns_deal() - give the counters that the keepers leave to the other groups
 * @turns: the events
 * @usable: a mask of the counters that work
 * @twins: those of them to take last
 * @new_turn: whether groups that have counters give them up
 */
void a53_turns_deal(struct a53_turns *turns, unsigned long usable, unsigned long twins,
		    bool new_turn)
{
	unsigned long free = usable, kept;
	struct a53_share *share;

	list_for_each_entry(share, &turns->keepers, node)
		__clear_bit(share->counter, &free);

	kept = new_turn ? 0 : free;
	keep_seats(&turns->due, &kept);
	keep_seats(&turns->served, &kept);
	if (!new_turn)
		free = kept;

	turns->crowded = false;
	if (!seat_waiting(turns, &turns->due, &free, twins) && new_turn) {
		list_splice_tail_init(&turns->served, &turns->due);
		seat_waiting(turns, &turns->due, &free, twins);
	}
	seat_waiting(turns, &turns->served, &free, twins);
}

/* The caller adds @work to the share of each event that was counting. */
void a53_turns_add_work(struct a53_turns *turns, u64 work, u64 busy_work)
{
	turns->work += work;
	turns->busy_work += busy_work;
	if (turns->crowded)
		turns->squares += busy_work * busy_work;
}

static bool had_enough_turns(const struct a53_turns *turns, const struct a53_share *share,
			     u64 count)
{
	u64 all = turns->work - share->work_base, busy = turns->busy_work - share->busy_base;
	u64 squares = turns->squares - share->squares_base, turns_in_all;

	if (!share->work)
		return false;
	/* A keeper's count is public already, and zero is right for a core that slept. */
	if (a53_keeps_its_counter(share->event) || (!busy && !count))
		return true;

	/* Turns of unequal work are worth this many equal ones. */
	if (!busy)
		turns_in_all = all / (A53_LONGEST_TURN_NS / A53_SLEEP_NS_PER_CYCLE);
	else if (squares > busy)
		turns_in_all = mul_u64_u64_div_u64(busy, busy, squares);
	else
		return true;

	/* The more of the work an event has seen, the fewer turns it needs. */
	return turns_in_all > mul_u64_u64_div_u64(MIN_TURNS, all - share->work, share->work);
}

/**
 * a53_share_publish() - give perf an event's count, and the running time that it stands for
 * @turns: the events
 * @share: the event's
 * @lost_ns: the total of the time in which no counter could be read
 *
 * Return: false if the stretch since the last call gets neither, for want of turns
 */
bool a53_share_publish(const struct a53_turns *turns, struct a53_share *share, u64 lost_ns)
{
	struct perf_event *event = share->event;
	struct hw_perf_event *hw = &event->hw;
	u64 span = extpmu_time_since(event, &hw_running_mark(hw)), running = span;
	u64 count = hw_unpublished_count(hw);
	bool trusted = true;

	/* perf does not bring the times up to date when a sample reads its group. */
	if (!span && a53_keeps_its_counter(event))
		return true;

	if (unlikely(lost_ns != share->lost_base)) {
		running -= min(lost_ns - share->lost_base, running);
		if (running < CLOCK_SLACK_NS && !count && !a53_keeps_its_counter(event))
			running = 0;
	}
	if (unlikely(!a53_saw_all_work(turns, share))) {
		trusted = had_enough_turns(turns, share, count);
		running = trusted ? mul_u64_u64_div_u64(running, share->work,
							turns->work - share->work_base) : 0;
	}

	if (unlikely(running != span))
		extpmu_take_back_time(event, &hw_running_mark(hw), span - running);
	if (trusted)
		local64_add(count, &event->count);
	a53_share_restart(turns, share, lost_ns);
	return trusted;
}
