// SPDX-License-Identifier: GPL-2.0
/* The same shares as shares.c, in a loop locked to the system counter at 10 kHz. */

#include "runtime.h"

static void first(__u64 until)
{
	spin_until(until);
}

static void second(__u64 until)
{
	spin_until(until);
}

static void third(__u64 until)
{
	spin_until(until);
}

int main(void)
{
	__u64 tenth = ticks_from_us(10);

	for (__u64 start = now();; start += 10 * tenth) {
		first(start + 7 * tenth);
		second(start + 9 * tenth);
		third(start + 10 * tenth);
	}
}
