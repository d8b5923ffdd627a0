// SPDX-License-Identifier: GPL-2.0
/* Planting and removing the uprobes and kprobes behind a region's triggers. */

#include <linux/file.h>
#include <linux/sched/signal.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "region.h"

/* How many calls of a kernel function can await their return. */
#define KERNEL_RETURNS 512

/* Probes are removed later, because that takes locks which perf may hold in a close. */
static struct workqueue_struct *removals;

static struct region_trigger *trigger_of(struct region_probe *probe)
{
	return &probe->set->triggers[probe - probe->set->probe];
}

static struct region_probe *from_consumer(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct region_probe, uprobe.consumer);
}

static int EXTPMU_UPROBE_HANDLER(user_exec, struct uprobe_consumer *consumer, struct pt_regs *regs)
{
	struct region_probe *probe = from_consumer(consumer);

	/* A child can inherit the breakpoint, but no event. */
	if (!region_user_hit(probe, regs) && !region_is_measured(probe->set, current->mm))
		return UPROBE_HANDLER_REMOVE;
	return 0;
}

/* Other processes that map the file get no breakpoint. */
static bool EXTPMU_UPROBE_FILTER(user_filter, struct uprobe_consumer *consumer,
				 struct mm_struct *mm)
{
	return region_is_measured(from_consumer(consumer)->set, mm);
}

static int plant_in_user(struct region_probe *probe, const struct region_trigger *trigger)
{
	struct file *file = dentry_open(&trigger->file, O_RDONLY | O_LARGEFILE, current_cred());
	int err;

	if (IS_ERR(file))
		return PTR_ERR(file);
	if (trigger->kind == REGION_RETURN) {
		probe->function = region_function_plant(probe->set, trigger, file, probe->roles);
		err = PTR_ERR_OR_ZERO(probe->function);
	} else {
		probe->simulated = region_simulated_at(file, trigger->address);
		probe->uprobe.inode = d_real_inode(trigger->file.dentry);
		probe->uprobe.offset = trigger->address;
		probe->uprobe.consumer.filter = user_filter;
		probe->uprobe.consumer.handler = user_exec;
		err = extpmu_uprobe_register(&probe->uprobe);
	}
	fput(file);
	return err;
}

static int kernel_exec(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct region_probe *probe = container_of(kprobe, struct region_probe, kretprobe.kp);

	region_hit(probe->set, probe->roles, regs);
	return 0;
}

NOKPROBE_SYMBOL(kernel_exec);

/* Asks for the return only in a measured thread. Any value but 0 skips it. */
static int kernel_call(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(call);

	return !kretprobe ||
	       !region_hit(container_of(kretprobe, struct region_probe, kretprobe)->set, 0, regs);
}

NOKPROBE_SYMBOL(kernel_call);

static int kernel_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(call);
	struct region_probe *probe;

	if (kretprobe) {
		probe = container_of(kretprobe, struct region_probe, kretprobe);
		region_hit(probe->set, probe->roles, regs);
	}
	return 0;
}

NOKPROBE_SYMBOL(kernel_return);

static int plant_in_kernel(struct region_probe *probe, const struct region_trigger *trigger)
{
	struct kprobe *kprobe = &probe->kretprobe.kp;

	if (trigger->symbol[0]) {
		kprobe->symbol_name = trigger->symbol;
		kprobe->offset = trigger->address;
	} else {
		kprobe->addr = (kprobe_opcode_t *)trigger->address;
	}

	if (trigger->kind == REGION_EXEC) {
		kprobe->pre_handler = kernel_exec;
		return register_kprobe(kprobe);
	}
	probe->kretprobe.entry_handler = kernel_call;
	probe->kretprobe.handler = kernel_return;
	probe->kretprobe.maxactive = KERNEL_RETURNS;
	return register_kretprobe(&probe->kretprobe);
}

/* Return: how many hits may have been missed, in any thread. Kprobes only count theirs. */
unsigned long region_probes_missed(const struct region_probes *set)
{
	unsigned long missed = atomic_long_read(&set->watch.missed);
	const struct kretprobe *kretprobe;
	int role;

	for (role = 0; role < REGION_ROLES; role++) {
		kretprobe = &set->probe[role].kretprobe;
		if (region_is_kernel(&set->triggers[role]))
			missed += READ_ONCE(kretprobe->kp.nmissed) + READ_ONCE(kretprobe->nmissed);
	}
	return missed;
}

static int plant_on_data(struct perf_event *event, struct region_probes *set)
{
	int err;

	if (!region_is_data(&set->triggers[REGION_START]) &&
	    !region_is_data(&set->triggers[REGION_END]))
		return 0;
	/* A watchpoint that awaits removal still takes up a register. */
	flush_workqueue(removals);
	err = region_watch_plant(event, set);
	if (!err)
		return 0;
	/* On ENOENT perf would try other PMUs. */
	return extpmu_refuse(event, err == -ENOENT ? -EINVAL : err,
			     "cannot set the data triggers of region %u: %s", set->region->id,
			     err == -ENOSPC ? "the thread has no free watchpoint or breakpoint" :
			     "the thread is gone, or the kernel cannot watch that address");
}

static const char *explain(const struct region_trigger *trigger, int err)
{
	if (err == -ENOMEM || err == -ESRCH)
		return "memory ran out or the thread is gone";
	if (err == -EACCES)
		return "its file cannot be read";
	if (!region_is_kernel(trigger))
		return "no instruction that a uprobe can handle starts at its offset";
	if (err == -ENOENT)
		return "the kernel has no such symbol";
	return "the kernel allows no kprobe there; a return needs the function's first address";
}

static int plant(struct perf_event *event, struct region_probe *probe, unsigned long roles)
{
	const struct region_trigger *trigger = trigger_of(probe);
	int err;

	if (region_is_data(trigger))
		return 0;
	probe->roles = roles;
	if (region_is_kernel(trigger))
		err = plant_in_kernel(probe, trigger);
	else
		err = plant_in_user(probe, trigger);
	if (!err)
		return 0;

	probe->roles = 0;
	/* On ENOENT perf would try other PMUs, and ENOTSUPP is unknown to user space. */
	return extpmu_refuse(event, err == -ENOENT || err == -ENOTSUPP ? -EINVAL : err,
			     "cannot set the %s of region %u: %s",
			     region_role_names[probe - probe->set->probe], probe->set->region->id,
			     explain(trigger, err));
}

/* Where both triggers fire at once, the end must come first. */
static int plant_both(struct perf_event *event, struct region_probes *set)
{
	const struct region_trigger *start = &set->triggers[REGION_START];
	const struct region_trigger *end = &set->triggers[REGION_END];

	if (region_same_place(start, end)) {
		if (start->kind == end->kind)
			return plant(event, &set->probe[REGION_END],
				     BIT(REGION_START) | BIT(REGION_END));
		set->nests = start->kind == REGION_EXEC;
		/* In user space, the probes for the returns see the entries too. */
		if (set->nests && !region_is_kernel(start))
			return plant(event, &set->probe[REGION_END], BIT(REGION_END));
	}
	return plant(event, &set->probe[REGION_END], BIT(REGION_END)) ?:
	       plant(event, &set->probe[REGION_START], BIT(REGION_START));
}

static void remove_probe(struct region_probe *probe)
{
	const struct region_trigger *trigger = trigger_of(probe);
	unsigned long missed;

	if (!region_is_kernel(trigger)) {
		if (trigger->kind == REGION_RETURN)
			region_function_remove(probe->function);
		else
			extpmu_uprobe_unregister(&probe->uprobe);
		return;
	}

	if (trigger->kind == REGION_EXEC)
		unregister_kprobe(&probe->kretprobe.kp);
	else
		unregister_kretprobe(&probe->kretprobe);
	missed = probe->kretprobe.kp.nmissed + probe->kretprobe.nmissed;
	if (missed)
		pr_warn_ratelimited("region: a kprobe of region %u missed %lu hits\n",
				    probe->set->region->id, missed);
}

static void remove_set(struct work_struct *work)
{
	struct region_probes *set = container_of(work, struct region_probes, removal);
	int role;

	region_watch_remove(set);
	for (role = 0; role < REGION_ROLES; role++)
		if (set->probe[role].roles)
			remove_probe(&set->probe[role]);
	for (role = 0; role < REGION_ROLES; role++)
		path_put(&set->triggers[role].file);
	config_group_put(&set->region->group);
	kfree(set);
}

static void join(struct region_event *state, struct region_probes *set)
{
	state->probes = set;
	spin_lock(&set->lock);
	list_add(&state->node, &set->events);
	spin_unlock(&set->lock);
}

/* An inherited event needs no counting, as its thread has no more than its parent. */
static void count_events_of_thread(const struct region_event *state)
{
	struct region_probes *set = state->probes;
	const struct region_event *other;
	unsigned int count = 0;

	spin_lock(&set->lock);
	list_for_each_entry(other, &set->events, node)
		count += other->thread == state->thread;
	WRITE_ONCE(set->events_per_thread, max(set->events_per_thread, count));
	spin_unlock(&set->lock);
}

void region_probes_share(struct region_event *state, struct region_probes *set)
{
	refcount_inc(&set->refs);
	join(state, set);
}

void region_probes_close(struct region_event *state)
{
	struct region_probes *set = state->probes;
	long dropped;

	spin_lock(&set->lock);
	list_del(&state->node);
	spin_unlock(&set->lock);
	if (!refcount_dec_and_test(&set->refs))
		return;

	dropped = atomic_long_read(&set->dropped);
	if (dropped)
		pr_warn_ratelimited("region: region %u dropped %ld passes, during which the source was not counting\n",
				    set->region->id, dropped);
	region_unuse(set->region);
	queue_work(removals, &set->removal);
}

/* Whether the probes of @other, a region event, already reach the thread of @event. */
static bool can_share(struct perf_event *event, struct perf_event *other)
{
	struct region_probes *set = to_region_event(other)->probes;
	struct mm_struct *mm = READ_ONCE(event->hw.target->mm);
	bool same_thread = event->hw.target == other->hw.target;

	if (set->region->id != FIELD_GET(REGION_ID, event->attr.config) ||
	    READ_ONCE(other->state) <= PERF_EVENT_STATE_EXIT)
		return false;
	if (region_is_data(&set->triggers[REGION_START]) ||
	    region_is_data(&set->triggers[REGION_END]))
		return same_thread && event->attr.inherit == other->attr.inherit;
	return same_thread || (mm && mm == READ_ONCE(other->hw.target->mm));
}

/* With shared probes, all statistics come from one trap and one reading of the source. */
static void share_with_earlier_event(struct perf_event *event)
{
	struct perf_event *other;

	mutex_lock(extpmu_opened_events_mutex());
	extpmu_for_each_opened_event_reverse(other) {
		if (other->pmu == event->pmu && can_share(event, other)) {
			region_probes_share(to_region_event(event), to_region_event(other)->probes);
			break;
		}
	}
	mutex_unlock(extpmu_opened_events_mutex());
}

static int create_set(struct perf_event *event)
{
	struct region_probes *set = kzalloc(sizeof(*set), GFP_KERNEL);
	u32 id = FIELD_GET(REGION_ID, event->attr.config);

	if (!set)
		return -ENOMEM;
	set->region = region_use(id, set->triggers);
	if (!set->region) {
		kfree(set);
		return extpmu_refuse(event, -EINVAL,
				     "there is no region %u; define one in configfs, under %s, and give its number as id",
				     id, EXTPMU_REGION_FOLDER);
	}

	refcount_set(&set->refs, 1);
	set->pmu = event->pmu;
	set->events_per_thread = 1;
	set->probe[REGION_START].set = set;
	set->probe[REGION_END].set = set;
	spin_lock_init(&set->lock);
	INIT_LIST_HEAD(&set->events);
	INIT_WORK(&set->removal, remove_set);
	join(to_region_event(event), set);
	return 0;
}

static int check_set(struct perf_event *event, struct region_probes *set, bool is_planted)
{
	char why[REGION_OBJECTION_SIZE];
	const char *objection;
	int role;

	if (!READ_ONCE(set->region->enabled))
		return extpmu_refuse(event, -EINVAL,
				     "region %u is disabled; write 1 to its enabled file",
				     set->region->id);

	for (role = 0; role < REGION_ROLES; role++) {
		objection = region_check_trigger(&set->triggers[role]);
		if (!objection && !is_planted)
			objection = region_check_places(&set->triggers[role], why);
		if (objection)
			return extpmu_refuse(event, -EINVAL, "the %s of region %u: %s",
					     region_role_names[role], set->region->id, objection);
		if (region_is_kernel(&set->triggers[role]) &&
		    security_locked_down(LOCKDOWN_KPROBES))
			return extpmu_refuse(event, -EPERM,
					     "lockdown forbids triggers in the kernel");
	}
	return 0;
}

/* Even on failure the event may have joined a set, which its destructor must leave. */
int region_probes_open(struct perf_event *event)
{
	struct region_event *state = to_region_event(event);

	share_with_earlier_event(event);
	if (state->probes) {
		count_events_of_thread(state);
		return check_set(event, state->probes, true);
	}
	return create_set(event) ?: check_set(event, state->probes, false) ?:
	       plant_on_data(event, state->probes) ?: plant_both(event, state->probes);
}

int region_probes_init(void)
{
	removals = alloc_workqueue("extpmu_region", WQ_UNBOUND, 0);
	return removals ? 0 : -ENOMEM;
}

void region_probes_exit(void)
{
	destroy_workqueue(removals);
}
