// SPDX-License-Identifier: GPL-2.0
/* Kills Linux in mid-halt, by a bus error once the driver has changed X30. */

#include <unistd.h>

#include "halts.h"

#define ACCESS_IN_MID_HALT 25

int main(void)
{
	int fd;

	start_checksum(1);
	fd = event_open(stack_attr(PMU), -1);
	halt_for(fd, 10);
	board_control_write(CORE, A53_CONTROL_LATER_COMMAND, A53_ABORT_ACCESS);
	board_control_write(CORE, A53_CONTROL_LATER_ACCESSES, ACCESS_IN_MID_HALT);
	halt_for(fd, 1);
	return 1;
}
