// SPDX-License-Identifier: GPL-2.0
/* What a trigger does: the rules for passes. */

#include <linux/percpu.h>
#include <linux/ptrace.h>

#include "bias.h"
#include "region.h"
#include "stats.h"

/**
 * struct hit - one firing of a probe
 * @set: the set that the probe is in
 * @roles: a bit for each trigger that fires
 * @regs: where the thread is
 * @probe: the uprobe of an exec trigger, whose trap the biases have yet to allow for; or NULL
 * @mark: has the passes, if they are those of a call in user space; else NULL
 * @is_at_exit: whether the trigger fires as if the return instruction at @regs had run
 * @region_enabled: the region's flag, read once so that all events agree
 * @source: the source that was read last
 * @reading: what @source read
 * @bias: what that needs added, for the event in hand
 * @dropped: whether any event dropped a pass
 * @is_measured: whether the thread has an event that uses @set
 */
struct hit {
	struct region_probes *set;
	unsigned long roles;
	struct pt_regs *regs;
	const struct region_probe *probe;
	struct region_mark *mark;
	bool is_at_exit;
	bool region_enabled;
	const struct region_source *source;
	struct region_reading *reading;
	s64 bias;
	bool dropped;
	bool is_measured;
};

/* A kprobe can fire inside another trigger's handler. */
static DEFINE_PER_CPU(unsigned int, hits_in_progress);

static __always_inline bool is_enabled(struct perf_event *event)
{
	return READ_ONCE(event->state) >= PERF_EVENT_STATE_INACTIVE &&
	       READ_ONCE(event->group_leader->state) >= PERF_EVENT_STATE_INACTIVE;
}

/* A pass that began in user space cannot outlive its program. */
static __always_inline bool is_open(const struct region_pass *pass, const struct hit *hit)
{
	return pass->open && (pass->exec_id == current->self_exec_id ||
			      region_is_kernel(&hit->set->triggers[REGION_START]));
}

/*
 * Whether this is a recursive call of a kernel function, within the open pass. The stack
 * pointer tells, and unlike a count of calls it stays right after a missed hit.
 */
static __always_inline bool is_nested(const struct region_pass *pass, const struct hit *hit,
				      unsigned long stack)
{
	return !hit->mark && hit->set->nests && is_open(pass, hit) && stack < pass->stack;
}

static __always_inline void end_pass(struct perf_event *event, struct region_pass *pass,
				     struct hit *hit)
{
	bool was_open = is_open(pass, hit), enabled = is_enabled(event);
	bool has_moved = hit->mark && hit->mark->thread != current->pid;
	s64 bias = has_moved ? 0 : hit->bias - pass->bias;
	s64 count = hit->reading->count - pass->start.count + bias;

	if (is_nested(pass, hit, hit->regs->sp - REGION_RETURN_ADDRESS_SIZE))
		return;
	pass->open = false;

	if (!was_open) {
		if (enabled && hit->region_enabled)
			region_count_stray(event);
		return;
	}
	if (!pass->wanted || !hit->region_enabled || !region_is_on_its_cpu(event))
		return;

	if (enabled && pass->start.counting && hit->reading->counting &&
	    pass->start.missed_ns == hit->reading->missed_ns && count >= 0 &&
	    (!has_moved || hit->reading->any_thread)) {
		region_count_pass(event, count, hit->regs);
	} else {
		region_count_drop(event);
		hit->dropped = true;
	}
}

static __always_inline void start_pass(struct perf_event *event, struct region_pass *pass,
				       const struct hit *hit)
{
	if (is_nested(pass, hit, hit->regs->sp))
		return;
	pass->open = true;
	pass->wanted = is_enabled(event) && hit->region_enabled;
	pass->start = *hit->reading;
	pass->bias = hit->bias;
	pass->stack = hit->regs->sp;
	pass->exec_id = current->self_exec_id;
	if (pass->wanted)
		region_count_start(event);
}

/* A call can return in another thread, as goroutines do, and that has events of its own. */
static __always_inline struct region_pass *find_marked(struct region_mark *mark,
						       const struct perf_event *event)
{
	bool has_moved = mark->thread != current->pid;
	struct region_marked_pass *marked;

	for (marked = mark->passes; marked < mark->passes + mark->count; marked++)
		if (has_moved ? marked->config == event->attr.config && marked->pass.open :
				marked->id == event->id)
			return &marked->pass;
	return NULL;
}

static struct region_pass *add_marked(struct region_mark *mark, const struct perf_event *event)
{
	struct region_marked_pass *marked = &mark->passes[mark->count];

	if (mark->count == mark->room)
		return NULL;
	mark->count++;
	marked->id = event->id;
	marked->config = event->attr.config;
	return &marked->pass;
}

static __always_inline void apply(struct region_event *state, struct hit *hit, unsigned long roles)
{
	struct perf_event *event = state->event;
	const struct region_source *source = state->source;
	struct region_pass *pass = &state->pass;

	if (hit->mark)
		pass = roles & BIT(REGION_END) ? find_marked(hit->mark, event) :
						 add_marked(hit->mark, event);
	if (!pass)
		return;

	/* Events of one source are adjacent in the list, so they share one reading. */
	if (source != hit->source) {
		hit->source = source;
		region_source_read(source, hit->reading);
	}
	hit->bias = region_bias_at(&state->bias, hit->regs, hit->is_at_exit);
	if (roles & BIT(REGION_END))
		end_pass(event, pass, hit);
	if (roles & BIT(REGION_START))
		start_pass(event, pass, hit);
}

/* Events that are not scheduled come here too, so that they report dropped passes. */
static __always_inline void visit(struct region_event *state, void *context)
{
	struct hit *hit = context;

	if (hit->probe)
		region_bias_note(&state->bias, instruction_pointer(hit->regs), hit->probe,
				 hit->probe->simulated);
	if (state->probes != hit->set)
		return;
	hit->is_measured = true;
	if (hit->roles)
		apply(state, hit, hit->roles);
}

/* Inline all the way down, so that each kind of hit gets code for just its own case. */
static __always_inline bool fire(struct hit *hit)
{
	struct region_reading reading;
	unsigned long flags;

	hit->reading = &reading;
	hit->region_enabled = READ_ONCE(hit->set->region->enabled);
	local_irq_save(flags);
	if (__this_cpu_inc_return(hits_in_progress) == 1) {
		rcu_read_lock();
		region_visit_events(hit->set->pmu, hit, visit);
		if (hit->dropped)
			atomic_long_inc(&hit->set->dropped);
		rcu_read_unlock();
	}
	__this_cpu_dec(hits_in_progress);
	local_irq_restore(flags);
	return hit->is_measured;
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
	struct hit hit = { .set = set, .roles = roles, .regs = regs };

	return fire(&hit);
}

NOKPROBE_SYMBOL(region_hit);

/* As region_note_trap() and then region_hit(), for the uprobe of an exec trigger. */
bool region_user_hit(const struct region_probe *probe, struct pt_regs *regs)
{
	struct hit hit = { .set = probe->set, .roles = probe->roles, .regs = regs, .probe = probe };

	return fire(&hit);
}

/* Starts the passes of a call in user space. Return: as region_hit(). */
bool region_mark_start(struct region_probes *set, struct pt_regs *regs, struct region_mark *mark)
{
	struct hit hit = { .set = set, .roles = BIT(REGION_START), .regs = regs, .mark = mark };

	mark->thread = current->pid;
	mark->count = 0;
	return fire(&hit);
}

static void settle(struct region_event *state, void *context)
{
	const struct hit *hit = context;
	struct region_pass *pass = find_marked(hit->mark, state->event);
	s64 bias = region_bias_at(&state->bias, hit->regs, false);

	if (pass) {
		pass->start.count -= bias - pass->bias;
		pass->bias = bias;
	}
}

/* A bias is one thread's. This moves what it has gained into the readings that @mark holds. */
void region_mark_settle(struct region_probes *set, struct pt_regs *regs, struct region_mark *mark)
{
	struct hit hit = { .regs = regs, .mark = mark };

	if (mark->thread != current->pid)
		return;
	rcu_read_lock();
	region_visit_events(set->pmu, &hit, settle);
	rcu_read_unlock();
}

/* As region_hit(), for a return in user space. @mark is NULL unless the call is the pass. */
void region_return(struct region_probes *set, unsigned long roles, struct pt_regs *regs,
		   struct region_mark *mark, bool is_at_exit)
{
	struct hit hit = {
		.set = set, .roles = roles, .regs = regs, .mark = mark, .is_at_exit = is_at_exit,
	};

	fire(&hit);
}

/* fork() copies the memory a moment before it gives it to the child, and a probe can come then. */
static bool may_have(struct task_struct *thread, struct mm_struct *mm)
{
	/* Pairs with the child's first wake-up, which comes after it has its memory. */
	bool is_new = smp_load_acquire(&thread->__state) == TASK_NEW;
	struct mm_struct *own = READ_ONCE(thread->mm);

	return own == mm || (is_new && !own);
}

/* Return: whether any thread that has @mm has an event that uses @set. */
bool region_is_measured(struct region_probes *set, struct mm_struct *mm)
{
	struct region_event *state;
	bool measured = false;

	spin_lock(&set->lock);
	list_for_each_entry(state, &set->events, node) {
		measured = may_have(state->thread, mm);
		if (measured)
			break;
	}
	spin_unlock(&set->lock);
	return measured;
}
