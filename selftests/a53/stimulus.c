// SPDX-License-Identifier: GPL-2.0
/* Known work for the shell tests to measure. Run it in the tests' folder. */

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rig.h"

/* Half a second of steady events, given as EVENT COUNT pairs for each 100 us. */
static void inject_steadily(char **pairs)
{
	for (int i = 0; i < 5000; i++) {
		for (char **pair = pairs; pair[0] && pair[1]; pair += 2)
			board_inject(CORE, strtoul(pair[0], NULL, 0), strtoul(pair[1], NULL, 0));
		usleep(100);
	}
}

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
	else if (argc > 1 && !strcmp(argv[1], "inject"))
		inject_steadily(argv + 2);
	else
		errx(2, "give reset, rig, loop TURNS, work CPU or inject [EVENT COUNT]...");
	return 0;
}
