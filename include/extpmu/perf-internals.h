/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that reads or writes perf's private state. perf exports too little
 * for a module to do these things in any other way, so check each helper against
 * a new kernel. Documentation/testing.rst lists the kernels that have run them.
 */
#ifndef EXTPMU_PERF_INTERNALS_H
#define EXTPMU_PERF_INTERNALS_H

#include <linux/err.h>
#include <linux/mutex.h>
#include <linux/perf_event.h>
#include <linux/rculist.h>
#include <linux/sched.h>
#include <linux/slab.h>

/* Before Linux 6.2 a task has two perf contexts, for hardware and for software. */
#ifdef EXTPMU_HAS_SPLIT_CONTEXTS
#define EXTPMU_TASK_CONTEXTS perf_nr_task_contexts
#else
#define EXTPMU_TASK_CONTEXTS 1
#endif

/* Return: a context that RCU keeps alive, or NULL. */
static inline struct perf_event_context *extpmu_task_context(struct task_struct *task, int index)
{
#ifdef EXTPMU_HAS_SPLIT_CONTEXTS
	return READ_ONCE(task->perf_event_ctxp[index]);
#else
	return READ_ONCE(task->perf_event_ctxp);
#endif
}

/* Opens an event on @task, and closes it again. Return: the ID that it had, or an error. */
static inline s64 extpmu_open_dummy_event(struct task_struct *task)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *dummy = perf_event_create_kernel_counter(&attr, -1, task, NULL, NULL);
	s64 id;

	if (IS_ERR(dummy))
		return PTR_ERR(dummy);
	id = dummy->id;
	perf_event_release_kernel(dummy);
	return id;
}

/*
 * A split context points to the PMU that caused it, and outlives that PMU's
 * events. So a module lets one that cannot be unloaded go first.
 */
static inline int extpmu_prepare_software_context(struct task_struct *task)
{
#ifdef EXTPMU_HAS_SPLIT_CONTEXTS
	if (!extpmu_task_context(task, perf_sw_context))
		return min_t(s64, extpmu_open_dummy_event(task), 0);
#endif
	return 0;
}

#ifdef EXTPMU_HAS_SPLIT_CONTEXTS

/* Without this, only the first PMU since boot may use the hardware context. */
#define EXTPMU_CAP_SHARES_CONTEXT PERF_PMU_CAP_HETEROGENEOUS_CPUS

/* Return: the PMU that perf pauses to schedule @event, which need not be its own. */
static inline struct pmu *extpmu_scheduling_pmu(struct perf_event *event)
{
	return event->ctx->pmu;
}

/* Whether perf schedules any event of @cpu as a whole through @pmu. */
static inline bool extpmu_schedules_on_cpu(struct pmu *pmu, int cpu)
{
	struct perf_event_context *context = &per_cpu_ptr(pmu->pmu_cpu_context, cpu)->ctx;

	return context->pmu == pmu && READ_ONCE(context->nr_events);
}

/* Sets how long @pmu's events keep their counters on @cpu. perf takes only whole ms. */
static inline void extpmu_set_turn(struct pmu *pmu, int cpu, u64 ns)
{
	per_cpu_ptr(pmu->pmu_cpu_context, cpu)->hrtimer_interval = ns_to_ktime(ns);
}

static inline void extpmu_cancel_multiplexing(struct pmu *pmu, int cpu)
{
	struct perf_cpu_context *cpu_context = per_cpu_ptr(pmu->pmu_cpu_context, cpu);

	if (cpu_context->ctx.pmu == pmu)
		hrtimer_cancel(&cpu_context->hrtimer);
}

/*
 * No built-in PMU need exist to go first in the hardware context, so a copy does,
 * which is never freed. With no events, perf follows only its per-CPU data and
 * pmu_enable and pmu_disable, which @pmu must have left to perf's defaults.
 *
 * Return: what contexts should point to in place of the registered @pmu, or NULL.
 */
static inline struct pmu *extpmu_make_stand_in(struct pmu *pmu)
{
	struct pmu *copy = kmemdup(pmu, sizeof(*pmu), GFP_KERNEL);
	int cpu;

	if (!copy)
		return NULL;
	copy->pmu_disable_count = alloc_percpu(int);
	if (!copy->pmu_disable_count) {
		kfree(copy);
		return NULL;
	}
	for_each_possible_cpu(cpu)
		cmpxchg(&per_cpu_ptr(pmu->pmu_cpu_context, cpu)->ctx.pmu, pmu, copy);
	return copy;
}

#else

#define EXTPMU_CAP_SHARES_CONTEXT 0

static inline struct pmu *extpmu_scheduling_pmu(struct perf_event *event)
{
	return event->pmu_ctx->pmu;
}

static inline struct perf_cpu_pmu_context *extpmu_cpu_pmu_context(struct pmu *pmu, int cpu)
{
#ifdef EXTPMU_HAS_CPC_POINTERS
	return *per_cpu_ptr(pmu->cpu_pmu_context, cpu);
#else
	return per_cpu_ptr(pmu->cpu_pmu_context, cpu);
#endif
}

static inline bool extpmu_schedules_on_cpu(struct pmu *pmu, int cpu)
{
	struct perf_event_pmu_context *context = &extpmu_cpu_pmu_context(pmu, cpu)->epc;

#ifdef EXTPMU_HAS_CPC_POINTERS
	/* The PMU keeps one reference for itself. */
	return atomic_read(&context->refcount) > 1;
#else
	/* The count says nothing: it is also 1 before the first event. */
	return READ_ONCE(context->ctx);
#endif
}

static inline void extpmu_set_turn(struct pmu *pmu, int cpu, u64 ns)
{
	extpmu_cpu_pmu_context(pmu, cpu)->hrtimer_interval = ns_to_ktime(ns);
}

static inline void extpmu_cancel_multiplexing(struct pmu *pmu, int cpu)
{
	hrtimer_cancel(&extpmu_cpu_pmu_context(pmu, cpu)->hrtimer);
}

static inline struct pmu *extpmu_make_stand_in(struct pmu *pmu)
{
	return pmu;
}

#endif

/* perf_event_overflow() is not exported, so this calls the handler behind it. */
static __always_inline void extpmu_call_overflow_handler(struct perf_event *event,
							 struct perf_sample_data *data,
							 struct pt_regs *regs)
{
	perf_overflow_handler_t handler = READ_ONCE(event->overflow_handler);

	handler(event, data, regs);
}

/* perf counts only the samples that its buffer had no room for. read() shows the parent's. */
static inline void extpmu_add_lost_samples(struct perf_event *event, u64 samples)
{
	atomic64_add(samples, &(event->parent ?: event)->lost_samples);
}

/* Nothing else tells a driver that a sample found no room in the buffer. */
static inline u64 extpmu_read_lost_samples(struct perf_event *event)
{
	return atomic64_read(&event->lost_samples);
}

/* perf takes an event to be counting whenever it is scheduled, and scales by this time. */
static inline u64 extpmu_running_time(const struct perf_event *event)
{
	return event->total_time_running;
}

static inline u64 extpmu_enabled_time(const struct perf_event *event)
{
	return event->total_time_enabled;
}

static inline u64 extpmu_time_of_update(const struct perf_event *event)
{
	return event->tstamp;
}

static inline void extpmu_write_running_time(struct perf_event *event, u64 ns)
{
	event->total_time_running = ns;
}

static inline void extpmu_write_enabled_time(struct perf_event *event, u64 ns)
{
	event->total_time_enabled = ns;
}

/* perf shows "not counted" if neither an event nor any of its children has ever run. */
static inline void extpmu_erase_running_time(struct perf_event *event)
{
	event->total_time_running = 0;
	atomic64_set(&event->child_total_time_running, 0);
}

/* The order of a context's trees of groups. A task's events have no cgroup. */
static inline bool extpmu_group_is_before(struct rb_node *left, const struct rb_node *right)
{
	struct perf_event *a = rb_entry(left, struct perf_event, group_node);
	struct perf_event *b = rb_entry(right, struct perf_event, group_node);

	if (a->cpu != b->cpu)
		return a->cpu < b->cpu;
	if (extpmu_scheduling_pmu(a) != extpmu_scheduling_pmu(b))
		return extpmu_scheduling_pmu(a) < extpmu_scheduling_pmu(b);
	return a->group_index < b->group_index;
}

/*
 * Gives a task's group, which is still disabled, what attr.pinned would have given it.
 * perf has no call for that. Hold extpmu_opened_events_mutex(), as the group's opener.
 */
static inline void extpmu_pin_group(struct perf_event *leader)
{
	struct perf_event_context *context = READ_ONCE(leader->ctx);

	mutex_lock(&context->mutex);
	raw_spin_lock_irq(&context->lock);
	if (leader->ctx == context && leader->group_leader == leader && !leader->attr.pinned &&
	    leader->state == PERF_EVENT_STATE_OFF && leader->attach_state & PERF_ATTACH_CONTEXT) {
		rb_erase(&leader->group_node, &context->flexible_groups.tree);
		leader->attr.pinned = 1;
		leader->group_index = ++context->pinned_groups.index;
		rb_add(&leader->group_node, &context->pinned_groups.tree, extpmu_group_is_before);
	}
	raw_spin_unlock_irq(&context->lock);
	mutex_unlock(&context->mutex);
}

/*
 * Once one group finds no counter, perf tries no further group unless all its
 * members are software events. perf clears this mark when a hardware event joins.
 */
static inline void extpmu_schedule_like_software(struct perf_event *leader)
{
	leader->group_caps |= PERF_EV_CAP_SOFTWARE;
}

/*
 * A migration makes a software leader forget that its group has a hardware event.
 * Linux 6.1 would then move it to the context that it is in, and lock that twice.
 */
static inline void extpmu_mark_hardware_group(struct perf_event *leader)
{
	leader->group_caps &= ~PERF_EV_CAP_SOFTWARE;
}

/*
 * perf holds this mutex for an ioctl and for a migration. Its callbacks come by
 * interrupt, so nothing else tells them who asked.
 *
 * Return: the task that is changing the context of @event, or NULL. Only compare it.
 */
static inline const struct task_struct *extpmu_context_changer(const struct perf_event *event)
{
#ifdef CONFIG_PREEMPT_RT
	unsigned long owner = (unsigned long)READ_ONCE(event->ctx->mutex.rtmutex.owner);
#else
	unsigned long owner = atomic_long_read(&event->ctx->mutex.owner);
#endif

	/* The low bits are the mutex's flags. */
	return (const struct task_struct *)(owner & ~7UL);
}

/*
 * A migration enables every event that it moves, and perf_event_disable() afterwards
 * would undo a user's ioctl too. Call this under the context's lock, before perf
 * has scheduled the event.
 */
static inline void extpmu_undo_enabling(struct perf_event *event)
{
	if (event->attach_state & PERF_ATTACH_CONTEXT && event->state == PERF_EVENT_STATE_INACTIVE)
		WRITE_ONCE(event->state, PERF_EVENT_STATE_OFF);
}

/* perf's clock can be too coarse to show a gap. Any excess marks a count as partial. */
static inline void extpmu_mark_partial(struct perf_event *event)
{
	event->total_time_enabled++;
}

/*
 * Return: when perf last updated the times of @event, on its context's clock. While the
 * event counts, this and its running time advance together, so their difference shows gaps.
 */
static inline u64 extpmu_last_time_update(const struct perf_event *event)
{
	return event->tstamp;
}

/* A driver can tell its own kernel events from others' only by their handler. */
static inline bool extpmu_has_handler(const struct perf_event *event,
				      perf_overflow_handler_t handler)
{
	return event->overflow_handler == handler;
}

/*
 * perf's own overflow handler asks the event's clock for the time of a sample, if the sample
 * type has one, even when there is no buffer. So @hook runs at each overflow of an event that
 * must keep that handler. Children inherit it and @context. Call this before enabling.
 */
static inline void extpmu_set_sample_hook(struct perf_event *event, u64 (*hook)(void),
					  void *context)
{
	mutex_lock(&event->ctx->mutex);
	event->overflow_handler_context = context;
	event->clock = hook;
	mutex_unlock(&event->ctx->mutex);
}

static inline bool extpmu_has_sample_hook(const struct perf_event *event, u64 (*hook)(void))
{
	return event->clock == hook;
}

#ifdef CONFIG_ARM64
/*
 * modify_user_hw_breakpoint() sleeps. This does not, and moves only the current thread's own
 * copy of a breakpoint or watchpoint. Interrupts must be off.
 */
static inline void extpmu_move_breakpoint(struct perf_event *event, unsigned long address)
{
	bool installed = event->oncpu == smp_processor_id();

	if (event->hw.info.address == address)
		return;
	if (installed)
		event->pmu->del(event, 0);
	event->hw.info.address = address;
	if (installed)
		event->pmu->add(event, PERF_EF_START);
}
#endif

/* Whether the kernel opened @event for itself. perf then marks its owner with an error value. */
static inline bool extpmu_is_kernel_event(const struct perf_event *event)
{
	return IS_ERR(READ_ONCE((event->parent ?: event)->owner));
}

/* Return: the context that holds @event. That of a CPU is not exported, and is never freed. */
static inline struct perf_event_context *extpmu_context_of(const struct perf_event *event)
{
	return event->ctx;
}

/* perf has no call that lists the events of a task or a CPU. This needs RCU. */
#define extpmu_for_each_context_event(event, context) \
	list_for_each_entry_rcu(event, &(context)->event_list, event_entry)

struct extpmu_context_walk {
	struct task_struct *task;
	struct perf_event_context *context;
	int number;
};

static __always_inline bool extpmu_next_context(struct extpmu_context_walk *walk)
{
	while (walk->number < EXTPMU_TASK_CONTEXTS) {
		walk->context = extpmu_task_context(walk->task, walk->number++);
		if (walk->context)
			return true;
	}
	return false;
}

/* The events in all of a task's contexts. This needs RCU too, and "break" leaves only one. */
#define extpmu_for_each_task_event(event, thread)						\
	for (struct extpmu_context_walk walk_ = { .task = thread }; extpmu_next_context(&walk_);) \
		extpmu_for_each_context_event(event, walk_.context)

/*
 * The events that the current thread has opened, in that order. perf shows a new event
 * only its own group. Holding the mutex keeps them alive.
 */
static inline struct mutex *extpmu_opened_events_mutex(void)
{
	return &current->perf_event_mutex;
}

#define extpmu_for_each_opened_event(event) \
	list_for_each_entry(event, &current->perf_event_list, owner_entry)

#define extpmu_for_each_opened_event_reverse(event) \
	list_for_each_entry_reverse(event, &current->perf_event_list, owner_entry)

static inline struct perf_event *extpmu_last_opened_event(void)
{
	if (list_empty(&current->perf_event_list))
		return NULL;
	return list_last_entry(&current->perf_event_list, struct perf_event, owner_entry);
}

/*
 * Return: the next member of a group, or its leader after the last. Unlike
 * for_each_sibling_event(), this needs no lock: only the group's CPU, with interrupts off.
 */
static inline struct perf_event *extpmu_next_member(struct perf_event *member)
{
	return list_next_entry(member, sibling_list);
}

/*
 * When one thread follows another that has the same inherited events, perf swaps their
 * contexts and lets the counters run on, unless a context is pinned. perf_pin_task_context()
 * is not exported. This needs RCU.
 *
 * Return: false, with nothing changed, if @context is no longer that of @thread.
 */
static inline bool extpmu_add_context_pins(struct task_struct *thread, int index,
					   struct perf_event_context *context, int pins)
{
	bool in_place;

	raw_spin_lock_irq(&context->lock);
	in_place = context == extpmu_task_context(thread, index);
	if (in_place)
		context->pin_count += pins;
	raw_spin_unlock_irq(&context->lock);
	return in_place;
}

#endif
