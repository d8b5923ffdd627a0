// SPDX-License-Identifier: GPL-2.0
/* perf's callbacks: validation, counter allocation and an event's state. */

#include <linux/bitops.h>
#include <linux/err.h>
#include <linux/export.h>

#include <extpmu/perf-internals.h>

#include "event.h"

/* Return: 0 with the counter in @counter, if the event needs one, or -EAGAIN. */
static int claim_counter(struct perf_event *event, unsigned long *used, unsigned long foreign,
			 int *counter)
{
	int picked;

	if (!extpmu_ops_of(event)->pick_counter)
		return 0;

	do {
		picked = extpmu_ops_of(event)->pick_counter(event, READ_ONCE(*used) | foreign);
		if (picked < 0)
			return picked;
	} while (test_and_set_bit_lock(picked, used));

	*counter = picked;
	return 0;
}

static int place_member(struct perf_event *event, struct perf_event *member, unsigned long *used)
{
	int counter;

	if (member->pmu != event->pmu) {
		if (is_software_event(member))
			return 0;
		return extpmu_refuse(event, -EINVAL,
				     "a group cannot span two PMUs; put the events of %s in a group of their own",
				     member->pmu->name);
	}
	if (claim_counter(member, used, 0, &counter))
		return extpmu_refuse(event, -EINVAL,
				     "the group needs more counters than there are; split it");
	return 0;
}

/* Runs the real allocator, so that validation and scheduling agree. */
static int check_group(struct perf_event *event)
{
	struct perf_event *sibling, *leader = event->group_leader;
	unsigned long used = 0;
	int err;

	/* A new leader has no siblings, nor the lock that walking them needs. */
	if (leader == event)
		return 0;

	if (!event->parent && extpmu_scheduling_pmu(leader) == event->pmu)
		extpmu_mark_hardware_group(leader);

	err = place_member(event, leader, &used);
	if (err)
		return err;
	for_each_sibling_event(sibling, leader) {
		err = place_member(event, sibling, &used);
		if (err)
			return err;
	}
	return place_member(event, event, &used);
}

/**
 * extpmu_check_config() - refuse config bits that no term of the driver covers
 * @event: a new event
 *
 * Return: 0 or a negative error number
 */
int extpmu_check_config(struct perf_event *event)
{
	u64 stray[] = { event->attr.config, event->attr.config1, event->attr.config2 };
	const struct extpmu_format *format;

	for (format = to_extpmu(event->pmu)->driver->formats; format->name; format++)
		stray[format->word] &= ~format->mask;

	if (stray[0] || stray[1] || stray[2] || extpmu_high_config_set(&event->attr))
		return extpmu_refuse(event, -EINVAL,
				     "it sets config bits that have no meaning; use the terms in the PMU's format folder");
	return 0;
}
EXPORT_SYMBOL_GPL(extpmu_check_config);

static int extpmu_check_period(struct perf_event *event, u64 period)
{
	return period < extpmu_ops_of(event)->min_period ? -EINVAL : 0;
}

void extpmu_close_event(struct perf_event *event)
{
	if (extpmu_ops_of(event)->close)
		extpmu_ops_of(event)->close(event);
	extpmu_put(to_extpmu(event->pmu));
}

static int open_held_event(struct perf_event *event)
{
	const struct extpmu_event_ops *ops;
	int err;

	err = extpmu_is_generic(event) ? 0 : extpmu_check_config(event);
	if (err)
		return err;

	ops = to_extpmu(event->pmu)->driver->check_event(event);
	if (IS_ERR(ops))
		return PTR_ERR(ops);
	event->pmu_private = (void *)ops;

	err = check_group(event);
	if (!err && ops->open)
		err = ops->open(event);
	if (err)
		return err;

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	event->destroy = extpmu_close_event;
	return 0;
}

/* The part of event_init that does not depend on where the event runs. */
int extpmu_open_event(struct perf_event *event)
{
	struct extpmu *ext = to_extpmu(event->pmu);
	int err;

	if (!extpmu_get(ext))
		return -ENODEV;
	err = open_held_event(event);
	if (err)
		extpmu_put(ext);
	return err;
}

static void extpmu_start(struct perf_event *event, int flags)
{
	if (!(event->hw.state & PERF_HES_STOPPED))
		return;
	event->hw.state &= ~(PERF_HES_STOPPED | PERF_HES_UPTODATE);
	extpmu_ops_of(event)->start(event);
}

static void extpmu_stop(struct perf_event *event, int flags)
{
	if (event->hw.state & PERF_HES_STOPPED)
		return;
	extpmu_ops_of(event)->stop(event);
	event->hw.state |= PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static void extpmu_read(struct perf_event *event)
{
	if (!(event->hw.state & PERF_HES_STOPPED))
		extpmu_ops_of(event)->read(event);
}

int extpmu_add(struct perf_event *event, int flags)
{
	struct extpmu *ext = to_extpmu(event->pmu);
	unsigned long foreign = 0;
	int err;

	if (ext->driver->foreign_counters)
		foreign = ext->driver->foreign_counters(ext);

	if (extpmu_takes_turns(event)) {
		event->hw.idx = -1;
	} else {
		err = claim_counter(event, &ext->used_counters, foreign, &event->hw.idx);
		if (err) {
			extpmu_vary_turn(extpmu_scheduling_pmu(event));
			return err;
		}
	}

	if (flags & PERF_EF_START)
		extpmu_start(event, PERF_EF_RELOAD);
	perf_event_update_userpage(event);
	return 0;
}

void extpmu_del(struct perf_event *event, int flags)
{
	extpmu_stop(event, PERF_EF_UPDATE);
	if (extpmu_ops_of(event)->pick_counter && event->hw.idx >= 0)
		clear_bit_unlock(event->hw.idx, &to_extpmu(event->pmu)->used_counters);
	perf_event_update_userpage(event);
}

/* Sets all that a PMU with counters needs, but for event_init. */
void extpmu_set_callbacks(struct pmu *pmu)
{
	pmu->check_period = extpmu_check_period;
	pmu->add = extpmu_add;
	pmu->del = extpmu_del;
	pmu->start = extpmu_start;
	pmu->stop = extpmu_stop;
	pmu->read = extpmu_read;
}
