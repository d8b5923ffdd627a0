/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_OVERFLOW_H
#define EXTPMU_A53_OVERFLOW_H

#include "pmu.h"

int a53_overflow_init(struct a53_pmu *a53, struct device *dev, int irq);
int a53_overflow_get_reads(struct perf_event *event);
void a53_overflow_put_reads(struct perf_event *event);
void a53_overflow_follow_owner(struct a53_pmu *a53);
void a53_overflow_open(struct perf_event *event);
void a53_overflow_close(struct perf_event *event);
bool a53_overflow_poll(struct a53_pmu *a53, u64 now);
void a53_overflow_resume(struct a53_pmu *a53);

#endif
