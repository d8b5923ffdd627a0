// SPDX-License-Identifier: GPL-2.0
/* What a trigger does: the rules for passes. */

#include <linux/percpu.h>
#include <linux/ptrace.h>

#include "region.h"
#include "stats.h"

/* How far a return moves the stack pointer from where the function's entry had it. */
#define RETURN_ADDRESS_SIZE (IS_ENABLED(CONFIG_X86) ? sizeof(long) : 0)

/**
 * struct hit - one firing of a probe
 * @set: the set that the probe is in
 * @regs: where the thread is
 * @region_enabled: the region's flag, read once so that all events agree
 * @source: the source that was read last
 * @reading: what @source read
 * @dropped: whether any event dropped a pass
 */
struct hit {
	struct region_probes *set;
	struct pt_regs *regs;
	bool region_enabled;
	const struct region_source *source;
	struct region_reading reading;
	bool dropped;
};

/* A kprobe can fire inside another trigger's handler. */
static DEFINE_PER_CPU(unsigned int, hits_in_progress);

static bool is_enabled(struct perf_event *event)
{
	return READ_ONCE(event->state) >= PERF_EVENT_STATE_INACTIVE &&
	       READ_ONCE(event->group_leader->state) >= PERF_EVENT_STATE_INACTIVE;
}

/* A pass that began in user space cannot outlive its program. */
static bool is_open(const struct region_pass *pass, const struct hit *hit)
{
	return pass->open && (pass->exec_id == current->self_exec_id ||
			      region_is_kernel(&hit->set->triggers[REGION_START]));
}

/*
 * Whether this is a recursive call within the open pass. The stack pointer tells, and
 * unlike a count of calls it stays right after longjmp() or an exception.
 */
static bool is_nested(const struct region_pass *pass, const struct hit *hit, unsigned long stack)
{
	return hit->set->nests && is_open(pass, hit) && stack < pass->stack;
}

static void end_pass(struct perf_event *event, struct region_pass *pass, struct hit *hit)
{
	bool was_open = is_open(pass, hit), enabled = is_enabled(event);
	s64 count = hit->reading.count - pass->start.count;

	if (is_nested(pass, hit, hit->regs->sp - RETURN_ADDRESS_SIZE))
		return;
	pass->open = false;

	if (!was_open) {
		if (enabled && hit->region_enabled)
			region_count_stray(event);
		return;
	}
	if (!pass->wanted || !hit->region_enabled || !region_is_on_its_cpu(event))
		return;

	if (enabled && pass->start.counting && hit->reading.counting &&
	    pass->start.missed_ns == hit->reading.missed_ns && count >= 0) {
		region_count_pass(event, count, hit->regs);
	} else {
		region_count_drop(event);
		hit->dropped = true;
	}
}

static void start_pass(struct perf_event *event, struct region_pass *pass, const struct hit *hit)
{
	if (is_nested(pass, hit, hit->regs->sp))
		return;
	*pass = (struct region_pass) {
		.open = true,
		.wanted = is_enabled(event) && hit->region_enabled,
		.start = hit->reading,
		.stack = hit->regs->sp,
		.exec_id = current->self_exec_id,
	};
	if (pass->wanted)
		region_count_start(event);
}

static void apply(struct perf_event *event, struct hit *hit, unsigned long roles)
{
	struct region_event *state = to_region_event(event);
	const struct region_source *source = state->source;

	/* Events of one source are adjacent in the list, so they share one reading. */
	if (source != hit->source) {
		hit->source = source;
		region_source_read(source, &hit->reading);
	}
	if (roles & BIT(REGION_END))
		end_pass(event, &state->pass, hit);
	if (roles & BIT(REGION_START))
		start_pass(event, &state->pass, hit);
}

static bool apply_to_thread(struct hit *hit, unsigned long roles)
{
	struct perf_event_context *ctx;
	struct perf_event *event;
	bool measured = false;
	int i;

	for (i = 0; i < EXTPMU_TASK_CONTEXTS; i++) {
		ctx = extpmu_task_context(current, i);
		if (!ctx)
			continue;
		/* Include events that are not scheduled, so that they report dropped passes. */
		extpmu_for_each_context_event(event, ctx) {
			if (event->pmu != hit->set->pmu ||
			    to_region_event(event)->probes != hit->set)
				continue;
			if (!roles)
				return true;
			measured = true;
			apply(event, hit, roles);
		}
	}
	return measured;
}

/**
 * region_hit() - fire triggers in the current thread
 * @set: the probes that saw them
 * @roles: a bit for each trigger; with none, only the return value is found
 * @regs: where the thread is
 *
 * Context: any
 * Return: whether the thread has an event that uses @set
 */
bool region_hit(struct region_probes *set, unsigned long roles, struct pt_regs *regs)
{
	struct hit hit = {
		.set = set,
		.regs = regs,
		.region_enabled = READ_ONCE(set->region->enabled),
	};
	bool measured = false;
	unsigned long flags;

	local_irq_save(flags);
	if (__this_cpu_inc_return(hits_in_progress) == 1) {
		rcu_read_lock();
		measured = apply_to_thread(&hit, roles);
		if (hit.dropped)
			atomic_long_inc(&set->dropped);
		rcu_read_unlock();
	}
	__this_cpu_dec(hits_in_progress);
	local_irq_restore(flags);
	return measured;
}

NOKPROBE_SYMBOL(region_hit);
