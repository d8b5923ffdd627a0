// SPDX-License-Identifier: GPL-2.0
/* Pairing a function's entries with its returns, by their places on a stack. */

#include <linux/ptrace.h>
#include <linux/slab.h>

#include "function.h"

/* Nothing tells us of a call that never returns, so beyond this number the oldest goes. */
#define MAX_CALLS	65536
/* How many open calls, upwards in memory, are asked whether they made a new one. */
#define MAX_ASKED	4

static struct region_call *to_call(const struct rb_node *node)
{
	return rb_entry_safe(node, struct region_call, node);
}

/* Otherwise the start is elsewhere, and every return fires, even that of a recursive call. */
static bool is_a_pass(const struct region_function *function)
{
	return function->set->nests;
}

static int order(s64 a, s64 b)
{
	return (a > b) - (a < b);
}

static int compare_stacks(const struct region_spot *a, const struct region_spot *b)
{
	return order(a->process, b->process) ?: order(a->exec_id, b->exec_id) ?:
	       order(a->goroutine, b->goroutine);
}

static int compare_spots(const struct region_spot *a, const struct region_spot *b)
{
	return compare_stacks(a, b) ?: order(a->level, b->level);
}

static bool is_lower(struct rb_node *a, const struct rb_node *b)
{
	return compare_spots(&to_call(a)->spot, &to_call(b)->spot) < 0;
}

static struct region_call *if_in_reach(struct rb_node *node, const struct region_spot *spot)
{
	struct region_call *call = to_call(node);

	return call && !compare_stacks(&call->spot, spot) ? call : NULL;
}

/* Return: the open call at @spot, or else the nearest above it, or NULL. */
static struct region_call *find_from(struct region_function *function,
				     const struct region_spot *spot)
{
	struct rb_node *node = function->calls.rb_node, *found = NULL;

	while (node) {
		if (compare_spots(&to_call(node)->spot, spot) < 0) {
			node = node->rb_right;
		} else {
			found = node;
			node = node->rb_left;
		}
	}
	return if_in_reach(found, spot);
}

static struct region_call *next_above(struct region_call *call)
{
	return if_in_reach(rb_next(&call->node), &call->spot);
}

static void forget(struct region_function *function, struct region_call *call)
{
	rb_erase(&call->node, &function->calls);
	list_move(&call->age, &function->spares);
	function->call_count--;
}

/*
 * Takes the lock, and sees to a spare call that has room for each of the thread's events.
 * Return: false if there is no memory for that
 */
static bool lock_with_spare(struct region_function *function, unsigned long *flags)
	__acquires(&function->lock)
{
	unsigned int room = READ_ONCE(function->set->events_per_thread);
	struct region_call *spare, *too_small = NULL;

	raw_spin_lock_irqsave(&function->lock, *flags);
	if (function->call_count >= MAX_CALLS)
		forget(function, list_first_entry(&function->by_age, struct region_call, age));
	spare = list_first_entry_or_null(&function->spares, struct region_call, age);
	if (spare && spare->mark.room >= room)
		return true;
	if (spare) {
		too_small = spare;
		list_del(&spare->age);
	}
	raw_spin_unlock_irqrestore(&function->lock, *flags);

	kfree(too_small);
	spare = kmalloc(struct_size(spare, passes, room), GFP_KERNEL);
	raw_spin_lock_irqsave(&function->lock, *flags);
	if (!spare)
		return false;
	spare->mark = (struct region_mark) { .passes = spare->passes, .room = room };
	list_add(&spare->age, &function->spares);
	return true;
}

/* @open is the nearest call above @spot. The function is at @code. */
static bool is_recursive(struct region_function *function, struct region_call *open,
			 const struct region_spot *spot, unsigned long return_to,
			 unsigned long code, struct pt_regs *regs)
{
	bool calls_itself = open && region_returns_into(function, code, return_to);
	enum region_relation relation;
	struct region_call *next;
	int asked;

	for (asked = 0; open && asked < MAX_ASKED; asked++, open = next) {
		next = next_above(open);
		if (calls_itself)
			relation = REGION_ENCLOSES;
		else if (spot->goroutine || open->thread == current->pid)
			relation = region_relate(function, open, spot, code, regs);
		else
			relation = REGION_APART;

		if (relation == REGION_ENCLOSES) {
			open->nested_level = spot->level;
			return true;
		}
		if (relation == REGION_OVER)
			forget(function, open);
	}
	return false;
}

/* The thread is at an entry, where @open began. Unless this holds, that call was cut short. */
static bool goes_on(const struct region_call *open, unsigned long return_to, struct pt_regs *regs)
{
	return (open->is_guarded && open->return_to == return_to) ||
	       (open->branch_digest && open->branch_digest == region_register_digest(regs));
}

/* Return: the call that begins or goes on at @spot; NULL if it is recursive or not measured. */
static struct region_call *enter(struct region_function *function, const struct region_spot *spot,
				 unsigned long return_to, unsigned long code, struct pt_regs *regs)
{
	struct region_call *call = list_first_entry(&function->spares, struct region_call, age);
	struct region_call *open = find_from(function, spot), *same;

	if (open && open->spot.level == spot->level) {
		same = open;
		if (goes_on(same, return_to, regs)) {
			same->branch_digest = 0;
			return same;
		}
		open = next_above(same);
		forget(function, same);
	}
	if (is_a_pass(function) && is_recursive(function, open, spot, return_to, code, regs))
		return NULL;

	call->spot = *spot;
	call->thread = current->pid;
	call->return_to = return_to;
	call->host_digest = return_to ? 0 : region_host_digest(regs);
	call->nested_level = spot->level;
	call->branch_digest = 0;
	call->is_watched = false;
	call->is_guarded = false;
	rb_add(&call->node, &function->calls, is_lower);
	list_move_tail(&call->age, &function->by_age);
	function->call_count++;

	if (is_a_pass(function) ? region_mark_start(function->set, regs, &call->mark) :
				  region_hit(function->set, 0, regs))
		return call;
	forget(function, call);
	return NULL;
}

static unsigned long watch(struct region_call *call)
{
	call->is_watched = true;
	return call->return_to;
}

/* The thread is at an entry. If that @is_open, no known exit need follow. */
unsigned long region_call_enter(struct region_function *function, struct pt_regs *regs,
				unsigned long code, bool is_open)
{
	struct region_spot spot = region_spot_of(function, regs->sp, regs);
	unsigned long return_to = region_return_address(regs), flags;
	struct region_call *call = NULL;

	if (lock_with_spare(function, &flags))
		call = enter(function, &spot, return_to, code, regs);
	return_to = call && is_open ? watch(call) : 0;
	raw_spin_unlock_irqrestore(&function->lock, flags);
	return return_to;
}

void region_copy_start(struct region_function *function, struct pt_regs *regs, unsigned long code)
{
	struct region_spot spot = region_spot_of(function, regs->sp + REGION_COPY_LEVEL, regs);
	unsigned long flags;

	if (lock_with_spare(function, &flags))
		enter(function, &spot, 0, code, regs);
	raw_spin_unlock_irqrestore(&function->lock, flags);
}

/*
 * The thread is at a branch that may lead to an entry. If the registers there are the same as
 * here, it did. A jump to a cold part @may_leave too, and then the call's frame is still there.
 */
unsigned long region_call_branch(struct region_function *function, struct pt_regs *regs,
				 bool may_leave)
{
	struct region_spot spot = region_spot_of(function, regs->sp, regs);
	unsigned long return_to = 0, flags;
	struct region_call *call;

	raw_spin_lock_irqsave(&function->lock, flags);
	call = find_from(function, &spot);
	if (call && call->spot.level - spot.level <= REGION_COPY_LEVEL)
		call->branch_digest = region_register_digest(regs);
	if (call && may_leave)
		return_to = watch(call);
	raw_spin_unlock_irqrestore(&function->lock, flags);
	return return_to;
}

/* The thread has waited for a probe, and its call may go on in a thread that has not. */
void region_call_settle(struct region_function *function, struct pt_regs *regs)
{
	struct region_spot spot = region_spot_of(function, regs->sp, regs);
	struct region_call *call;
	unsigned long flags;

	raw_spin_lock_irqsave(&function->lock, flags);
	call = find_from(function, &spot);
	if (call && is_a_pass(function))
		region_mark_settle(function->set, regs, &call->mark);
	raw_spin_unlock_irqrestore(&function->lock, flags);
}

/* The instruction that made the call has a probe, so only a branch leads to an entry unseen. */
void region_call_guard(struct region_function *function, struct pt_regs *regs,
		       unsigned long return_to)
{
	struct region_spot spot = region_spot_of(function, regs->sp, regs);
	struct region_call *call;
	unsigned long flags;

	raw_spin_lock_irqsave(&function->lock, flags);
	call = find_from(function, &spot);
	if (call && call->return_to == return_to)
		call->is_guarded = true;
	raw_spin_unlock_irqrestore(&function->lock, flags);
}

enum ending { AT_EXIT, AT_CALLER, AFTER_COPY, CUT_SHORT };

/* A loop or a handler of exceptions in the caller can lead to the return address too. */
static bool has_returned(const struct region_call *call, struct pt_regs *regs)
{
	return call->is_watched && call->return_to == instruction_pointer(regs) &&
	       region_has_just_returned(regs);
}

/* Ends the call that began at @stack, if there is one. */
static void end(struct region_function *function, unsigned long stack, struct pt_regs *regs,
		enum ending ending)
{
	struct region_spot spot = region_spot_of(function, stack, regs);
	struct region_call *call;
	unsigned long flags;

	raw_spin_lock_irqsave(&function->lock, flags);
	call = find_from(function, &spot);
	if (call && call->spot.level == spot.level &&
	    (ending != AT_CALLER || has_returned(call, regs))) {
		if (ending != CUT_SHORT)
			region_return(function->set, function->roles, regs,
				      is_a_pass(function) ? &call->mark : NULL, ending == AT_EXIT);
		forget(function, call);
	}
	raw_spin_unlock_irqrestore(&function->lock, flags);
}

/* The thread is at a return instruction. */
void region_call_exit(struct region_function *function, struct pt_regs *regs)
{
	end(function, regs->sp, regs, AT_EXIT);
}

/* The thread is at an instruction that follows a call. */
void region_call_arrive(struct region_function *function, struct pt_regs *regs)
{
	end(function, regs->sp - REGION_RETURN_ADDRESS_SIZE, regs, AT_CALLER);
}

/* The thread is at a call or a branch, so an earlier call with that stack pointer is over. */
void region_call_abandon(struct region_function *function, struct pt_regs *regs)
{
	end(function, regs->sp - REGION_RETURN_ADDRESS_SIZE, regs, CUT_SHORT);
}

void region_copy_end(struct region_function *function, struct pt_regs *regs)
{
	end(function, regs->sp + REGION_COPY_LEVEL, regs, AFTER_COPY);
}

/* The thread is outside any copy, and may go on to the end of one that it has left by a longjmp. */
void region_copy_abandon(struct region_function *function, struct pt_regs *regs)
{
	end(function, regs->sp + REGION_COPY_LEVEL, regs, CUT_SHORT);
}

void region_calls_free(struct region_function *function)
{
	struct region_call *call, *next;

	list_splice(&function->by_age, &function->spares);
	list_for_each_entry_safe(call, next, &function->spares, age)
		kfree(call);
}
