// SPDX-License-Identifier: GPL-2.0
/* The known loop as a program, for perf to measure. */

#include <err.h>
#include <stdlib.h>

#include "loop.h"

int main(int argc, char **argv)
{
	char *end = "";
	long turns = argc == 2 ? strtol(argv[1], &end, 0) : 0;

	if (turns < 1 || *end)
		errx(2, "give the number of turns, a whole number from 1");
	known_loop(turns);
	return 0;
}
