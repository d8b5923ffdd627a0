// SPDX-License-Identifier: GPL-2.0
/* One watched core: its first and last user, its pauses, and the events that it has. */

#include <linux/cred.h>
#include <linux/nospec.h>
#include <linux/random.h>

#include <asm/virt.h>

#include <uapi/extpmu/a53.h>

#include "pmu.h"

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
		if (a53_has_pmpcsr(&a53->pc))
			a53_note_lock(frames, A53_PMU_FRAME);
		a53->loss.reported = 0;
		a53->loss.ns_to_log = 0;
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
	if (a53_has_pmpcsr(&a53->pc))
		a53_restore_lock(&a53->frames, A53_PMU_FRAME);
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
	/* This changes only during a pause, after which the counters get their filters afresh. */
	counters->kernel_at_el2 = is_kernel_in_hyp_mode() && READ_ONCE(a53->linux_core.online);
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

/* Takes the events and the counters from the core, if it is in reach. No counter may be in use. */
void a53_learn_from_core(struct a53_pmu *a53)
{
	struct a53_frames *frames = &a53->frames;
	u64 events = a53->common_events;

	lockdep_assert_held(&a53->users_lock);
	raw_spin_lock_irq(&frames->lock);
	if (!a53_check(frames)) {
		events = (u64)a53_pmu_read(frames, PMCEID1) << 32 | a53_pmu_read(frames, PMCEID0);
		a53->schedule.counters.event_counters = a53_read_event_counters(frames);
	}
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

	if (config == EXTPMU_A53_PC && a53->frames.pc_frame == A53_NO_FRAME)
		return false;
	/* So that a bare event name passes this core by. */
	if (a53->linux_core.counters_taken)
		return config == EXTPMU_A53_PC || config == EXTPMU_A53_LOST_TIME;
	return config >= A53_COMMON_EVENTS || READ_ONCE(a53->common_events) & BIT_ULL(config);
}

/* The frames must be mapped, and identified. */
void a53_pmu_init(struct a53_pmu *a53)
{
	struct a53_counters *counters = &a53->schedule.counters;

	a53->type = a53->id.type;
	a53->core = a53->id.number;
	a53->frames.pc_frame = a53->id.pc_frame;
	a53->common_events = a53_guess_common_events(&a53->id);
	a53->linux_core.hotplug = follow_hotplug;
	a53->dither_seed = get_random_u64();
	mutex_init(&a53->users_lock);
	raw_spin_lock_init(&a53->frames.lock);
	a53_loss_init(&a53->loss, &a53->ext.pmu, &a53->frames.lock);
	a53_turns_init(&a53->schedule.turns);

	counters->frames = &a53->frames;
	counters->loss = &a53->loss;
	counters->type = a53->type;
	counters->event_counters = A53_USUAL_COUNTERS;
	a53->pc.frames = &a53->frames;
}
