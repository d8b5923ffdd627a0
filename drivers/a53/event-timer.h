/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_EVENT_TIMER_H
#define EXTPMU_A53_EVENT_TIMER_H

#include <extpmu/pmu.h>

extern const struct extpmu_event_ops a53_pc_ops, a53_busy_time_ops;

int a53_pc_open(struct perf_event *event, unsigned int min_period_ns);
void a53_pc_read(struct perf_event *event);
void a53_timer_event_close(struct perf_event *event);

#endif
