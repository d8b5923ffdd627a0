/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A family is the events whose counts perf adds up to one figure: an event and those that
 * inherit it, and under perf stat also its copies for the other threads of a process.
 */
#ifndef EXTPMU_REGION_FAMILY_H
#define EXTPMU_REGION_FAMILY_H

#include "region.h"

/**
 * struct region_family - what those events share
 * @rcu: delays its freeing
 * @refs: the number of events
 * @members_lock: guards changes to @members
 * @members: the events that have ever been scheduled
 * @withheld: whether a pass is missing from the figure
 * @perf_stat: the thread of perf stat that opened the events, or NULL for another program
 * @id: perf's ID of the first event, if perf stat's order alone chose its source; else 0
 * @wrong_source: whether another event may have been meant as the source
 * @first_thread: the thread of the first event; only for comparing
 * @lock: guards the rest. On x86 a kprobe runs as an NMI, where lockdep allows no ordinary
 *	lock. This one is safe, because region_hit() does not interrupt itself.
 * @parents: how many of the events were opened, and not inherited
 * @has_pass: whether @extreme came from a pass
 * @extreme: the latest, least or greatest count
 * @maker: the parent in whose thread or children that pass was
 * @holder: the parent whose count is @extreme. Every other event's count is 0.
 */
struct region_family {
	struct rcu_head rcu;
	refcount_t refs;
	raw_spinlock_t members_lock;
	struct list_head members;
	bool withheld;
	struct task_struct *perf_stat;
	u64 id;
	bool wrong_source;
	struct task_struct *first_thread;
	arch_spinlock_t lock;
	unsigned int parents;
	bool has_pass;
	u64 extreme;
	struct perf_event *maker;
	struct perf_event *holder;
};

int region_family_open(struct perf_event *event);
void region_family_inherit(struct region_event *state, struct region_family *family);
void region_family_join(struct region_event *state);
void region_family_leave(struct region_event *state);
void region_family_update(struct region_family *family, struct perf_event *event, u64 count);
void region_family_withhold(struct region_family *family);
void region_family_set_times(struct region_event *state);

/* perf does not tell a driver of a reset, but the holder's count has changed then. */
static __always_inline bool region_replaces_extreme(const struct region_family *family,
						    enum extpmu_region_mode mode, u64 count)
{
	struct perf_event *holder = READ_ONCE(family->holder);
	u64 extreme = READ_ONCE(family->extreme);

	return mode == EXTPMU_REGION_NEW ||
	       (mode == EXTPMU_REGION_MIN ? count < extreme : count > extreme) ||
	       !READ_ONCE(family->has_pass) || !holder || local64_read(&holder->count) != extreme;
}

/* Updates a latest, least or greatest count. Most passes need no lock for that. */
static __always_inline void region_family_add_pass(struct region_family *family,
						   struct perf_event *event, u64 count)
{
	struct perf_event *holder = READ_ONCE(family->holder);
	enum extpmu_region_mode mode = region_mode_of(event);

	if (mode == EXTPMU_REGION_NEW && READ_ONCE(family->parents) == 1 && holder)
		local64_set(&holder->count, count);
	else if (region_replaces_extreme(family, mode, count) || READ_ONCE(family->maker) != holder)
		region_family_update(family, event, count);
}

#endif
