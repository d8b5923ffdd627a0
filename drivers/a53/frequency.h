/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_FREQUENCY_H
#define EXTPMU_A53_FREQUENCY_H

#include <linux/perf_event.h>

void a53_frequency_open(struct perf_event *event);
void a53_frequency_start(struct perf_event *event);
bool a53_frequency_adjust(struct perf_event *event, u64 events, u64 *missed);

#endif
