// SPDX-License-Identifier: GPL-2.0
/*
 * Data triggers on arm64, where a watchpoint traps before the access.
 *
 * Linux steps over the access only for perf's own handler, so the watchpoints keep that one.
 * When one traps, a breakpoint is moved to the next instruction, and the trigger fires there.
 *
 * Any trap between a load-exclusive and its store makes the store fail, and the program would
 * retry for ever. So such a sequence runs with the watchpoints parked, and with a breakpoint
 * on each of its ends.
 */

#include <linux/hw_breakpoint.h>
#include <linux/sched/task_stack.h>
#include <linux/uprobes.h>

#include "access-arm64.h"
#include "region.h"

/* Nothing runs there, and an access faults before it is watched. */
#define PARKED 0

/* A set's events, after a watchpoint for each role. */
enum {
	/* Follows the access. */
	AFTER = REGION_ROLES,
	/* On the load of a sequence that has to be retried, or on its way out while it runs. */
	SPARE,
};

/**
 * struct access - the access that a thread is making
 * @insn: its instruction; in a sequence, the store
 * @roles: a bit for each trigger whose bytes it touches; none if there is no access
 * @in_register: a bit for each of those whose value passes through the instruction's register
 * @in_sequence: whether a sequence is running, with the watchpoints parked
 */
struct access {
	u32 insn;
	u8 roles;
	u8 in_register;
	bool in_sequence;
};

/**
 * struct watcher - a set's data triggers in the current thread
 * @set: the set
 * @events: the thread's own copies of the set's events
 * @access: kept in the breakpoint, because a thread can inherit that and no region event
 */
struct watcher {
	struct region_probes *set;
	struct perf_event *events[REGION_WATCH_EVENTS];
	struct access *access;
};

static_assert(sizeof(struct access) <= sizeof_field(struct perf_event, pmu_private));

/* Return: false if the thread lacks the breakpoints, which are being removed then. */
static bool find_watcher(struct watcher *watcher, struct perf_event *member)
{
	struct region_probes *set = member->overflow_handler_context;
	struct perf_event *event;
	int i;

	*watcher = (struct watcher) { .set = set };
	extpmu_for_each_context_event(event, extpmu_context_of(member))
		for (i = 0; i < REGION_WATCH_EVENTS; i++)
			if ((event->parent ?: event) == READ_ONCE(set->watch.events[i]))
				watcher->events[i] = event;
	if (!watcher->events[AFTER] || !watcher->events[SPARE])
		return false;
	watcher->access = (struct access *)&watcher->events[AFTER]->pmu_private;
	return true;
}

static void set_watching(const struct watcher *watcher, bool watching)
{
	struct perf_event *watchpoint;
	int role;

	/* The register takes a multiple of 8, and selects the bytes with a mask. */
	for (role = 0; role < REGION_ROLES; role++) {
		watchpoint = watcher->events[role];
		if (watchpoint)
			extpmu_move_breakpoint(watchpoint, watching ?
					       round_down(watchpoint->attr.bp_addr, 8) : PARKED);
	}
}

/* The program's progress comes first. */
static void give_up(const struct watcher *watcher, unsigned long pc)
{
	set_watching(watcher, false);
	atomic_long_inc(&watcher->set->watch.missed);
	pr_warn_ratelimited("region: region %u has stopped watching thread %d, whose access at %#lx is 32-bit code or an exclusive of an unknown form\n",
			    watcher->set->region->id, task_pid_nr(current), pc);
}

static void begin_access(const struct watcher *watcher, u32 insn, unsigned long next)
{
	/* A signal has come between an access and its breakpoint, so that one is lost. */
	if (watcher->access->roles && counter_arch_bp(watcher->events[AFTER])->address != next) {
		atomic_long_inc(&watcher->set->watch.missed);
		watcher->access->roles = 0;
	}
	if (!watcher->access->roles)
		*watcher->access = (struct access) { .insn = insn };
	extpmu_move_breakpoint(watcher->events[AFTER], next);
}

static void add_role(const struct watcher *watcher, int role, u32 insn, struct pt_regs *regs)
{
	const struct region_trigger *trigger = &watcher->set->triggers[role];

	watcher->access->roles |= BIT(role);
	if (a64_moves_register(insn, regs, trigger->address, trigger->size))
		watcher->access->in_register |= BIT(role);
}

/* The thread is about to run the sequence's load. */
static void enter_sequence(const struct watcher *watcher, const struct a64_sequence *sequence,
			   struct pt_regs *regs)
{
	const struct region_trigger *trigger;
	u32 load = a64_fetch(sequence->load);
	int role;

	begin_access(watcher, a64_fetch(sequence->store), sequence->store + AARCH64_INSN_SIZE);
	for (role = 0; role < REGION_ROLES; role++) {
		trigger = &watcher->set->triggers[role];
		if (region_is_data(trigger) &&
		    a64_exclusive_overlaps(load, regs, trigger->address, trigger->size))
			add_role(watcher, role, load, regs);
	}
	watcher->access->in_sequence = true;
	extpmu_move_breakpoint(watcher->events[SPARE], sequence->way_out ?: PARKED);
	set_watching(watcher, false);
}

/* An instruction that has a uprobe runs as a copy, somewhere else. */
static unsigned long next_instruction(struct pt_regs *regs)
{
	struct uprobe_task *stepping = current->utask;

	return (stepping && stepping->active_uprobe ? stepping->vaddr : regs->pc) +
	       AARCH64_INSN_SIZE;
}

/* Where both triggers have one kind and one place, the start's watchpoint serves the end too. */
static bool shares_watchpoint(const struct region_probes *set)
{
	return region_same_place(&set->triggers[REGION_START], &set->triggers[REGION_END]);
}

static void before_access(const struct watcher *watcher, struct perf_event *watchpoint,
			  struct pt_regs *regs)
{
	u32 insn = a64_fetch(regs->pc);
	struct a64_sequence sequence;
	int role;

	if (compat_user_mode(regs) ||
	    (a64_is_exclusive(insn) && !a64_find_sequence(regs->pc, &sequence))) {
		give_up(watcher, regs->pc);
	} else if (!a64_is_exclusive(insn)) {
		begin_access(watcher, insn, next_instruction(regs));
		for (role = 0; role < REGION_ROLES; role++)
			if (watchpoint == watcher->events[role] || shares_watchpoint(watcher->set))
				add_role(watcher, role, insn, regs);
	} else if (regs->pc == sequence.load) {
		enter_sequence(watcher, &sequence, regs);
	} else {
		/* This trap has doomed the store, so wait for the next attempt. */
		extpmu_move_breakpoint(watcher->events[SPARE], sequence.load);
	}
}

/* perf's handler calls this for the time of a sample, having just counted the trap. */
static u64 on_watchpoint(void)
{
	struct perf_event *event;
	struct watcher watcher;

	extpmu_for_each_task_event(event, current)
		if (extpmu_has_sample_hook(event, on_watchpoint) &&
		    local64_xchg(&event->count, 0) && find_watcher(&watcher, event))
			before_access(&watcher, event, task_pt_regs(current));
	return 0;
}

/* The register has the very value of the access. Another thread may have changed the memory. */
static void fire(const struct watcher *watcher, const struct access *access, struct pt_regs *regs)
{
	const struct region_trigger *trigger;
	unsigned long roles = 0;
	int role;

	for (role = 0; role < REGION_ROLES; role++) {
		trigger = &watcher->set->triggers[role];
		if (access->roles & BIT(role) &&
		    (access->in_register & BIT(role) ?
		     region_value_matches(trigger, a64_moved_value(access->insn, regs)) :
		     region_data_matches(trigger)))
			roles |= BIT(role);
	}
	if (roles)
		region_hit(watcher->set, roles, regs);
}

/* A sequence is a write if it has stored, a read if it chose not to, and nothing if it failed. */
static void leave_sequence(const struct watcher *watcher, struct access *access,
			   bool reached_store, struct pt_regs *regs)
{
	enum region_kind other_kind = reached_store ? REGION_READ : REGION_WRITE;
	unsigned long retry = PARKED;
	struct a64_sequence sequence;
	int role;

	for (role = 0; role < REGION_ROLES; role++)
		if (watcher->set->triggers[role].kind == other_kind)
			access->roles &= ~BIT(role);

	if (!reached_store) {
		access->in_register = 0;
	} else if (!a64_store_succeeded(access->insn, regs)) {
		access->roles = 0;
		if (a64_find_sequence(regs->pc - AARCH64_INSN_SIZE, &sequence))
			retry = sequence.load;
	}
	extpmu_move_breakpoint(watcher->events[SPARE], retry);
	set_watching(watcher, true);
}

/* Linux does not step over this breakpoint, which must therefore move. */
static void on_breakpoint(struct perf_event *breakpoint, struct perf_sample_data *data,
			  struct pt_regs *regs)
{
	struct a64_sequence sequence;
	struct watcher watcher;
	struct access access;
	bool is_after;

	extpmu_move_breakpoint(breakpoint, PARKED);
	if (!find_watcher(&watcher, breakpoint))
		return;

	access = *watcher.access;
	is_after = breakpoint == watcher.events[AFTER];
	/* Both can be on one instruction, and then the access comes first. */
	if (is_after || access.in_sequence ||
	    counter_arch_bp(watcher.events[AFTER])->address == regs->pc) {
		*watcher.access = (struct access) {};
		extpmu_move_breakpoint(watcher.events[AFTER], PARKED);
		if (access.in_sequence)
			leave_sequence(&watcher, &access, is_after, regs);
		fire(&watcher, &access, regs);
	}
	if (!is_after && !access.in_sequence && a64_find_sequence(regs->pc, &sequence))
		enter_sequence(&watcher, &sequence, regs);
}

static int plant_watchpoint(struct perf_event *event, struct region_probes *set, int role)
{
	static const u32 types[] = {
		[REGION_READ] = HW_BREAKPOINT_R,
		[REGION_WRITE] = HW_BREAKPOINT_W,
		[REGION_ACCESS] = HW_BREAKPOINT_RW,
	};
	const struct region_trigger *trigger = &set->triggers[role];
	struct perf_event_attr attr;
	int err;

	if (!region_is_data(trigger) || (role == REGION_END && shares_watchpoint(set)))
		return 0;
	attr = region_watch_attr(event, trigger->address, trigger->size, types[trigger->kind]);
	attr.sample_type |= PERF_SAMPLE_TIME;
	attr.disabled = 1;
	err = region_watch_add(event, set, role, &attr, NULL);
	if (err)
		return err;
	extpmu_set_sample_hook(set->watch.events[role], on_watchpoint, set);
	perf_event_enable(set->watch.events[role]);
	return 0;
}

int region_watch_plant(struct perf_event *event, struct region_probes *set)
{
	struct perf_event_attr attr = region_watch_attr(event, PARKED, HW_BREAKPOINT_LEN_4,
							HW_BREAKPOINT_X);

	return region_watch_add(event, set, AFTER, &attr, on_breakpoint) ?:
	       region_watch_add(event, set, SPARE, &attr, on_breakpoint) ?:
	       plant_watchpoint(event, set, REGION_START) ?:
	       plant_watchpoint(event, set, REGION_END);
}
