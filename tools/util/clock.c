// SPDX-License-Identifier: GPL-2.0
#include "util/clock.h"

__s64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

__s64 monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}
