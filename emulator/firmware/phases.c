// SPDX-License-Identifier: GPL-2.0
/* Two phases of equal length. One makes all the loads, and the other spins. */

#include "runtime.h"

#define INSTRUCTIONS_PER_PHASE 1200000

static void loading(void)
{
	static __u64 word;
	__u64 turns = INSTRUCTIONS_PER_PHASE / 3;

	asm volatile("1: ldr xzr, %1; subs %0, %0, #1; b.ne 1b" : "+r"(turns) : "m"(word) : "cc");
}

static void spinning(void)
{
	spin(INSTRUCTIONS_PER_PHASE / 2);
}

int main(void)
{
	for (;;) {
		loading();
		spinning();
	}
}
