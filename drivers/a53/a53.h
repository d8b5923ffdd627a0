/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_H
#define EXTPMU_A53_H

#include <linux/hrtimer.h>
#include <linux/io.h>
#include <linux/irq_work.h>
#include <linux/pm_qos.h>
#include <linux/spinlock.h>

#include <extpmu/pmu.h>
#include <uapi/extpmu/a53.h>

#include "regs.h"

#define A53_CONFIG1_VMID	GENMASK(7, 0)
#define A53_CONFIG1_BY_VMID	BIT(8)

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

	/* Why counts were lost. */
	A53_RESTARTED,
	A53_REPROGRAMMED,
	A53_POLL_LATE,
	A53_COUNTING_PROHIBITED,

	/* Why samples were lost. */
	A53_SAMPLING_DISABLED,
	A53_SAMPLING_PROHIBITED,
	A53_NO_PC,
	A53_RELOCKED,
	A53_OVERFLOWS_TOO_FAST,
	A53_INTERRUPT_MISSING,

	A53_OBSTACLES
};

struct a53_counters {
	struct perf_event *event[A53_CYCLE_COUNTER + 1];
	unsigned long started, sampling;
	/* Those that a hypervisor has not kept for itself. */
	unsigned long usable;
	/* Why the PMU no longer holds our settings, if it does not. */
	enum a53_obstacle stale;
	/* Every count up to this time is collected or reported lost. */
	u64 settled_ns;
	u32 last_cycles;
	bool moved, was_down;
	/* One check serves a whole group's reading. */
	bool reading_group, group_checked;
	struct hrtimer poll;
	int poll_cpu;
};

struct a53_overflow {
	int irq;
	/* Open sampling events, guarded by users_lock. */
	unsigned int users;
	unsigned long irq_held_off;
	/* Counters that the last poll found past their period. */
	unsigned long overdue;
	atomic64_t handler_ns;
};

struct a53_loss {
	u64 total_ns, until_ns;
	/* Masks of enum a53_obstacle. */
	unsigned long reported, to_log;
	u64 ns_to_log;
	u64 sleep_ns_at_suspend;
	struct irq_work log_work;
	struct ratelimit_state log_limit;
};

struct a53_pc {
	u32 low, high, edvidsr, contextidr;
	/* As opposed to firmware, a hypervisor, a guest or the Secure world. */
	bool in_linux;
};

/* What a CONTEXTIDR value means in one PID namespace. */
struct a53_task {
	struct pid_namespace *ns;
	u32 contextidr, pid, tid;
};

struct a53_pc_history {
	struct a53_pc last;
	struct a53_task task;
	/* The samples since the latch was last seen to work, and when that was. */
	unsigned int unproven;
	u64 proven_ns;
};

struct a53_linux_core {
	/* Negative if Linux has no CPU for the core. */
	int cpu;
	bool online, counters_taken, has_deep_idle;
	struct dev_pm_qos_request latency_request;
	struct hlist_node prepare_node, online_node;
};

struct a53_pmu {
	struct extpmu ext;
	void __iomem *pmu_frame, *debug_frame;
	unsigned int core;
	struct a53_linux_core linux_core;

	/* Guards the fields up to @lock. */
	struct mutex users_lock;
	unsigned int users, counter_users;
	bool debug_was_locked, pmu_was_locked;
	u64 common_events;

	/* Guards the frames and the rest. */
	raw_spinlock_t lock;
	enum a53_obstacle state;
	/* A mask of the obstacles that a53_pause() has set. */
	unsigned long pauses;
	u32 held_requests, our_requests;
	bool progressed;
	struct a53_counters counters;
	struct a53_overflow overflow;
	struct a53_loss loss;
	struct a53_pc pc;
	struct a53_pc_history pc_history;
	u64 dither;
};

static inline struct a53_pmu *to_a53(struct pmu *pmu)
{
	return container_of(pmu, struct a53_pmu, ext.pmu);
}

/* Device memory keeps these in order, and nothing else depends on them. */
static inline u32 a53_pmu_read(struct a53_pmu *a53, unsigned int reg)
{
	return readl_relaxed(a53->pmu_frame + reg);
}

static inline void a53_pmu_write(struct a53_pmu *a53, unsigned int reg, u32 value)
{
	writel_relaxed(value, a53->pmu_frame + reg);
}

static inline u32 a53_debug_read(struct a53_pmu *a53, unsigned int reg)
{
	return readl_relaxed(a53->debug_frame + reg);
}

static inline void a53_debug_write(struct a53_pmu *a53, unsigned int reg, u32 value)
{
	writel_relaxed(value, a53->debug_frame + reg);
}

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

/* access.c */
int a53_get(struct a53_pmu *a53);
void a53_put(struct a53_pmu *a53);
enum a53_obstacle a53_regain_access(struct a53_pmu *a53, u32 edprsr);
void a53_pause(struct a53_pmu *a53, enum a53_obstacle cause, bool pause);
bool a53_poll_progress(struct a53_pmu *a53);
bool a53_is_awake(struct a53_pmu *a53);

/**
 * a53_check() - find out what may be touched now, clearing the OS Lock if need be
 * @a53: the PMU, locked, and held by a53_get()
 *
 * Return: A53_NO_OBSTACLE, or an obstacle from A53_PMU_CLOSED to A53_OFF
 */
static __always_inline enum a53_obstacle a53_check(struct a53_pmu *a53)
{
	u32 edprsr;

	lockdep_assert_held(&a53->lock);
	if (unlikely(a53->pauses))
		return a53->state;

	edprsr = a53_debug_read(a53, EDPRSR);
	if (likely((edprsr & EDPRSR_WATCHED) == EDPRSR_PU && !a53->state))
		return A53_NO_OBSTACLE;
	return a53_regain_access(a53, edprsr);
}

/* counter-event.c */
extern const struct extpmu_event_ops a53_counter_ops;

/* counters.c */
void a53_counters_init(struct a53_pmu *a53);
void a53_counters_follow_owner(void *a53);
bool a53_counters_reachable(struct a53_pmu *a53);
void a53_counters_settle(struct a53_pmu *a53);
void a53_counters_program(struct a53_pmu *a53);
bool a53_ran_uncounted(struct a53_pmu *a53);
bool a53_counter_collect(struct a53_pmu *a53, unsigned int counter);
void a53_counter_load(struct a53_pmu *a53, unsigned int counter);
void a53_counter_start(struct perf_event *event);
void a53_counter_stop(struct perf_event *event);
void a53_counter_read(struct perf_event *event);

/* events.c */
extern const struct extpmu_event_name a53_events[];
extern const struct extpmu_format a53_formats[];
u64 a53_guess_common_events(void);
void a53_learn_common_events(struct a53_pmu *a53);
bool a53_event_listed(struct extpmu *ext, u32 config);
const struct extpmu_event_ops *a53_check_event(struct perf_event *event);

/* linux-core.c */
int a53_hotplug_init(void);
void a53_hotplug_exit(void);
int devm_a53_find_linux_core(struct device *dev, struct a53_pmu *a53, u32 affinity);
int a53_block_deep_idle(struct a53_pmu *a53);
void a53_allow_deep_idle(struct a53_pmu *a53);

/* loss.c */
extern const struct extpmu_event_ops a53_lost_time_ops;
void a53_loss_init(struct a53_pmu *a53);
int a53_refuse(struct perf_event *event, enum a53_obstacle obstacle);
const char *a53_obstacle_name(enum a53_obstacle obstacle);
void a53_report(struct a53_pmu *a53, enum a53_obstacle obstacle);
void a53_lose_time(struct a53_pmu *a53, enum a53_obstacle cause, u64 from_ns, u64 to_ns);

/* overflow.c */
int a53_overflow_init(struct a53_pmu *a53, struct device *dev, int irq);
void a53_overflow_open(struct perf_event *event);
void a53_overflow_close(struct perf_event *event);
void a53_overflow_poll(struct a53_pmu *a53);
void a53_overflow_resume(struct a53_pmu *a53);

/* pc.c */
enum a53_obstacle a53_read_pc(struct a53_pmu *a53, u64 now);
enum a53_obstacle a53_try_sampling(struct a53_pmu *a53);
bool a53_describe_pc(struct perf_event *event, struct extpmu_sample *sample);

/* sampler.c */
extern const struct extpmu_event_ops a53_pc_ops, a53_busy_time_ops;

/* sysfs.c */
extern const struct attribute_group a53_group, a53_caps_group;

#endif
