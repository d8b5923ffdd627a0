// SPDX-License-Identifier: GPL-2.0
/* Three functions with known shares of the instructions, in percent. */

#include "runtime.h"

#ifndef SHARE_OF_FIRST
#define SHARE_OF_FIRST 70
#endif

#define TURNS_PER_PERCENT 373

static void first(void)
{
	spin(SHARE_OF_FIRST * TURNS_PER_PERCENT);
}

static void second(void)
{
	spin((90 - SHARE_OF_FIRST) * TURNS_PER_PERCENT);
}

static void third(void)
{
	spin(10 * TURNS_PER_PERCENT);
}

int main(void)
{
	for (;;) {
		first();
		second();
		third();
	}
}
