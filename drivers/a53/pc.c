// SPDX-License-Identifier: GPL-2.0
/* Reading one PC sample, and deciding whose it is. */

#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/pid_namespace.h>
#include <linux/random.h>
#include <linux/sched.h>

#include "a53.h"

#define UNKNOWN_TASK U32_MAX

/* The most samples in a row that could come from a stale latch unnoticed. */
#define MAX_UNPROVEN_SAMPLES 16

#define TRIAL_ROUNDS	50
#define TRIAL_MIN_US	100
#define TRIAL_SPREAD_US	256

static noinline enum a53_obstacle why_no_sample(struct a53_pmu *a53)
{
	u32 auth = a53_debug_read(a53, CS_AUTHSTATUS);

	if (!(auth & CS_AUTHSTATUS_NSNID))
		return A53_SAMPLING_DISABLED;
	/* Sleep may hide the PC too, and the core may have woken since. */
	if (!(auth & CS_AUTHSTATUS_SNID) && a53_is_awake(a53) &&
	    a53_debug_read(a53, EDPCSR_LO) == EDPCSR_NO_SAMPLE && a53_is_awake(a53))
		return A53_SAMPLING_PROHIBITED;
	return A53_NO_PC;
}

/* Return: false if the core gave no sample. */
static __always_inline bool read_low_word(struct a53_pmu *a53, struct a53_pc *pc)
{
	pc->low = a53_debug_read(a53, EDPCSR_LO);
	if (pc->low == EDPCSR_NO_SAMPLE)
		return false;

	pc->edvidsr = a53_debug_read(a53, EDVIDSR);
	pc->in_linux = READ_ONCE(a53->linux_core.online) &&
		       (pc->edvidsr & ~EDVIDSR_HV) == EDVIDSR_NS;
	pc->contextidr = IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) && pc->in_linux ?
			 a53_debug_read(a53, EDCIDSR) : 0;
	return true;
}

static void read_high_word(struct a53_pmu *a53, struct a53_pc *pc)
{
	pc->high = pc->edvidsr & EDVIDSR_HV ? a53_debug_read(a53, EDPCSR_HI) : 0;
}

/*
 * If someone sets the software lock again, all but the low word go stale in
 * silence. A sample of Linux has no bus access to spare for reading the lock,
 * but a latch that changes is not stale, and a task that is still in the same
 * page needs no new high word.
 *
 * Return: whether the lock has to be read
 */
static __always_inline bool finish_reading(struct a53_pmu *a53, struct a53_pc *pc)
{
	struct a53_pc_history *history = &a53->pc_history;
	const struct a53_pc *last = &history->last;
	bool same_task = pc->edvidsr == last->edvidsr && pc->contextidr == last->contextidr;

	if (pc->in_linux && same_task && (pc->low ^ last->low) < SZ_4K) {
		pc->high = last->high;
		return true;
	}

	read_high_word(a53, pc);
	if (!pc->in_linux || !IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR))
		return true;
	if (!same_task || pc->high != last->high) {
		history->unproven = 0;
		return false;
	}
	return ++history->unproven > MAX_UNPROVEN_SAMPLES;
}

static noinline bool unlock_and_reread(struct a53_pmu *a53, struct a53_pc *pc, u64 now)
{
	if (a53->pc_history.unproven)
		a53_lose_time(a53, A53_RELOCKED, a53->pc_history.proven_ns, now);
	a53_debug_write(a53, CS_LAR, CS_LAR_KEY);
	if (!read_low_word(a53, pc))
		return false;
	read_high_word(a53, pc);
	return true;
}

/* Puts a sample in @a53->pc. The debug frame must be safe. */
enum a53_obstacle a53_read_pc(struct a53_pmu *a53, u64 now)
{
	struct a53_pc_history *history = &a53->pc_history;
	struct a53_pc *pc = &a53->pc;

	if (!read_low_word(a53, pc))
		return why_no_sample(a53);

	if (finish_reading(a53, pc)) {
		if (unlikely(a53_debug_read(a53, CS_LSR) & CS_LSR_LOCKED) &&
		    !unlock_and_reread(a53, pc, now))
			return why_no_sample(a53);
		history->unproven = 0;
	}

	if (!history->unproven)
		history->proven_ns = now;
	history->last = *pc;
	return A53_NO_OBSTACLE;
}

/*
 * Return: what would hide every sample. A core that is only passing through
 * Secure state, or is down or asleep, gets the benefit of the doubt.
 */
enum a53_obstacle a53_try_sampling(struct a53_pmu *a53)
{
	enum a53_obstacle obstacle, verdict = A53_NO_OBSTACLE;
	unsigned int round, pause_us;

	for (round = 0; round < TRIAL_ROUNDS; round++) {
		raw_spin_lock_irq(&a53->lock);
		obstacle = a53_check(a53);
		if (a53_debug_safe(obstacle))
			obstacle = a53_read_pc(a53, ktime_get_ns());
		/* A new event's namespace may lie where a dead one did. */
		a53->pc_history.task.ns = NULL;
		raw_spin_unlock_irq(&a53->lock);

		if (!obstacle || a53_will_pass(obstacle))
			return A53_NO_OBSTACLE;
		if (obstacle != A53_NO_PC)
			verdict = obstacle;
		/* At random, to find a timer-driven core awake. */
		pause_us = TRIAL_MIN_US + get_random_u32() % TRIAL_SPREAD_US;
		usleep_range(pause_us, pause_us + 1);
	}
	return verdict;
}

static bool in_linux_kernel(const struct a53_pc *pc)
{
	return pc->in_linux && (s32)pc->high < 0;
}

static bool is_excluded(struct perf_event *event, const struct a53_pc *pc)
{
	struct perf_event_attr *attr = &event->attr;

	if (attr->config1 && (pc->edvidsr & (EDVIDSR_NS | EDVIDSR_E2 | EDVIDSR_VMID)) !=
			     (EDVIDSR_NS | FIELD_GET(A53_CONFIG1_VMID, attr->config1)))
		return true;

	if (pc->edvidsr & EDVIDSR_E2)
		return attr->exclude_hv;
	if (pc->edvidsr & EDVIDSR_E3 || in_linux_kernel(pc))
		return attr->exclude_kernel;
	/* Outside Linux, EL0 and EL1 look alike, so either bit has to drop both. */
	return attr->exclude_user || (!pc->in_linux && attr->exclude_kernel);
}

static noinline void find_task(struct a53_task *found, u32 contextidr, struct pid_namespace *ns)
{
	struct task_struct *task;
	struct pid *pid;

	*found = (struct a53_task) { ns, contextidr, UNKNOWN_TASK, UNKNOWN_TASK };
	if (!IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR))
		return;
	/* The idle task has no struct pid. */
	if (!contextidr) {
		found->pid = 0;
		found->tid = 0;
		return;
	}

	rcu_read_lock();
	pid = find_pid_ns(contextidr, &init_pid_ns);
	task = pid_task(pid, PIDTYPE_PID);
	if (task) {
		/* A task outside the namespace would get 0, and pass for the idle task. */
		found->pid = task_tgid_nr_ns(task, ns) ?: UNKNOWN_TASK;
		found->tid = pid_nr_ns(pid, ns) ?: UNKNOWN_TASK;
	}
	rcu_read_unlock();
}

/*
 * Fills in all but the period from @a53->pc, under the lock that it was read under.
 *
 * Return: whether the event's filters let that PC pass
 */
bool a53_describe_pc(struct perf_event *event, struct extpmu_sample *sample)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct a53_task *task = &a53->pc_history.task;
	const struct a53_pc *pc = &a53->pc;

	sample->ip = (u64)pc->high << 32 | pc->low;
	sample->cpu = a53->linux_core.cpu < 0 ? a53->core : a53->linux_core.cpu;
	/* perf finds symbols at any other address only in a user process's maps. */
	sample->kernel = in_linux_kernel(pc);

	if (pc->in_linux) {
		if (task->contextidr != pc->contextidr || task->ns != event->ns)
			find_task(task, pc->contextidr, event->ns);
		sample->pid = task->pid;
		sample->tid = task->tid;
	} else {
		sample->pid = EXTPMU_A53_FIRMWARE_PID(a53->core);
		sample->tid = sample->pid;
	}
	return !is_excluded(event, pc);
}
