// SPDX-License-Identifier: GPL-2.0
/* Known work for the shell tests to measure. Run it in the tests' folder. */

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rig.h"

static __attribute__((__noinline__)) void work_in_user_mode(void)
{
	spin(20000000);
}

static void work_on(int cpu)
{
	run_on_cpu(cpu);
	work_in_user_mode();
	for (int i = 0; i < 100000; i++)
		getppid();
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "reset"))
		reset_board();
	else if (argc == 2 && !strcmp(argv[1], "rig"))
		rig_start(CORE, 1);
	else if (argc == 3 && !strcmp(argv[1], "loop"))
		rig_call(CORE, RIG_LOOP, strtoull(argv[2], NULL, 0));
	else if (argc == 3 && !strcmp(argv[1], "work"))
		work_on(atoi(argv[2]));
	else
		errx(2, "give reset, rig, loop TURNS or work CPU");
	return 0;
}
