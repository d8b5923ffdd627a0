// SPDX-License-Identifier: GPL-2.0
/* How to stress the netburst PMU. */

#include "../netburst/harness.h"
#include "stress.h"

static void run_loop(void)
{
	known_loop(1 + random() % 100);
}

/* A difference, which leaves out the calls around the loop. */
static __u64 count_turns(unsigned int wanted)
{
	int fd = start_on_self(user_attr("retired_branch_type.call"), -1);
	__u64 counts[3];

	for (int i = 0; i < 3; i++) {
		known_loop(1 + i * wanted);
		counts[i] = event_count(fd);
	}
	return (counts[2] - 2 * counts[1] + counts[0]) / LOOP_CALLS;
}

const struct pmu netburst_pmu = {
	.name = PMU,
	.module = "extpmu_netburst",
	.event = "branch_retired",
	.per_task = true,
	.work = run_loop,
	.count = count_turns,
};
