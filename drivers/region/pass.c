// SPDX-License-Identifier: GPL-2.0
/* What a trigger does: the rules for passes, and their statistics. */

#include <linux/percpu.h>
#include <linux/ptrace.h>

#include "region.h"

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

static enum extpmu_region_mode mode_of(struct perf_event *event)
{
	return FIELD_GET(REGION_MODE, event->attr.config);
}

/* An event that is bound to a CPU tracks every pass, but counts only the hits there. */
static bool is_on_its_cpu(struct perf_event *event)
{
	return event->cpu < 0 || event->cpu == smp_processor_id();
}

static bool is_enabled(struct perf_event *event)
{
	return READ_ONCE(event->state) >= PERF_EVENT_STATE_INACTIVE &&
	       READ_ONCE(event->group_leader->state) >= PERF_EVENT_STATE_INACTIVE;
}

static void tally(struct perf_event *event, enum extpmu_region_mode mode, u64 amount)
{
	if (mode_of(event) == mode && is_on_its_cpu(event))
		local64_add(amount, &event->count);
}

/*
 * Updates a latest, least or greatest count. perf adds the counts of inherited events to
 * their parent's, so theirs stay 0 and the parent's holds the result for all.
 *
 * On x86 a kprobe runs as an NMI, where lockdep allows no ordinary lock. The lock here is
 * safe because hits_in_progress keeps this code from interrupting itself.
 */
static void keep_extreme(struct perf_event *event, u64 count)
{
	struct perf_event *parent = event->parent ?: event;
	struct region_event *family = to_region_event(parent);
	enum extpmu_region_mode mode = mode_of(event);
	bool was_reset;

	arch_spin_lock(&family->family_lock);
	was_reset = local64_read(&parent->count) != family->family_count;
	if (family->family_has_pass && !was_reset) {
		if (mode == EXTPMU_REGION_MIN)
			count = min(count, family->family_count);
		if (mode == EXTPMU_REGION_MAX)
			count = max(count, family->family_count);
	}
	family->family_has_pass = true;
	family->family_count = count;
	local64_set(&parent->count, count);
	arch_spin_unlock(&family->family_lock);
}

static void report_pass(struct perf_event *event, const struct hit *hit, u64 count)
{
	tally(event, EXTPMU_REGION_PASSES, 1);
	tally(event, EXTPMU_REGION_TOTAL, count);
	if (region_mode_is_extreme(mode_of(event)))
		keep_extreme(event, count);
	if (is_sampling_event(event))
		extpmu_output_task_sample(event, count, hit->regs);
}

static void report_drop(struct perf_event *event, struct hit *hit)
{
	tally(event, EXTPMU_REGION_DROPPED, 1);
	if (is_sampling_event(event))
		extpmu_lose_samples(event->parent ?: event, 1);
	hit->dropped = true;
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

static void end_pass(struct perf_event *event, struct hit *hit)
{
	struct region_pass *pass = &to_region_event(event)->pass;
	bool was_open = is_open(pass, hit), enabled = is_enabled(event);
	s64 count = hit->reading.count - pass->start.count;

	if (is_nested(pass, hit, hit->regs->sp - RETURN_ADDRESS_SIZE))
		return;
	pass->open = false;

	if (!was_open) {
		tally(event, EXTPMU_REGION_STRAYS, enabled && hit->region_enabled);
		return;
	}
	if (!pass->wanted || !hit->region_enabled || !is_on_its_cpu(event))
		return;

	if (enabled && pass->start.counting && hit->reading.counting &&
	    pass->start.missed_ns == hit->reading.missed_ns && count >= 0)
		report_pass(event, hit, count);
	else
		report_drop(event, hit);
}

static void start_pass(struct perf_event *event, const struct hit *hit)
{
	struct region_pass *pass = &to_region_event(event)->pass;

	if (is_nested(pass, hit, hit->regs->sp))
		return;
	*pass = (struct region_pass) {
		.open = true,
		.wanted = is_enabled(event) && hit->region_enabled,
		.start = hit->reading,
		.stack = hit->regs->sp,
		.exec_id = current->self_exec_id,
	};
	tally(event, EXTPMU_REGION_STARTS, pass->wanted);
}

static void apply(struct perf_event *event, struct hit *hit, unsigned long roles)
{
	const struct region_source *source = to_region_event(event)->source;

	/* Events of one source are adjacent in the list, so they share one reading. */
	if (source != hit->source) {
		hit->source = source;
		region_source_read(source, &hit->reading);
	}
	if (roles & BIT(REGION_END))
		end_pass(event, hit);
	if (roles & BIT(REGION_START))
		start_pass(event, hit);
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
