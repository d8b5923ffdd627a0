// SPDX-License-Identifier: GPL-2.0-or-later
/* How the CPUs share the one thread, and the one clock, of -icount. */

#include "qemu/osdep.h"
#include "qemu/seqlock.h"
#include "qemu/timer.h"
#include "system/cpu-timers.h"
#include "system/cpu-timers-internal.h"
#include "system/cpus.h"
#include "system/runstate.h"
#include "turns.h"

/* With no limit, a CPU can stand still for milliseconds in an interrupt handler. */
#define USUAL_TURN	4000
/* While one CPU watches another closely. Such turns are too slow to have all the time. */
#define SHORT_TURN	200
#define CLOSE_GLANCES	4
#define CLOSE_NS	16000
#define SHORT_TURNS_NS	200000

#define MAX_CPUS	16
#define HOST_NS_PER_INSTRUCTION	8

static uint64_t chosen_length;
static int64_t short_until_ns, stalled_until_ns[MAX_CPUS];
static bool has_stalls, handed_over;

static int64_t now_ns(void)
{
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

void turns_set_length(uint64_t instructions)
{
	chosen_length = MIN(instructions, INT32_MAX);
}

uint64_t turns_length(void)
{
	return chosen_length;
}

void turns_note_glance(void)
{
	static unsigned int glances;
	static int64_t first_ns;
	int64_t now;

	if (!icount_enabled() || ++glances % CLOSE_GLANCES)
		return;
	now = now_ns();
	if (now - first_ns < CLOSE_NS)
		short_until_ns = now + SHORT_TURNS_NS;
	first_ns = now;
}

/* QEMU lets the running CPU finish its turn, which has no limit if all the others were idle. */
void turns_hand_over(void)
{
	if (!icount_enabled() || !current_cpu || !current_cpu->running)
		return;
	handed_over = true;
	cpu_exit(current_cpu);
}

void turns_stall(int64_t ns)
{
	int64_t until = now_ns() + ns;

	if (!icount_enabled()) {
		while (now_ns() < until)
			continue;
	} else if (current_cpu) {
		assert(current_cpu->cpu_index < MAX_CPUS);
		stalled_until_ns[current_cpu->cpu_index] = until;
		has_stalls = true;
		/* Otherwise the stall would last until the end of a long turn. */
		short_until_ns = until + SHORT_TURNS_NS;
		cpu_exit(current_cpu);
	}
}

bool turns_stalled(CPUState *cpu)
{
	return has_stalls && stalled_until_ns[cpu->cpu_index] > now_ns();
}

/* Return: the time until the next stall ends, or 0 if there is none. */
static int64_t next_stall_end(void)
{
	int64_t now, least = INT64_MAX;

	if (!has_stalls)
		return 0;
	now = now_ns();
	for (int i = 0; i < MAX_CPUS; i++)
		if (stalled_until_ns[i] > now)
			least = MIN(least, stalled_until_ns[i] - now);
	has_stalls = least != INT64_MAX;
	return has_stalls ? least : 0;
}

int64_t turns_limit_again(int64_t budget)
{
	int64_t ns = next_stall_end();

	if (handed_over)
		budget = MIN(budget, chosen_length ?: USUAL_TURN);
	return ns ? MIN(budget, icount_round(ns)) : budget;
}

int64_t turns_limit(int64_t budget)
{
	int runnable = 0;
	CPUState *cpu;

	handed_over = false;
	CPU_FOREACH(cpu)
		runnable += !cpu_thread_is_idle(cpu);
	if (runnable < 2)
		return budget;
	if (short_until_ns && now_ns() > short_until_ns)
		short_until_ns = 0;
	return MIN(budget, chosen_length ?: short_until_ns ? SHORT_TURN : USUAL_TURN);
}

static int64_t next_timer(void)
{
	return qemu_clock_deadline_ns_all(QEMU_CLOCK_VIRTUAL, QEMU_TIMER_ATTR_ALL);
}

static void advance_clock(int64_t ns)
{
	seqlock_write_lock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	qatomic_set_i64(&timers_state.qemu_icount_bias, timers_state.qemu_icount_bias + ns);
	seqlock_write_unlock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
}

bool turns_pass_idleness(void)
{
	int64_t ns = next_timer();

	if (icount_sleep || ns < 0 || !runstate_is_running())
		return false;
	advance_clock(ns);
	return true;
}

int64_t turns_rough_host_ns(void)
{
	if (!icount_enabled())
		return get_clock_realtime();
	return qatomic_read_i64(&timers_state.qemu_icount) * HOST_NS_PER_INSTRUCTION;
}

void turns_pass_stalls(void)
{
	int64_t ns = next_stall_end();
	CPUState *cpu;

	if (!ns)
		return;
	CPU_FOREACH(cpu)
		if (!cpu_thread_is_idle(cpu) && !turns_stalled(cpu))
			return;
	advance_clock(qemu_soonest_timeout(ns, next_timer()));
}
