// SPDX-License-Identifier: GPL-2.0
/*
 * A core that never idles, and calls a handler every 50 us. That takes 20 us, but once in
 * 1,000 times it takes 35. And once in 1,000 times it starts 12 us late.
 */

#include "runtime.h"

#define PERIOD_US	50
#define ODD_EVERY	1000

/* Unlike spin_until(), it ends within a few instructions of the deadline. */
static __always_inline void work_until(__u64 deadline)
{
	while (now() < deadline)
		spin(10);
}

static void handler_retune(void)
{
	work_until(now() + ticks_from_us(15));
}

static void handler(unsigned int pass)
{
	work_until(now() + ticks_from_us(20));
	if (pass % ODD_EVERY == 0)
		handler_retune();
}

static void background(__u64 until)
{
	work_until(until);
}

static void flush_log(__u64 due)
{
	work_until(due + ticks_from_us(12));
}

int main(void)
{
	__u64 start = now();

	for (unsigned int pass = 1;; pass++) {
		__u64 due = start + ticks_from_us(pass * PERIOD_US);

		background(due);
		if (pass % ODD_EVERY == ODD_EVERY / 2)
			flush_log(due);
		handler(pass);
	}
}
