/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The region PMU measures another perf event, the source, from a start trigger
 * to an end trigger. It owns no counter: perf opens, schedules and inherits the
 * source as usual, and a trigger finds it among the current thread's events.
 */
#ifndef EXTPMU_REGION_H
#define EXTPMU_REGION_H

#include <linux/bitfield.h>
#include <linux/configfs.h>
#include <linux/kprobes.h>
#include <linux/path.h>
#include <linux/refcount.h>
#include <linux/workqueue.h>

#include <extpmu/perf-internals.h>
#include <extpmu/pmu.h>
#include <uapi/extpmu/region.h>

/* In config. */
#define REGION_MODE	GENMASK_ULL(7, 0)
#define REGION_ID	GENMASK_ULL(31, 16)
/* In config1: a bit for each further member of the source's group. */
#define REGION_PLUS	GENMASK_ULL(7, 0)
#define REGION_MINUS	GENMASK_ULL(15, 8)

#define REGION_SYMBOL_SIZE 256

enum region_role { REGION_START, REGION_END, REGION_ROLES };

enum region_kind { REGION_EXEC, REGION_RETURN, REGION_READ, REGION_WRITE, REGION_ACCESS };

/**
 * struct region_trigger - the condition that starts or ends a pass
 * @kind: what must happen
 * @file: the program or library; empty for the kernel and for data
 * @file_mtime: the modification time of @file when the user named it
 * @file_was_linked: whether @file was in a folder then, and not already deleted
 * @symbol: a kernel symbol, or ""
 * @address: an offset into @file or from @symbol, or else a virtual address
 * @has_address: whether @symbol and @address were given
 * @size: the bytes of data to watch
 * @data: what they must hold after the access
 * @has_data: whether @data was given
 */
struct region_trigger {
	enum region_kind kind;
	struct path file;
	struct timespec64 file_mtime;
	bool file_was_linked;
	char symbol[REGION_SYMBOL_SIZE];
	u64 address;
	bool has_address;
	unsigned int size;
	u64 data;
	bool has_data;
};

/**
 * struct region - a definition, as configfs shows it
 * @group: its folder
 * @folders: those of its triggers
 * @triggers: its triggers, which cannot change while it has users
 * @id: its number
 * @enabled: whether passes count
 * @users: the number of its struct region_probes
 */
struct region {
	struct config_group group;
	struct region_folder {
		struct config_group group;
		enum region_role role;
	} folders[REGION_ROLES];
	struct region_trigger triggers[REGION_ROLES];
	u32 id;
	bool enabled;
	atomic_t users;
};

/**
 * struct region_probe - what makes a trigger fire
 * @set: the set that it is in
 * @roles: a bit for each trigger that it serves; none while it is not planted
 * @uprobe: for user code
 * @kretprobe: for kernel code; plain execution uses only its kprobe
 * @watchpoint: for data
 */
struct region_probe {
	struct region_probes *set;
	unsigned long roles;
	union {
		struct extpmu_uprobe uprobe;
		struct kretprobe kretprobe;
		struct perf_event *watchpoint;
	};
};

/**
 * struct region_probes - the probes that one opener's events share in one process
 * @refs: the number of events that use the set
 * @pmu: their PMU
 * @region: the definition, which can change once there are no events
 * @triggers: a copy of the region's, which lasts until the probes are gone
 * @probe: the probes, by the role of the trigger that placed them
 * @nests: whether the region is one function, from its entry to its return
 * @lock: guards @events; taken in fork and under the mmap lock, so take no other in it
 * @events: the events that use the set, including inherited ones
 * @dropped: how many hits of a trigger have dropped a pass
 * @removal: removes the probes and frees the set
 */
struct region_probes {
	refcount_t refs;
	struct pmu *pmu;
	struct region *region;
	struct region_trigger triggers[REGION_ROLES];
	struct region_probe probe[REGION_ROLES];
	bool nests;
	spinlock_t lock;	/* guards @events */
	struct list_head events;
	atomic_long_t dropped;
	struct work_struct removal;
};

/**
 * struct region_source - which events to read at a trigger
 * @rcu: delays its freeing
 * @refs: the region events that use it
 * @attr: what the events count
 * @terms: the region events' config1
 * @ids: perf's ID of the event for any CPU, then of the one for each CPU, or 0
 */
struct region_source {
	struct rcu_head rcu;
	refcount_t refs;
	struct perf_event_attr attr;
	u64 terms;
	u64 ids[];
};

/**
 * struct region_reading - a source as one thread sees it
 * @count: its count
 * @missed_ns: for how long the thread has run while the source was not counting
 * @counting: whether it counts now; if not, the rest means nothing
 */
struct region_reading {
	u64 count;
	u64 missed_ns;
	bool counting;
};

/**
 * struct region_pass - a thread's pass in progress
 * @open: whether there is one
 * @wanted: whether the event and the region were enabled at its start
 * @start: the source's reading at its start
 * @stack: the stack pointer at its start
 * @exec_id: the thread's self_exec_id at its start, which each exec changes
 */
struct region_pass {
	bool open;
	bool wanted;
	struct region_reading start;
	unsigned long stack;
	u64 exec_id;
};

/**
 * struct region_event - the private part of a perf event, which serves one thread
 * @rcu: delays its freeing
 * @thread: the thread
 * @probes: its probes
 * @node: its place among their events
 * @source: its source
 * @pinned: the thread's perf contexts, which perf must not swap with another's
 * @pass: the thread's pass
 * @family_lock: guards the count, which inherited events also set; parent only
 * @family_count: what the count was last set to; any other value means a reset
 * @family_has_pass: whether @family_count came from a pass
 */
struct region_event {
	struct rcu_head rcu;
	struct task_struct *thread;
	struct region_probes *probes;
	struct list_head node;
	struct region_source *source;
	struct perf_event_context *pinned[EXTPMU_TASK_CONTEXTS];
	struct region_pass pass;
	arch_spinlock_t family_lock;
	u64 family_count;
	bool family_has_pass;
};

static inline struct region_event *to_region_event(struct perf_event *event)
{
	return event->pmu_private;
}

/* Whether a mode's count is that of a single pass, and so cannot be added up. */
static inline bool region_mode_is_extreme(enum extpmu_region_mode mode)
{
	return mode == EXTPMU_REGION_NEW || mode == EXTPMU_REGION_MIN || mode == EXTPMU_REGION_MAX;
}

static inline bool region_is_data(const struct region_trigger *trigger)
{
	return trigger->kind >= REGION_READ;
}

static inline bool region_is_kernel(const struct region_trigger *trigger)
{
	return !region_is_data(trigger) && !trigger->file.dentry;
}

/* config.c */
int region_config_init(void);
void region_config_exit(void);
struct region *region_use(u32 id, struct region_trigger *copies);
void region_unuse(struct region *region);

/* trigger.c. A region_check_*() returns what is wrong, as text, or NULL. */
extern const char * const region_role_names[REGION_ROLES];
extern const char * const region_kind_names[REGION_ACCESS + 1];
const char *region_check_kind(enum region_kind kind);
const char *region_check_trigger(const struct region_trigger *trigger);
int region_parse_number(const char *text, u64 *number);
int region_parse_address(struct region_trigger *trigger, char *text);
int region_find_file(struct region_trigger *trigger, const char *name);
bool region_same_place(const struct region_trigger *a, const struct region_trigger *b);
bool region_data_matches(const struct region_trigger *trigger);

/* probes.c */
int region_probes_init(void);
void region_probes_exit(void);
int region_probes_open(struct perf_event *event);
void region_probes_share(struct region_event *state, struct region_probes *set);
void region_probes_close(struct region_event *state);

/* source.c */
int region_source_open(struct perf_event *event);
void region_source_close(struct region_source *source);
void region_source_read(const struct region_source *source, struct region_reading *reading);
void region_pin_contexts(struct region_event *state);
void region_unpin_contexts(struct region_event *state);

/* pass.c */
bool region_hit(struct region_probes *set, unsigned long roles, struct pt_regs *regs);

#endif
