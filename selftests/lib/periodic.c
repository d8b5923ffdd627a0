// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "perf.h"
#include "periodic.h"

#define NS_PER_S		(1000 * NS_PER_MS)
#define CALLS_PER_PERIOD	4

void sleep_until(__u64 ns)
{
	const struct timespec end = { ns / NS_PER_S, ns % NS_PER_S };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

unsigned int run_periodic_load(__u64 period_ns, unsigned int duration_ms, void (*work)(void))
{
	unsigned int periods = duration_ms * NS_PER_MS / period_ns;
	/* perf's timer fires at multiples of its interval, so stay just clear of those. */
	__u64 start = (now_ns() / period_ns + 1) * period_ns + period_ns / 20;

	for (unsigned int period = 0; period < periods; period++, start += period_ns) {
		for (int call = 0; call < CALLS_PER_PERIOD; call++) {
			sleep_until(start + call * period_ns / 2 / CALLS_PER_PERIOD);
			work();
		}
	}
	return periods * CALLS_PER_PERIOD;
}

double scaled_error_percent(int fd, __u64 truth)
{
	struct reading reading = event_read(fd);

	return 100.0 * reading.count * reading.enabled_ns / reading.running_ns / truth - 100;
}
