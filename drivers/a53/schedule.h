/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_SCHEDULE_H
#define EXTPMU_A53_SCHEDULE_H

#include "counters.h"
#include "turns.h"

/**
 * struct a53_schedule - the started events that need counters, and the counters
 * @turns: the events
 * @counters: the counters
 * @awake_since_ns: the core was asleep from the last settling until this time
 * @progress: the frames' total at the last settling
 * @has_newcomers: an event was added since the last update
 * @planned_reserved: the counters' mask of that name, when their roles were chosen
 * @planned_suspect: likewise
 */
struct a53_schedule {
	struct a53_turns turns;
	struct a53_counters counters;
	u64 awake_since_ns;
	unsigned int progress;
	bool has_newcomers;
	unsigned long planned_reserved, planned_suspect;
};

bool a53_schedule_has_slept(struct a53_schedule *schedule, u64 now);
void a53_schedule_settle(struct a53_schedule *schedule);
void a53_schedule_poll(struct a53_schedule *schedule);
void a53_schedule_update(struct a53_schedule *schedule, bool new_turn);
void a53_schedule_add(struct a53_schedule *schedule, struct a53_share *share);
void a53_schedule_remove(struct a53_schedule *schedule, struct a53_share *share);

#endif
