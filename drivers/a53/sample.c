// SPDX-License-Identifier: GPL-2.0
/* The one place that builds a sample: its address, its task, and whether it passes a filter. */

#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/pid_namespace.h>
#include <linux/random.h>
#include <linux/sched.h>

#include <uapi/extpmu/a53.h>

#include "sample.h"

#define UNKNOWN_TASK U32_MAX

#define TRIAL_ROUNDS	50
#define TRIAL_MIN_US	100
#define TRIAL_SPREAD_US	256

/*
 * Return: what would hide every sample. A core that is only passing through
 * Secure state, or is down or asleep, gets the benefit of the doubt.
 */
enum a53_obstacle a53_try_sampling(struct a53_pmu *a53)
{
	enum a53_obstacle obstacle, verdict = A53_NO_OBSTACLE;
	unsigned int round, pause_us;

	if (a53->frames.pc_frame == A53_NO_FRAME)
		return A53_SAMPLING_ABSENT;

	for (round = 0; round < TRIAL_ROUNDS; round++) {
		raw_spin_lock_irq(&a53->frames.lock);
		obstacle = a53_check(&a53->frames);
		if (a53_debug_safe(obstacle))
			obstacle = a53_look(a53);
		/* A new event's namespace may lie where a dead one did. */
		a53->last_task.ns = NULL;
		raw_spin_unlock_irq(&a53->frames.lock);

		if (!obstacle || a53_will_pass(obstacle))
			return A53_NO_OBSTACLE;
		if (obstacle != A53_NO_PC && obstacle != A53_PC_MISSED)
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

	if (a53_filters_by_vmid(event) &&
	    !a53_pc_has_vmid(pc, FIELD_GET(A53_CONFIG1_VMID, attr->config1) |
				 FIELD_GET(A53_CONFIG1_WIDE_VMID, attr->config1)))
		return true;

	if (likely(!attr->exclude_user && !attr->exclude_kernel && !attr->exclude_hv))
		return false;
	/* With VHE, Linux's kernel runs at EL2. */
	if (pc->edvidsr & EDVIDSR_E2)
		return pc->in_linux ? attr->exclude_kernel : attr->exclude_hv;
	if (a53_tells_el0(pc))
		return pc->at_el0 ? attr->exclude_user : attr->exclude_kernel;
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

/* perf looks the number up among Linux's CPUs, so any other would be out of range. */
static unsigned int cpu_to_show(struct a53_pmu *a53)
{
	int cpu = a53->linux_core.cpu;

	return cpu >= 0 && cpu_present(cpu) ? cpu : smp_processor_id();
}

static void blame_firmware(struct a53_pmu *a53, struct extpmu_sample *sample)
{
	sample->pid = EXTPMU_A53_FIRMWARE_PID(a53->core);
	sample->tid = sample->pid;
}

/*
 * Fills in all but the period from what a53_look() read, without letting go of the lock.
 *
 * Return: whether the event's filters let that PC pass
 */
bool a53_build_sample(struct perf_event *event, struct extpmu_sample *sample)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct a53_task *task = &a53->last_task;
	const struct a53_pc *pc = &a53->pc;

	sample->ip = a53_address(pc);
	sample->cpu = cpu_to_show(a53);
	/* perf finds symbols at any other address only in a user process's maps. */
	sample->kernel = in_linux_kernel(pc);

	if (pc->in_linux) {
		if (task->contextidr != pc->contextidr || task->ns != event->ns)
			find_task(task, pc->contextidr, event->ns);
		sample->pid = task->pid;
		sample->tid = task->tid;
	} else {
		blame_firmware(a53, sample);
	}
	return !is_excluded(event, pc);
}

/*
 * The same if a53_was_asleep(). Without these samples, a core that hides its PC in WFI would
 * look always busy. Linux sleeps in its idle task, but firmware can at any level.
 *
 * Return: whether the sample is known to pass the event's filters
 */
bool a53_build_sleep_sample(struct perf_event *event, struct extpmu_sample *sample)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	struct perf_event_attr *attr = &event->attr;

	sample->ip = EXTPMU_A53_ASLEEP_IP;
	sample->cpu = cpu_to_show(a53);
	sample->kernel = false;
	sample->pid = 0;
	sample->tid = 0;
	if (!READ_ONCE(a53->linux_core.online))
		blame_firmware(a53, sample);

	return !a53_filters_by_vmid(event) && !attr->exclude_kernel &&
	       !(sample->pid && (attr->exclude_user || attr->exclude_hv));
}
