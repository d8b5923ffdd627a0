// SPDX-License-Identifier: GPL-2.0
/* usage: inject [EVENT COUNT]... Makes one pass, in which the A53 model sees those events. */

#include <stdlib.h>

#include "../../emulator/board/board.h"
#include "../lib/perf.h"
#include "marks.h"

#define CORE 0

int main(int argc, char **argv)
{
	run_on_cpu(CORE);
	begin();
	for (int i = 1; i + 1 < argc; i += 2)
		board_inject(CORE, strtoul(argv[i], NULL, 0), strtoull(argv[i + 1], NULL, 0));
	finish();
	return 0;
}
