/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A return trigger in user space. A return probe would replace the return address, which
 * breaks exceptions and Go's stacks. So the probes are on the function's own exits, or else
 * on the address that a call will return to, and the stack pointer pairs them with the entry.
 */
#ifndef EXTPMU_REGION_FUNCTION_H
#define EXTPMU_REGION_FUNCTION_H

#include <linux/completion.h>
#include <linux/rbtree.h>

#include "region.h"

/**
 * struct region_function - the probes and the open calls behind one return trigger
 * @set: the set that it is in
 * @roles: a bit for each trigger that a return fires
 * @traits: from its outline
 * @offset: that of its first instruction, in its file
 * @callers: by the file offset of a return address, the frame that its outline gives
 * @copy_calls: has an entry for the file offset of each return address in an inlined copy
 * @points: its probed instructions, as lists by file offset
 * @planting: serializes the additions to @points, and guards @breakpoints
 * @breakpoints: one for each thread that has needed one
 * @lock: guards the rest
 * @calls: the open calls, by their spots
 * @by_age: the same, oldest first
 * @call_count: their number
 * @spares: the memory of calls that have ended
 */
struct region_function {
	struct region_probes *set;
	unsigned long roles;
	struct region_traits traits;
	u64 offset;
	struct xarray callers;
	struct xarray copy_calls;

	struct xarray points;
	struct mutex planting;	/* serializes the additions to @points */
	struct list_head breakpoints;

	raw_spinlock_t lock;
	struct rb_root calls;
	struct list_head by_age;
	unsigned int call_count;
	struct list_head spares;
};

/* An inlined copy moves no stack pointer. This puts it above the calls that it makes. */
#define REGION_COPY_LEVEL 1

/**
 * struct region_spot - a place among all the stacks
 * @process: the thread group
 * @exec_id: its self_exec_id, which each exec changes
 * @goroutine: the goroutine, or 0
 * @level: the stack pointer, less @base
 * @base: the top of the goroutine's stack, which changes when that grows; else 0
 */
struct region_spot {
	pid_t process;
	u64 exec_id;
	unsigned long goroutine;
	long level;
	unsigned long base;
};

/**
 * struct region_call - a call that has not returned, and perhaps never will
 * @node: its place among the function's calls
 * @age: its place in the list by age, or among the spares
 * @spot: where it began
 * @thread: the thread in which it began
 * @return_to: its return address; 0 for an inlined copy
 * @host_digest: for an inlined copy, region_host_digest() at its start
 * @nested_level: the level of the latest recursive call within it, or else its own
 * @branch_digest: of the registers at a branch that may lead to an entry, or 0
 * @is_watched: whether it may end at @return_to, having passed no exit
 * @is_guarded: whether a new call from the same place would be seen, and end this one
 * @mark: the readings at its start
 * @passes: the memory of @mark
 */
struct region_call {
	struct rb_node node;
	struct list_head age;
	struct region_spot spot;
	pid_t thread;
	unsigned long return_to;
	unsigned long host_digest;
	long nested_level;
	u64 branch_digest;
	bool is_watched;
	bool is_guarded;
	struct region_mark mark;
	struct region_marked_pass passes[];
};

/* How an open call relates to a new one that is lower in memory. */
enum region_relation {
	/* It has made the new call, directly or not. */
	REGION_ENCLOSES,
	/* It has not, but it may be suspended on another stack. */
	REGION_APART,
	/* An exception or a longjmp has ended it. */
	REGION_OVER,
};

/* Whether the function, which is at @code, or a copy made the call that left @return_to. */
static inline bool region_returns_into(struct region_function *function, unsigned long code,
				       unsigned long return_to)
{
	return return_to - code - 1 < function->traits.length ||
	       xa_load(&function->copy_calls, return_to - code + function->offset);
}

/* calls.c. Those that return an address ask for a probe there, unless it is 0. */
unsigned long region_call_enter(struct region_function *function, struct pt_regs *regs,
				unsigned long code, bool is_open);
unsigned long region_call_branch(struct region_function *function, struct pt_regs *regs,
				 bool may_leave);
void region_call_settle(struct region_function *function, struct pt_regs *regs);
void region_call_guard(struct region_function *function, struct pt_regs *regs,
		       unsigned long return_to);
void region_call_abandon(struct region_function *function, struct pt_regs *regs);
void region_call_exit(struct region_function *function, struct pt_regs *regs);
void region_call_arrive(struct region_function *function, struct pt_regs *regs);
void region_copy_start(struct region_function *function, struct pt_regs *regs, unsigned long code);
void region_copy_end(struct region_function *function, struct pt_regs *regs);
void region_copy_abandon(struct region_function *function, struct pt_regs *regs);
void region_calls_free(struct region_function *function);

/* stack.c */
struct region_spot region_spot_of(const struct region_function *function, unsigned long stack,
				  struct pt_regs *regs);
unsigned long region_return_address(struct pt_regs *regs);
bool region_has_just_returned(struct pt_regs *regs);
u64 region_register_digest(struct pt_regs *regs);
unsigned long region_host_digest(struct pt_regs *regs);
enum region_relation region_relate(struct region_function *function, const struct region_call *open,
				   const struct region_spot *spot, unsigned long code,
				   struct pt_regs *regs);

/* breakpoint.c */
void region_break_at(struct region_function *function, unsigned long address);
void region_breakpoints_free(struct region_function *function);

#endif
