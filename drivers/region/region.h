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
#define REGION_SUMMARY	GENMASK_ULL(39, 32)
#define REGION_WALL_TIME	BIT_ULL(40)
#define REGION_PER_THREAD	BIT_ULL(41)
/* In config1: a bit for each further member of the source's group. */
#define REGION_PLUS	GENMASK_ULL(7, 0)
#define REGION_MINUS	GENMASK_ULL(15, 8)

#define REGION_SYMBOL_SIZE 256
#define REGION_OBJECTION_SIZE 128

/* How far a return moves the stack pointer from where the function's entry had it. */
#define REGION_RETURN_ADDRESS_SIZE (IS_ENABLED(CONFIG_X86) ? sizeof(long) : 0)

/* The longest call, with one prefix on x86. */
#define REGION_CALL_SIZE (IS_ENABLED(CONFIG_X86) ? 8 : 4)

/* What an instruction is to a counter. */
#define REGION_AN_INSTRUCTION	BIT(0)
#define REGION_A_BRANCH		BIT(1)

enum region_role { REGION_START, REGION_END, REGION_ROLES };

enum region_kind { REGION_EXEC, REGION_RETURN, REGION_READ, REGION_WRITE, REGION_ACCESS };

/* What an instruction means for the calls of a function. The ABI file explains each. */
enum region_point_kind {
	REGION_ENTRY,
	REGION_OPEN_ENTRY,
	REGION_EXIT,
	REGION_JUMP,
	REGION_LOOP,
	REGION_COPY_START,
	REGION_COPY_END,
	REGION_COPY_SKIP,
	/* These two are not probed. */
	REGION_COPY_CALL,
	REGION_CALLER,
	/* The driver finds these itself. */
	REGION_IN_CALLER,
	REGION_RETURN_ADDRESS,
};

/**
 * struct region_traits - facts about a function that help to pair its entries and exits
 * @length: the bytes of code from its first instruction, or 0
 * @frame: the bytes of stack that one call takes, or 0
 * @goroutines: whether it runs on Go's stacks, which move
 */
struct region_traits {
	u32 length;
	u32 frame;
	bool goroutines;
};

/**
 * struct region_outline - where the calls of a function in user space begin and end
 * @traits: what else is known of it
 * @is_decoded: whether its writer has made sure that a probe is safe at each offset
 * @count: the number of its points
 * @points: each has an offset in the file and a kind, and a caller has its frame's size
 */
struct region_outline {
	struct region_traits traits;
	bool is_decoded;
	unsigned int count;
	struct region_outline_point {
		u64 offset;
		enum region_point_kind kind;
		u32 frame;
	} points[];
};

/**
 * struct region_trigger - the condition that starts or ends a pass
 * @kind: what must happen
 * @file: the program or library; empty for the kernel and for data
 * @file_mtime: the modification time of @file when the user named it
 * @file_was_linked: whether @file was in a folder then, and not already deleted
 * @symbol: a kernel symbol, or ""
 * @address: an offset into @file or from @symbol, or else a virtual address
 * @has_address: whether @symbol and @address were given
 * @outline: for code in @file, or NULL; it lasts only while the region has users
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
	struct region_outline *outline;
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
 * @summaries: by the events' summary term, less one; NULL until an event asks for it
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
	struct region_summary *summaries[EXTPMU_REGION_SUMMARIES];
};

/**
 * struct region_probe - what makes a trigger fire
 * @set: the set that it is in
 * @roles: a bit for each trigger that it serves; none while it is not planted
 * @simulated: what the instruction under @uprobe is if the kernel simulates it, else 0
 * @uprobe: for an instruction in user space
 * @function: for a return there
 * @kretprobe: for kernel code; plain execution uses only its kprobe
 */
struct region_probe {
	struct region_probes *set;
	unsigned long roles;
	unsigned int simulated;
	union {
		struct extpmu_uprobe uprobe;
		struct region_function *function;
		struct kretprobe kretprobe;
	};
};

/* Two for each trigger on x86. On arm64, one for each and two breakpoints. */
#define REGION_WATCH_EVENTS 4

/**
 * struct region_watch - what makes the data triggers of one set fire
 * @events: the watchpoints and breakpoints, which threads inherit; some may be NULL
 * @missed: how often an access may have gone unseen
 */
struct region_watch {
	struct perf_event *events[REGION_WATCH_EVENTS];
	atomic_long_t missed;
};

/**
 * struct region_probes - the probes that one opener's events share in one process
 * @refs: the number of events that use the set
 * @pmu: their PMU
 * @region: the definition, which can change once there are no events
 * @triggers: a copy of the region's, which lasts until the probes are gone
 * @probe: the probes, by the role of the trigger that placed them
 * @watch: the debug registers of its data triggers
 * @nests: whether the region is one function, from its entry to its return
 * @lock: guards @events; taken in fork and under the mmap lock, so take no other in it
 * @events: the events that use the set, including inherited ones
 * @events_per_thread: the most of those that any one thread has had
 * @dropped: how many hits of a trigger have dropped a pass
 * @removal: removes the probes and frees the set
 */
struct region_probes {
	refcount_t refs;
	struct pmu *pmu;
	struct region *region;
	struct region_trigger triggers[REGION_ROLES];
	struct region_probe probe[REGION_ROLES];
	struct region_watch watch;
	bool nests;
	spinlock_t lock;	/* guards @events */
	struct list_head events;
	unsigned int events_per_thread;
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
 * @any_thread: whether it can be compared with another thread's reading
 */
struct region_reading {
	u64 count;
	u64 missed_ns;
	bool counting;
	bool any_thread;
};

/**
 * struct region_pass - a thread's pass in progress
 * @open: whether there is one
 * @wanted: whether the event and the region were enabled at its start
 * @start: the source's reading at its start
 * @bias: what that reading needed added
 * @stack: the stack pointer at its start
 * @exec_id: the thread's self_exec_id at its start, which each exec changes
 */
struct region_pass {
	bool open;
	bool wanted;
	struct region_reading start;
	s64 bias;
	unsigned long stack;
	u64 exec_id;
};

/**
 * struct region_mark - the passes that began with one call, of which a thread can have many open
 * @thread: the thread in which they began
 * @room: how many @passes can hold
 * @count: how many it has
 * @passes: one for each of the thread's events, with that event's ID and config
 */
struct region_mark {
	pid_t thread;
	unsigned int room;
	unsigned int count;
	struct region_marked_pass {
		u64 id;
		u64 config;
		struct region_pass pass;
	} *passes;
};

/**
 * struct region_bias - how far probes have moved a thread's source from the truth
 * @amount: what a reading needs added
 * @counts: which instructions the source counts: REGION_AN_INSTRUCTION, REGION_A_BRANCH or none
 * @pc: where the thread last met a uprobe
 * @probe: the first one that it met there
 * @is_pending: whether the instruction at @pc will need adding too
 * @is_paused: whether the thread is waiting for a probe
 * @paused_at: the count when it began to
 */
struct region_bias {
	s64 amount;
	unsigned int counts;
	unsigned long pc;
	const void *probe;
	bool is_pending;
	bool is_paused;
	u64 paused_at;
};

/**
 * struct region_event - the private part of a perf event, which serves one thread
 * @rcu: delays its freeing
 * @thread: the thread
 * @probes: its probes
 * @node: its place among their events
 * @source: its source
 * @pinned: the thread's perf contexts, which perf must not swap with another's
 * @pass: the thread's pass, unless marks hold its passes
 * @bias: that of its source
 * @event: the perf event
 * @family: the events whose counts perf adds to its own; NULL if its mode needs no source
 * @in_family: its place among them, from when it is first scheduled
 * @stopped: its place among the events that perf is just taking off this CPU
 * @summary: where it also keeps all statistics, or NULL
 * @missed: region_probes_missed() when it last looked
 * @last_id: the ID that perf gave out last while opening it; for perf stat only
 * @source_by_order: whether its source is an earlier event, and not its group's leader
 * @follows_failure: whether perf stat may have failed to open the event meant as its source
 */
struct region_event {
	struct rcu_head rcu;
	struct task_struct *thread;
	struct region_probes *probes;
	struct list_head node;
	struct region_source *source;
	struct perf_event_context *pinned[EXTPMU_TASK_CONTEXTS];
	struct region_pass pass;
	struct region_bias bias;
	struct perf_event *event;
	struct region_family *family;
	struct list_head in_family;
	struct list_head stopped;
	struct region_summary *summary;
	unsigned long missed;
	u64 last_id;
	bool source_by_order;
	bool follows_failure;
};

static inline struct region_event *to_region_event(struct perf_event *event)
{
	return event->pmu_private;
}

static inline enum extpmu_region_mode region_mode_of(const struct perf_event *event)
{
	return FIELD_GET(REGION_MODE, event->attr.config);
}

/* An event that is bound to a CPU tracks every pass, but counts only the hits there. */
static inline bool region_is_on_its_cpu(const struct perf_event *event)
{
	return event->cpu < 0 || event->cpu == smp_processor_id();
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

/* Visits the current thread's events of the region PMU, scheduled or not. Hold RCU. */
static __always_inline void region_visit_events(const struct pmu *pmu, void *context,
						void (*visit)(struct region_event *, void *))
{
	struct perf_event *event;

	extpmu_for_each_task_event(event, current)
		if (event->pmu == pmu)
			visit(to_region_event(event), context);
}

/* config.c */
int region_config_init(void);
void region_config_exit(void);
struct region *region_use(u32 id, struct region_trigger *copies);
void region_unuse(struct region *region);

/* trigger.c. A region_check_*() returns what is wrong, as text, or NULL. */
extern const char * const region_role_names[REGION_ROLES];
extern const char * const region_kind_names[REGION_ACCESS + 1];
const char *region_check_trigger(const struct region_trigger *trigger);
int region_parse_number(const char *text, u64 *number);
int region_parse_address(struct region_trigger *trigger, char *text);
int region_find_file(struct region_trigger *trigger, const char *name);
bool region_same_place(const struct region_trigger *a, const struct region_trigger *b);
bool region_value_matches(const struct region_trigger *trigger, u64 value);
bool region_data_matches(const struct region_trigger *trigger);

/* outline.c */
struct region_outline *region_outline_extend(const struct region_outline *old, char *text);

/* place.c */
const char *region_check_places(const struct region_trigger *trigger,
				char why[REGION_OBJECTION_SIZE]);

/* opcode.c */
bool region_is_in_exclusive_sequence(struct file *file, loff_t offset);
unsigned int region_simulated_at(struct file *file, loff_t offset);
bool region_ends_in_call(const u8 code[REGION_CALL_SIZE]);
bool region_can_probe_return(struct file *file, loff_t offset);
unsigned int region_size_of_call(struct file *file, loff_t offset);

/* function.c */
struct region_function *region_function_plant(struct region_probes *set,
					      const struct region_trigger *trigger,
					      struct file *file, unsigned long roles);
void region_function_remove(struct region_function *function);

/* probes.c */
int region_probes_init(void);
void region_probes_exit(void);
int region_probes_open(struct perf_event *event);
void region_probes_share(struct region_event *state, struct region_probes *set);
void region_probes_close(struct region_event *state);
unsigned long region_probes_missed(const struct region_probes *set);

/* watch-x86.c or watch-arm64.c */
int region_watch_plant(struct perf_event *event, struct region_probes *set);

/* watch.c */
struct perf_event_attr region_watch_attr(const struct perf_event *event, u64 address, u64 size,
					 u32 type);
int region_watch_add(struct perf_event *event, struct region_probes *set, int index,
		     struct perf_event_attr *attr, perf_overflow_handler_t handler);
void region_watch_remove(struct region_probes *set);

/* source.c */
int region_source_open(struct perf_event *event);
void region_source_close(struct region_source *source);
void region_source_read(const struct region_source *source, struct region_reading *reading);
void region_pin_contexts(struct region_event *state);
void region_unpin_contexts(struct region_event *state);

/* bias.c */
void region_bias_init(struct region_event *state);
bool region_note_trap(struct region_probes *set, const void *probe, unsigned int simulated,
		      struct pt_regs *regs);
void region_set_paused(struct region_probes *set, bool paused);

/* pass.c */
bool region_is_measured(struct region_probes *set, struct mm_struct *mm);
bool region_mark_start(struct region_probes *set, struct pt_regs *regs, struct region_mark *mark);
void region_mark_settle(struct region_probes *set, struct pt_regs *regs, struct region_mark *mark);
void region_return(struct region_probes *set, unsigned long roles, struct pt_regs *regs,
		   struct region_mark *mark, bool is_at_exit);
bool region_user_hit(const struct region_probe *probe, struct pt_regs *regs);
bool region_hit(struct region_probes *set, unsigned long roles, struct pt_regs *regs);

#endif
