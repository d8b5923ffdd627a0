/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels. Kbuild finds the features and includes this first. */
#ifndef EXTPMU_COMPAT_H
#define EXTPMU_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/uprobes.h>

#ifndef EXTPMU_HAS_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#if defined(CONFIG_X86) && !defined(EXTPMU_HAS_WRMSRQ)
#define wrmsrq wrmsrl
#endif

static inline void extpmu_set_parent(struct pmu *pmu, struct device *parent)
{
#ifdef EXTPMU_HAS_PMU_PARENT
	pmu->parent = parent;
#endif
}

/* The type that was asked for. Since Linux 6.4, perf changes that of its own clocks. */
static inline u32 extpmu_requested_type(const struct perf_event *event)
{
#ifdef EXTPMU_HAS_ORIG_TYPE
	return event->orig_type;
#else
	return event->attr.type;
#endif
}

/* Whether @attr sets a config word past config1. */
static inline bool extpmu_high_config_set(const struct perf_event_attr *attr)
{
	u64 bits = attr->config2;

#ifdef PERF_ATTR_SIZE_VER8
	bits |= attr->config3;
#endif
#ifdef PERF_ATTR_SIZE_VER9
	bits |= attr->config4;
#endif
	return bits;
}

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

/*
 * A split context points to the PMU that caused it, and outlives that PMU's
 * events. So a module lets one that cannot be unloaded go first.
 */
static inline int extpmu_prepare_software_context(struct task_struct *task)
{
#ifdef EXTPMU_HAS_SPLIT_CONTEXTS
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *dummy;

	if (extpmu_task_context(task, perf_sw_context))
		return 0;
	dummy = perf_event_create_kernel_counter(&attr, -1, task, NULL, NULL);
	if (IS_ERR(dummy))
		return PTR_ERR(dummy);
	perf_event_release_kernel(dummy);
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

static inline void extpmu_cancel_multiplexing(struct pmu *pmu, int cpu)
{
	hrtimer_cancel(&extpmu_cpu_pmu_context(pmu, cpu)->hrtimer);
}

static inline struct pmu *extpmu_make_stand_in(struct pmu *pmu)
{
	return pmu;
}

#endif

#ifdef CONFIG_UPROBES

/* These declare a consumer's callbacks, given the parameters that all kernels have. */
#ifdef EXTPMU_HAS_UPROBE_COOKIE
#define EXTPMU_UPROBE_HANDLER(name, ...) name(__VA_ARGS__, __u64 *cookie)
#else
#define EXTPMU_UPROBE_HANDLER(name, ...) name(__VA_ARGS__)
#endif

#ifdef EXTPMU_HAS_UPROBE_FILTER_CTX
#define EXTPMU_UPROBE_FILTER(name, consumer, mm) name(consumer, enum uprobe_filter_ctx why, mm)
#else
#define EXTPMU_UPROBE_FILTER(name, consumer, mm) name(consumer, mm)
#endif

struct extpmu_uprobe {
	struct uprobe_consumer consumer;
	struct inode *inode;
	loff_t offset;
	struct uprobe *handle;
};

static inline int extpmu_uprobe_register(struct extpmu_uprobe *probe)
{
#ifdef EXTPMU_HAS_UPROBE_NOSYNC
	probe->handle = uprobe_register(probe->inode, probe->offset, 0, &probe->consumer);
	return PTR_ERR_OR_ZERO(probe->handle);
#else
	return uprobe_register(probe->inode, probe->offset, &probe->consumer);
#endif
}

/* Waits for the handlers to finish. */
static inline void extpmu_uprobe_unregister(struct extpmu_uprobe *probe)
{
#ifdef EXTPMU_HAS_UPROBE_NOSYNC
	uprobe_unregister_nosync(probe->handle, &probe->consumer);
	uprobe_unregister_sync();
#else
	uprobe_unregister(probe->inode, probe->offset, &probe->consumer);
#endif
}

#endif /* CONFIG_UPROBES */

#endif
