/* SPDX-License-Identifier: GPL-2.0 */
/* Time, in nanoseconds. */
#ifndef TOOLS_UTIL_CLOCK_H
#define TOOLS_UTIL_CLOCK_H

#include <linux/types.h>
#include <time.h>

#define NS_PER_US	1000LL
#define NS_PER_MS	1000000LL
#define NS_PER_SECOND	1000000000LL

__s64 clock_ns(clockid_t clock);
__s64 monotonic_ns(void);

static inline double in_us(double ns)
{
	return ns / NS_PER_US;
}

static inline double in_seconds(double ns)
{
	return ns / NS_PER_SECOND;
}

#endif
