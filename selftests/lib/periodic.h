/* SPDX-License-Identifier: GPL-2.0 */
/* A periodic load, for events that take turns on a counter. */
#ifndef SELFTESTS_PERIODIC_H
#define SELFTESTS_PERIODIC_H

#include <linux/types.h>

/* Sleeps until that time of now_ns(). */
void sleep_until(__u64 ns);

/*
 * For @duration_ms, calls @work a few times in the first half of each period, and
 * sleeps in between. Return: the number of calls.
 */
unsigned int run_periodic_load(__u64 period_ns, unsigned int duration_ms, void (*work)(void));

/* Return: by how many percent the event's count, scaled as perf does it, is off @truth. */
double scaled_error_percent(int fd, __u64 truth);

#endif
