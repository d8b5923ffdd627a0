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
void region_family_add_pass(struct region_event *state, u64 count);
void region_family_withhold(struct region_family *family);
void region_family_set_times(struct region_event *state);

#endif
