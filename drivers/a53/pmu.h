/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_PMU_H
#define EXTPMU_A53_PMU_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>

#include <extpmu/pmu.h>

#include "frames.h"
#include "identity.h"
#include "halt.h"
#include "linux-core.h"
#include "loss.h"
#include "pace.h"
#include "pc.h"
#include "reads.h"
#include "schedule.h"

#define A53_CONFIG2_READS	GENMASK(7, 0)
#define A53_CONFIG2_TAG		GENMASK(63, 32)

/* How many sets of reads a core can have at once. */
#define A53_MAX_READS 15

/**
 * struct a53_poll - the timer that settles the counters and ends their turns
 * @timer: the timer
 * @is_armed: it will expire
 * @pace: the length of the turns
 * @changed: perf has started or stopped an event in its current change
 * @settled_for_stop: and the counters have been settled for that
 * @reading_group: perf is reading a whole group
 * @group_checked: and one check of the frames has been made for all of it
 */
struct a53_poll {
	struct hrtimer timer;
	bool is_armed;
	struct a53_pace pace;
	bool changed, settled_for_stop, reading_group, group_checked;
};

/**
 * struct a53_overflow - the overflow interrupt
 * @irq: its number, or 0
 * @users: the open sampling events, guarded by users_lock
 * @users_with_reads: those of them that have reads, likewise
 * @reads: the set that those share, or NULL; guarded by both locks
 * @latency_request: keeps the owner out of deep idle; guarded by users_lock
 * @irq_held_off: bit 0 is set while the handler has used up its time
 * @overdue: the counters that the last poll found past their period
 * @was_late: those whose last interrupt came more than a period late
 * @polled_ns: when that poll was
 * @handler_ns: the time that interrupts have taken since
 * @handled_ns: when the last one ended
 */
struct a53_overflow {
	int irq;
	unsigned int users, users_with_reads;
	struct a53_reads *reads;
	struct dev_pm_qos_request latency_request;
	unsigned long irq_held_off, overdue, was_late;
	u64 polled_ns;
	atomic64_t handler_ns;
	u64 handled_ns;
};

/* What a CONTEXTIDR value means in one PID namespace. */
struct a53_task {
	struct pid_namespace *ns;
	u32 contextidr, pid, tid;
};

/* One watched core. */
struct a53_pmu {
	struct extpmu ext;
	struct extpmu_driver driver;
	struct a53_identity id;
	const struct a53_cpu_type *type;
	unsigned int core;
	struct a53_linux_core linux_core;

	/* Guards the fields up to @frames, and is taken before their lock. */
	struct mutex users_lock;
	unsigned int users, counter_users;
	u64 common_events;
	struct a53_stack_event *stack_event;

	/* The lock in here guards the rest. */
	struct a53_frames frames;
	struct a53_loss loss;
	struct a53_schedule schedule;
	struct a53_poll poll;
	struct a53_overflow overflow;
	struct a53_pc pc;
	struct a53_halt halt;
	struct a53_task last_task;
	u64 dither_seed, sleep_ns_at_suspend;

	/* Fixed at probe. */
	struct a53_memory memory;
	/* By ID, from 1. Guarded by @users_lock, but an event's own entry cannot change. */
	struct a53_reads *reads[1 + A53_MAX_READS];
};

static inline struct a53_pmu *to_a53(struct pmu *pmu)
{
	return container_of(pmu, struct a53_pmu, ext.pmu);
}

/* perf gives the same terms to the members of a group that only count. */
static inline unsigned int a53_reads_id(struct perf_event *event)
{
	return is_sampling_event(event) ? event->attr.config2 & A53_CONFIG2_READS : 0;
}

/* Return: what an open event reads with each sample, or NULL. */
static inline struct a53_reads *a53_reads_of(struct perf_event *event)
{
	return to_a53(event->pmu)->reads[a53_reads_id(event)];
}

void a53_pmu_init(struct a53_pmu *a53);
int a53_get(struct a53_pmu *a53);
void a53_put(struct a53_pmu *a53);
void a53_repeat_names(struct a53_pmu *a53, struct a53_reads *reads);
int a53_get_reads(struct perf_event *event);
void a53_put_reads(struct a53_pmu *a53, unsigned int id);
void a53_pause(struct a53_pmu *a53, enum a53_obstacle cause, bool pause);
void a53_learn_from_core(struct a53_pmu *a53);
bool a53_event_listed(struct extpmu *ext, u32 config);

#endif
