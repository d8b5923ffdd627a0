// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "pmu/wfi.h"

/* Longer than any wait for memory, so a core that retires nothing for so long is asleep. */
#define QUIET_NS	10000
/* Each of our reads may add a few cycles. No running clock is as slow as this 20 MHz. */
#define MAX_NS_PER_CYCLE 50
/* One look can be wrong: the core may have just gone down, or be waiting for a device. */
#define DECISIVE_LOOKS	3

/* The pause between looks grows with the run, so that a long run costs little. */
#define MIN_PAUSE_NS	500000
#define MAX_PAUSE_NS	8000000
#define LOOKS_PER_RUN	128

static void watch_sleep(struct wfi_probe *probe, const struct group_reading *instructions,
			const struct group_reading *cycles)
{
	struct group_reading later_cycles, later_instructions;
	__u64 ns;

	do {
		if (!group_read(probe->cycles, &later_cycles) ||
		    !group_read(probe->instructions, &later_instructions) ||
		    later_instructions.values[0] != instructions->values[0])
			return;
		ns = later_cycles.enabled_ns - cycles->enabled_ns;
	} while (ns && ns < QUIET_NS);

	if ((later_cycles.values[0] - cycles->values[0]) * MAX_NS_PER_CYCLE > ns) {
		probe->ran++;
	} else {
		probe->stopped++;
		probe->stopped_after_work +=
			instructions->values[0] != probe->last_instructions.values[0];
	}
}

/* A core that is off looks like one whose counter stops, and neither adds idle cycles. */
static enum wfi_cycles judge(const struct wfi_probe *probe)
{
	if (probe->ran >= DECISIVE_LOOKS && probe->ran > probe->stopped_after_work)
		return WFI_CYCLES_RUN;
	if (probe->stopped >= DECISIVE_LOOKS &&
	    probe->stopped_after_work >= DECISIVE_LOOKS * probe->ran)
		return WFI_CYCLES_STOP;
	return WFI_CYCLES_UNKNOWN;
}

__s64 wfi_probe_look(struct wfi_probe *probe)
{
	struct group_reading instructions, cycles;
	__u64 pause;

	if (probe->verdict == WFI_CYCLES_STOP && probe->stopped_after_work >= DECISIVE_LOOKS)
		return -1;
	if (!group_read(probe->instructions, &instructions) || !group_read(probe->cycles, &cycles))
		return -1;

	if (cycles.values[0] == probe->last_cycles.values[0])
		probe->down_ns += cycles.running_ns - probe->last_cycles.running_ns;
	/* A counter that is not running would make a busy core look asleep. */
	if (instructions.running_ns != probe->last_instructions.running_ns)
		watch_sleep(probe, &instructions, &cycles);
	probe->verdict = judge(probe);
	probe->last_cycles = cycles;
	probe->last_instructions = instructions;

	/* At random, or the looks could all meet one phase of a control loop. */
	pause = MIN(MAX(cycles.enabled_ns / LOOKS_PER_RUN, MIN_PAUSE_NS), MAX_PAUSE_NS);
	return pause / 2 + random() % pause;
}
