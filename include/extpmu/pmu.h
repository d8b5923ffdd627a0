/* SPDX-License-Identifier: GPL-2.0 */
/* What the core offers to drivers. The core knows no hardware. */
#ifndef EXTPMU_PMU_H
#define EXTPMU_PMU_H

#include <linux/device.h>
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/perf_event.h>
#include <linux/ratelimit_types.h>
#include <linux/refcount.h>
#include <linux/spinlock.h>

#define EXTPMU_DRIVER_GROUPS 2

struct extpmu;

/**
 * struct extpmu_event_name - a file in the PMU's events folder
 * @name: its name, with the block's prefix
 * @config: its value of the driver's event term
 * @unit: the unit of its count, or NULL
 * @terms: the other terms that it sets, each after a comma, or NULL
 */
struct extpmu_event_name {
	const char *name;
	u32 config;
	const char *unit;
	const char *terms;
};

/**
 * struct extpmu_format - a file in the PMU's format folder
 * @name: the term
 * @word: 0 for config, 1 for config1, 2 for config2
 * @mask: its bits there, which are adjacent
 */
struct extpmu_format {
	const char *name;
	unsigned int word;
	u64 mask;
};

/**
 * struct extpmu_event_ops - how one kind of event works
 * @open: takes what the event needs while it exists; may sleep; optional
 * @close: undoes @open; may sleep; optional
 * @pick_counter: a counter that is not in @used, or -EAGAIN. The core keeps the
 *	result in hw.idx. NULL for an event that needs none.
 * @takes_turns: whether the driver will find this event a counter by itself, so
 *	that @pick_counter only checks its group, and hw.idx is -1; optional
 * @start: starts an event that is stopped
 * @stop: stops an event that is started, and brings its count up to date
 * @read: brings the count of a started event up to date
 * @move: a started event leaves this CPU, or has @arrived on it; optional
 * @min_period: the least sampling period
 * @runs_in_transit: the event stays started while perf reschedules it or moves it
 *	to another CPU, and so misses nothing. Only for a PMU that has an owner.
 *
 * All but @open and @close run with interrupts off.
 */
struct extpmu_event_ops {
	int (*open)(struct perf_event *event);
	void (*close)(struct perf_event *event);
	int (*pick_counter)(struct perf_event *event, unsigned long used);
	bool (*takes_turns)(struct perf_event *event);
	void (*start)(struct perf_event *event);
	void (*stop)(struct perf_event *event);
	void (*read)(struct perf_event *event);
	void (*move)(struct perf_event *event, bool arrived);
	u64 min_period;
	bool runs_in_transit;
};

/**
 * struct extpmu_driver - what the PMUs of one driver have in common
 * @module: the driver's module, which each open event pins
 * @events: the event names, ending with an empty entry
 * @event_term: the term that the event names set; NULL means "event"
 * @formats: the terms, ending with an empty entry; other config bits are refused
 * @groups: further sysfs groups, if any
 * @event_listed: whether one PMU lists the name of @config; optional
 * @check_event: validates a new event; returns its operations or an ERR_PTR()
 * @foreign_counters: a mask of those that others are using now; atomic; optional
 * @sample_types: what it can put in a sample, beyond %EXTPMU_SAMPLE_TYPES
 * @rank_owner: how well @cpu suits as the owner, higher being better; optional
 * @owner_changed: moves interrupts to the new owner; may sleep; optional
 *
 * @begin_change: perf may now start and stop events; atomic; optional
 * @end_change: it has finished, so they can take effect together; atomic; optional
 * @reading_group: perf begins or ends the reading of a whole group; atomic; optional
 *
 * Those from @rank_owner on serve only PMUs that have an owner.
 */
struct extpmu_driver {
	struct module *module;
	const struct extpmu_event_name *events;
	const char *event_term;
	const struct extpmu_format *formats;
	const struct attribute_group *groups[EXTPMU_DRIVER_GROUPS];
	bool (*event_listed)(struct extpmu *ext, u32 config);
	const struct extpmu_event_ops *(*check_event)(struct perf_event *event);
	unsigned long (*foreign_counters)(struct extpmu *ext);
	u64 sample_types;
	int (*rank_owner)(struct extpmu *ext, unsigned int cpu);
	void (*owner_changed)(struct extpmu *ext);
	void (*begin_change)(struct extpmu *ext);
	void (*end_change)(struct extpmu *ext);
	void (*reading_group)(struct extpmu *ext, bool reading);
};

/**
 * struct extpmu - one PMU
 * @pmu: what perf sees
 * @dev: the device that provides it
 * @driver: its driver
 * @owner: the CPU that runs its events, unless they follow tasks
 */
struct extpmu {
	struct pmu pmu;
	struct device *dev;
	const struct extpmu_driver *driver;
	unsigned int owner;

	/* private: */
	refcount_t users;
	unsigned long used_counters;
	struct attribute_group events_group, format_group;
	const struct attribute_group *groups[3 + EXTPMU_DRIVER_GROUPS + 1];
	struct hlist_node hotplug_node;
	struct mutex migration_lock;	/* held while the owner changes */
	struct task_struct *mover;	/* the task that is changing it */
	struct list_head moving;	/* the events that it takes along */
	bool owner_is_chosen;
	struct mutex events_lock;	/* guards @events */
	struct list_head events;
	struct ratelimit_state refusal_limit;
	u32 last_refusal;
	struct pmu *stand_in;
};

static inline struct extpmu *to_extpmu(struct pmu *pmu)
{
	return container_of(pmu, struct extpmu, pmu);
}

/* Whether config holds one of perf's own names, such as cycles, and not terms. */
static inline bool extpmu_is_generic(struct perf_event *event)
{
	return event->attr.type == PERF_TYPE_HARDWARE || event->attr.type == PERF_TYPE_HW_CACHE;
}

int devm_extpmu_register(struct device *dev, struct extpmu *ext,
			 const struct extpmu_driver *driver, const char *name);
int devm_extpmu_register_per_task(struct device *dev, struct extpmu *ext,
				  const struct extpmu_driver *driver, const char *name);
int devm_extpmu_register_uniprocessor(struct device *dev, struct extpmu *ext,
				      const struct extpmu_driver *driver, const char *name);
bool extpmu_get(struct extpmu *ext);
void extpmu_put(struct extpmu *ext);
int extpmu_check_config(struct perf_event *event);
int extpmu_update_event_list(struct extpmu *ext);
const struct extpmu_event_name *extpmu_find_event(struct extpmu *ext, u64 config);

__printf(3, 4) int extpmu_refuse(struct perf_event *event, int err, const char *fmt, ...);

/**
 * struct extpmu_sample - a sample of something other than the current task
 * @ip: the address
 * @period: the amount of the event that it stands for
 * @pid: the process, as the event's PID namespace knows it
 * @tid: the thread, likewise
 * @cpu: the CPU to show
 * @kernel: whether @ip is a kernel address
 * @was_held_back: it was taken earlier, so it is due even if the event is being disabled
 * @raw_size: the number of bytes at @raw
 * @raw: further data, for PERF_SAMPLE_RAW, or NULL
 */
struct extpmu_sample {
	u64 ip;
	u64 period;
	u32 pid, tid, cpu;
	bool kernel, was_held_back;
	u32 raw_size;
	const void *raw;
};

/* Whatever else perf can put in a sample would describe the interrupted task. */
#define EXTPMU_SAMPLE_TYPES \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ | \
	 PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_RAW)

int extpmu_check_sampling(struct perf_event *event);
void extpmu_output_sample(struct perf_event *event, const struct extpmu_sample *sample);
void extpmu_output_task_sample(struct perf_event *event, u64 period, struct pt_regs *regs);
void extpmu_lose_samples(struct perf_event *event, u64 samples);
u64 extpmu_lost_samples(struct perf_event *event);

u64 extpmu_time_since(struct perf_event *event, u64 *mark);
void extpmu_take_back_time(struct perf_event *event, u64 *mark, u64 ns);
u64 extpmu_time_enabled(const struct perf_event *event);
bool extpmu_timed_together(const struct perf_event *event, const struct perf_event *other);
void extpmu_set_time_running(struct perf_event *event, u64 ns);
void extpmu_vary_turn(struct pmu *pmu);

#endif
