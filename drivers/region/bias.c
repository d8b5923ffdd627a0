// SPDX-License-Identifier: GPL-2.0
/*
 * What probes do to a source, and so what a reading needs added to it. On arm64 the kernel
 * simulates a probed branch, which no counter then sees. And a thread may have to wait for
 * a new probe in mid-pass. Both affect the passes of every region in the thread.
 */

#include <linux/ptrace.h>

#include "bias.h"

/* Arm's common events. */
#define ARM_INST_RETIRED	0x08
#define ARM_PC_WRITE_RETIRED	0x0c
#define ARM_BR_RETIRED		0x21

static unsigned int what_it_counts(const struct region_source *source)
{
	const struct perf_event_attr *attr = &source->attr;
	u32 number = attr->config;

	if (source->terms || attr->exclude_user)
		return 0;
	if (attr->type == PERF_TYPE_HARDWARE)
		return number == PERF_COUNT_HW_INSTRUCTIONS ? REGION_AN_INSTRUCTION :
		       number == PERF_COUNT_HW_BRANCH_INSTRUCTIONS ? REGION_A_BRANCH : 0;
	if (!IS_ENABLED(CONFIG_ARM64) ||
	    (attr->type != PERF_TYPE_RAW && attr->type < PERF_TYPE_MAX))
		return 0;
	return number == ARM_INST_RETIRED ? REGION_AN_INSTRUCTION :
	       number == ARM_PC_WRITE_RETIRED || number == ARM_BR_RETIRED ? REGION_A_BRANCH : 0;
}

void region_bias_init(struct region_event *state)
{
	state->bias.counts = what_it_counts(state->source);
}

struct trap {
	const struct region_probes *set;
	const void *probe;
	unsigned int simulated;
	unsigned long pc;
	bool is_measured;
};

static __always_inline void note_trap(struct region_event *state, void *context)
{
	struct trap *trap = context;

	trap->is_measured |= state->probes == trap->set;
	region_bias_note(&state->bias, trap->pc, trap->probe, trap->simulated);
}

/**
 * region_note_trap() - allow for a uprobe in the current thread, before any trigger fires
 * @set: the probes that it is among
 * @probe: tells it from others on the same instruction, which are part of the same trap
 * @simulated: what the instruction is if the kernel simulates it, else 0
 * @regs: where the thread is
 *
 * Return: whether the thread has an event that uses @set
 */
bool region_note_trap(struct region_probes *set, const void *probe, unsigned int simulated,
		      struct pt_regs *regs)
{
	struct trap trap = { set, probe, simulated, instruction_pointer(regs) };

	rcu_read_lock();
	region_visit_events(set->pmu, &trap, note_trap);
	rcu_read_unlock();
	return trap.is_measured;
}

static void set_paused(struct region_event *state, void *paused)
{
	struct region_reading reading;

	region_source_read(state->source, &reading);
	if (state->bias.is_paused)
		state->bias.amount -= reading.count - state->bias.paused_at;
	state->bias.paused_at = reading.count;
	state->bias.is_paused = *(bool *)paused;
}

/* What the current thread's sources count while it is @paused belongs to no pass. */
void region_set_paused(struct region_probes *set, bool paused)
{
	unsigned long flags;

	local_irq_save(flags);
	rcu_read_lock();
	region_visit_events(set->pmu, &paused, set_paused);
	rcu_read_unlock();
	local_irq_restore(flags);
}
