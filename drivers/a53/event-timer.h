/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_EVENT_TIMER_H
#define EXTPMU_A53_EVENT_TIMER_H

#include <extpmu/pmu.h>

#include "obstacle.h"

extern const struct extpmu_event_ops a53_pc_ops, a53_busy_time_ops;

void a53_set_tick(struct perf_event *event, enum hrtimer_restart (*tick)(struct hrtimer *));
int a53_pc_open(struct perf_event *event, unsigned int min_period_ns);
void a53_pc_start(struct perf_event *event);
void a53_pc_stop(struct perf_event *event);
void a53_pc_read(struct perf_event *event);
void a53_pc_move(struct perf_event *event, bool arrived);
void a53_pc_lose_sample(struct perf_event *event, enum a53_obstacle obstacle);
enum hrtimer_restart a53_pc_forward(struct perf_event *event, u64 interval);
void a53_timer_event_close(struct perf_event *event);

#endif
