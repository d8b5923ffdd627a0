// SPDX-License-Identifier: GPL-2.0
/* One watched core: its first and last user, its pauses, and the events that it has. */

#include <linux/bitfield.h>
#include <linux/cred.h>
#include <linux/nospec.h>
#include <linux/random.h>

#include <asm/cputype.h>
#include <asm/sysreg.h>

#include <uapi/extpmu/a53.h>

#include "pmu.h"

/* In ID_AA64DFR0_EL1, where a hypervisor can hide the PMU. */
#define DFR0_PMU_VERSION	GENMASK(11, 8)
#define DFR0_PMU_V3		1

/* Starts a stretch of use. Outside one, the frames are as we found them. */
int a53_get(struct a53_pmu *a53)
{
	struct a53_frames *frames = &a53->frames;

	lockdep_assert_held(&a53->users_lock);
	if (!a53->users) {
		int err = a53_block_deep_idle(&a53->linux_core);

		if (err)
			return err;

		raw_spin_lock_irq(&frames->lock);
		a53_note_lock(frames, A53_DEBUG_FRAME);
		a53->loss.reported = 0;
		if (!frames->pauses)
			a53_regain_access(frames, a53_debug_read(frames, EDPRSR));
		raw_spin_unlock_irq(&frames->lock);
	}
	a53->users++;
	return 0;
}

void a53_put(struct a53_pmu *a53)
{
	lockdep_assert_held(&a53->users_lock);
	if (--a53->users)
		return;

	raw_spin_lock_irq(&a53->frames.lock);
	a53_release_power(&a53->frames);
	a53_restore_lock(&a53->frames, A53_DEBUG_FRAME);
	raw_spin_unlock_irq(&a53->frames.lock);
	a53_allow_deep_idle(&a53->linux_core);
	irq_work_sync(&a53->loss.log_work);
}

/* Has each task's next sample give its name again. */
void a53_repeat_names(struct a53_pmu *a53, struct a53_reads *reads)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&a53->frames.lock, flags);
	/* A new thread's own epoch is 0. */
	reads->epoch = reads->epoch + 1 ?: 1;
	raw_spin_unlock_irqrestore(&a53->frames.lock, flags);
}

/* Keeps the reads that a new event names, if any, until a53_put_reads(). */
int a53_get_reads(struct perf_event *event)
{
	struct a53_pmu *a53 = to_a53(event->pmu);
	unsigned int id = a53_reads_id(event);
	struct a53_reads *reads;

	lockdep_assert_held(&a53->users_lock);
	if (!id)
		return 0;

	reads = id <= A53_MAX_READS ? a53->reads[array_index_nospec(id, 1 + A53_MAX_READS)] : NULL;
	/* Another user may not be allowed to open the device. */
	if (!reads || reads->withdrawn || !uid_eq(reads->owner, current_euid()))
		return extpmu_refuse(event, -EINVAL,
				     "this user has not defined reads=%u in an open file of /dev/%s; use extpmu record --tasks or --watch",
				     id, event->pmu->name);
	reads->users++;
	a53_repeat_names(a53, reads);
	return 0;
}

void a53_put_reads(struct a53_pmu *a53, unsigned int id)
{
	lockdep_assert_held(&a53->users_lock);
	if (!id || --a53->reads[id]->users)
		return;
	a53_free_reads(a53->reads[id]);
	a53->reads[id] = NULL;
}

/* Keeps us off the frames, and lets the core go, while Linux changes its power. */
void a53_pause(struct a53_pmu *a53, enum a53_obstacle cause, bool pause)
{
	struct a53_counters *counters = &a53->schedule.counters;

	raw_spin_lock_irq(&a53->frames.lock);
	if (pause) {
		if (counters->in_use)
			a53_schedule_settle(&a53->schedule);
		counters->stale = cause;
	}
	a53_frames_pause(&a53->frames, cause, pause);
	/* So that the pause is accounted for, however short it was. */
	if (counters->in_use)
		a53_counters_reachable(counters);
	raw_spin_unlock_irq(&a53->frames.lock);
}

static void follow_hotplug(struct a53_linux_core *core, bool under_way)
{
	a53_pause(container_of(core, struct a53_pmu, linux_core), A53_HOTPLUG, under_way);
}

/*
 * The watched core is often off at probe, and its PMCEID out of reach. This CPU's
 * own is the next best guide, if it is of the same kind.
 */
static u64 guess_common_events(const struct a53_cpu_type *type)
{
	unsigned int pmu_version;
	u64 events = 0;

	preempt_disable();
	pmu_version = FIELD_GET(DFR0_PMU_VERSION, read_sysreg(id_aa64dfr0_el1));
	if ((read_cpuid_id() & MIDR_CPU_MODEL_MASK) == type->midr && pmu_version == DFR0_PMU_V3)
		events = read_sysreg(pmceid1_el0) << 32 | read_sysreg(pmceid0_el0);
	preempt_enable();
	/* Xen announces a PMU, but reads those registers as zero. */
	return events & BIT(A53_EVENT_CPU_CYCLES) ? events : type->usual_common_events;
}

void a53_learn_common_events(struct a53_pmu *a53)
{
	struct a53_frames *frames = &a53->frames;
	u64 events = a53->common_events;

	lockdep_assert_held(&a53->users_lock);
	raw_spin_lock_irq(&frames->lock);
	if (!a53_check(frames))
		events = (u64)a53_pmu_read(frames, PMCEID1) << 32 | a53_pmu_read(frames, PMCEID0);
	raw_spin_unlock_irq(&frames->lock);

	if (events == a53->common_events)
		return;
	WRITE_ONCE(a53->common_events, events);
	if (extpmu_update_event_list(&a53->ext))
		dev_warn(a53->ext.dev, "cannot update the list of events\n");
}

bool a53_event_listed(struct extpmu *ext, u32 config)
{
	struct a53_pmu *a53 = to_a53(&ext->pmu);

	/* So that a bare event name passes this core by. */
	if (a53->linux_core.counters_taken)
		return config == EXTPMU_A53_PC || config == EXTPMU_A53_LOST_TIME;
	return config >= A53_COMMON_EVENTS || READ_ONCE(a53->common_events) & BIT_ULL(config);
}

void a53_pmu_init(struct a53_pmu *a53, const struct a53_cpu_type *type)
{
	struct a53_counters *counters = &a53->schedule.counters;

	a53->type = type;
	a53->common_events = guess_common_events(type);
	a53->linux_core.hotplug = follow_hotplug;
	a53->dither_seed = get_random_u64();
	mutex_init(&a53->users_lock);
	raw_spin_lock_init(&a53->frames.lock);
	a53_loss_init(&a53->loss, &a53->ext.pmu, &a53->frames.lock);
	a53_turns_init(&a53->schedule.turns);

	counters->frames = &a53->frames;
	counters->loss = &a53->loss;
	counters->type = type;
	a53->pc.frames = &a53->frames;
	a53->pc.frame = type->pc_frame;
}
