// SPDX-License-Identifier: GPL-2.0
/* Only the variables and the idle function of the RTOS in the header RTOS. */

#include <linux/types.h>

#define CPUS	1
#define CPU	0

#include RTOS

TASK blocks[3];

void IDLE_FUNCTION(void)
{
	CURRENT = blocks;
}

void _start(void)
{
	TICK++;
}
