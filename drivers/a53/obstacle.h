/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_OBSTACLE_H
#define EXTPMU_A53_OBSTACLE_H

#include <linux/types.h>

/* What stands between us and a measurement. */
enum a53_obstacle {
	A53_NO_OBSTACLE,

	/* What a53_check() can find. Only the debug frame is safe with the first, */
	A53_PMU_CLOSED,
	/* and neither frame with the rest. */
	A53_OS_LOCKED,
	A53_DOUBLE_LOCKED,
	A53_HOTPLUG,
	A53_SUSPENDED,
	A53_IN_RESET,
	A53_OFF,

	/* Why counts were lost or withheld. */
	A53_RESTARTED,
	A53_REPROGRAMMED,
	A53_POLL_LATE,
	A53_COUNTING_PROHIBITED,
	A53_COUNTERS_RESERVED,
	A53_TOO_FEW_TURNS,

	/* Why samples were lost. */
	A53_SAMPLING_ABSENT,
	A53_SAMPLING_DISABLED,
	A53_SAMPLING_PROHIBITED,
	A53_NO_PC,
	A53_PC_MISSED,
	A53_READER_STALLED,
	A53_OVERFLOWS_TOO_FAST,
	A53_INTERRUPT_MISSING,

	/* Why the core was not halted for its stack, or not as often as was asked. */
	A53_ASLEEP,
	A53_HALTING_LINUX,
	A53_HALTING_DISABLED,
	A53_HALTING_PROHIBITED,
	A53_DEBUGGER_ACTIVE,
	A53_HALT_UNANSWERED,
	A53_NOT_AARCH64,
	A53_HALT_DISTURBED,
	A53_HALT_HARMED,
	A53_HALTS_LIMITED,

	A53_OBSTACLES
};

static inline bool a53_debug_safe(enum a53_obstacle state)
{
	return state <= A53_PMU_CLOSED;
}

/* A core in such a state runs nothing, so nothing is missed. */
static inline bool a53_is_down(enum a53_obstacle state)
{
	return state == A53_OFF || state == A53_IN_RESET;
}

/* Such a state is waited out, and is no reason to refuse an event. */
static inline bool a53_will_pass(enum a53_obstacle state)
{
	return state >= A53_HOTPLUG && state <= A53_OFF;
}

#endif
