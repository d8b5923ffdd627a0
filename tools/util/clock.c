// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "util/clock.h"

__s64 monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}
