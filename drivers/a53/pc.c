// SPDX-License-Identifier: GPL-2.0
/* Reading one PC sample: the format of Armv8.2, and why there may be none. */

#include <linux/bitfield.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include <asm/virt.h>

#include "pc.h"

static u32 read_vmid(const struct a53_pc *pc)
{
	if (!a53_has_pmpcsr(pc))
		return FIELD_GET(EDVIDSR_VMID, pc->edvidsr);
	return FIELD_GET(PMVIDSR_VMID, a53_pmu_read(pc->frames, PMVIDSR));
}

static bool runs_a_guest(u32 tid)
{
	struct task_struct *task;
	bool in_guest;

	rcu_read_lock();
	task = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	in_guest = task && READ_ONCE(task->flags) & PF_VCPU;
	rcu_read_unlock();
	return in_guest;
}

/* For a Non-secure sample of a core that Linux runs. */
static void look_for_linux(struct a53_pc *pc, unsigned int el)
{
	bool vhe = is_kernel_in_hyp_mode();

	pc->in_linux = vhe ? el != 1 : el != 2 && !read_vmid(pc);
	if (!IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) || !pc->in_linux)
		return;

	pc->contextidr = a53_pmu_read(pc->frames, vhe ? PMCID2SR : PMCID1SR);
	/* A guest has an EL0 too, and the VMID of Linux's own is junk. */
	if (IS_ENABLED(CONFIG_KVM) && vhe && !el)
		pc->in_linux = !runs_a_guest(pc->contextidr);
}

bool a53_read_pmpcsr(struct a53_pc *pc, bool linux_runs_there)
{
	static const u32 levels[] = { 0, 0, EDVIDSR_E2, EDVIDSR_E3 };
	u32 low = a53_pmu_read(pc->frames, PMPCSR_LO), high, el;

	if (low == PCSR_NO_SAMPLE)
		return false;

	high = a53_pmu_read(pc->frames, PMPCSR_HI);
	el = FIELD_GET(PMPCSR_EL, high);
	pc->low = low;
	pc->high = sign_extend32(high, PMPCSR_SIGN_BIT);
	pc->edvidsr = (high & PMPCSR_NS ? EDVIDSR_NS : 0) | levels[el];
	pc->at_el0 = !el;
	pc->in_linux = false;
	pc->contextidr = 0;
	if (linux_runs_there && high & PMPCSR_NS && el != 3)
		look_for_linux(pc, el);
	return true;
}

/* Keep the lock since a53_read_pc(). Linux itself has VMID 0, even at EL2. */
bool a53_pc_has_vmid(const struct a53_pc *pc, u32 vmid)
{
	if (pc->in_linux)
		return !vmid;
	return (pc->edvidsr & (EDVIDSR_NS | EDVIDSR_E2 | EDVIDSR_E3)) == EDVIDSR_NS &&
	       read_vmid(pc) == vmid;
}

/* Return: whether the programs of Linux's guests can be told from its own. */
bool a53_pc_tells_guests(void)
{
	return IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) || !is_kernel_in_hyp_mode();
}

static noinline enum a53_obstacle why_no_sample(struct a53_pc *pc)
{
	struct a53_frames *frames = pc->frames;
	u32 auth = a53_debug_read(frames, CS_AUTHSTATUS);
	bool awake;

	if (!(auth & CS_AUTHSTATUS_NSNID))
		return A53_SAMPLING_DISABLED;

	awake = a53_is_awake(frames);
	if (awake && !a53_gives_pc(frames) && a53_is_awake(frames))
		return auth & CS_AUTHSTATUS_SNID ? A53_NO_PC : A53_SAMPLING_PROHIBITED;
	/* The core has woken since, unless it has left a Secure state that hid its PC. */
	if (awake && !(auth & CS_AUTHSTATUS_SNID))
		return A53_PC_MISSED;

	pc->asleep = (a53_debug_read(frames, EDSCR) & EDSCR_STATUS) == EDSCR_STATUS_RUNNING;
	return A53_NO_PC;
}

static noinline bool unlock_and_reread(struct a53_pc *pc, bool linux_runs_there)
{
	a53_unlock(pc->frames, pc->frames->pc_frame);
	/* No sample of Linux has this value, so the stale high word is read again. */
	pc->edvidsr = 0;
	return a53_read_pc_words(pc, linux_runs_there);
}

/* Takes a new sample. The debug frame must be safe, and the core must have a PC sample. */
enum a53_obstacle a53_read_pc(struct a53_pc *pc, bool linux_runs_there)
{
	pc->asleep = false;
	if (!a53_read_pc_words(pc, linux_runs_there))
		return why_no_sample(pc);

	if (unlikely(a53_pc_is_locked(pc)) && !unlock_and_reread(pc, linux_runs_there))
		return why_no_sample(pc);
	return A53_NO_OBSTACLE;
}
