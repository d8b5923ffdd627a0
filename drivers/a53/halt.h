/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_HALT_H
#define EXTPMU_A53_HALT_H

#include <linux/notifier.h>

#include "cti.h"
#include "halted.h"

/**
 * struct a53_halt_totals - what halts have cost
 * @count: how many there have been
 * @longest_ns: how long the longest took
 * @halted_ns: and all together
 * @running_ns: out of this time, for which their event has run
 */
struct a53_halt_totals {
	u64 count, longest_ns, halted_ns, running_ns;
};

/**
 * struct a53_halt - a core that we halt now and then
 * @core: what can be done with it meanwhile
 * @cti: its cross-trigger interface
 * @on_oops: restarts the core if Linux dies in mid-halt
 * @on_panic: likewise
 * @cpu: the CPU that is in mid-halt, or -1
 * @restarts: the core's, before this halt
 * @started_ns: when this halt began
 * @totals: since a53_halt_open()
 *
 * The frames' lock guards it, and must be held from a53_halt() to a53_end_halt().
 */
struct a53_halt {
	struct a53_halted core;
	struct a53_cti cti;
	struct notifier_block on_oops, on_panic;
	int cpu;
	unsigned int restarts;
	u64 started_ns;
	struct a53_halt_totals totals;
};

void a53_halt_open(struct a53_halt *halt, struct a53_frames *frames);
void a53_halt_close(struct a53_halt *halt);
enum a53_obstacle a53_why_no_halt(struct a53_frames *frames, bool is_secure);
enum a53_obstacle a53_halt(struct a53_halt *halt);
enum a53_obstacle a53_end_halt(struct a53_halt *halt);

#endif
