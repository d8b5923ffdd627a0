/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_EVENT_COUNTER_H
#define EXTPMU_A53_EVENT_COUNTER_H

#include "pmu.h"

extern const struct extpmu_event_ops a53_counter_ops;

int a53_counter_events_init(void);
void a53_counter_events_exit(void);
void a53_poll_init(struct a53_pmu *a53);
void a53_poll_follow_owner(void *a53);
void a53_end_change(struct extpmu *ext);
void a53_reading_group(struct extpmu *ext, bool reading);

#endif
