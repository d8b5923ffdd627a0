// SPDX-License-Identifier: GPL-2.0
/*
 * Data triggers on x86-64, where a watchpoint traps after the access. It watches writes, or
 * else all accesses. So a read takes one of each, and is an access that is not a write.
 */

#include <linux/hw_breakpoint.h>

#include "region.h"

/**
 * struct last_write - lets the watchpoint for accesses pass over a write
 * @thread: who made it; only for comparing
 * @ip: where
 *
 * Linux calls the handlers of one trap in the order in which the watchpoints were made.
 */
struct last_write {
	struct task_struct *thread;
	unsigned long ip;
};

static DEFINE_PER_CPU(struct last_write, last_write);

/* Return: a bit for each trigger that watches the bytes of @attr, unless its kind is @except. */
static unsigned long roles_at(struct region_probes *set, const struct perf_event_attr *attr,
			      enum region_kind except)
{
	const struct region_trigger *trigger;
	unsigned long roles = 0;
	int role;

	for (role = 0; role < REGION_ROLES; role++) {
		trigger = &set->triggers[role];
		if (region_is_data(trigger) && trigger->kind != except &&
		    trigger->address == attr->bp_addr && trigger->size == attr->bp_len)
			roles |= BIT(role);
	}
	return roles;
}

static void fire(struct perf_event *watchpoint, enum region_kind except, struct pt_regs *regs)
{
	struct region_probes *set = watchpoint->overflow_handler_context;
	unsigned long roles = roles_at(set, &watchpoint->attr, except);
	int role;

	for (role = 0; role < REGION_ROLES; role++)
		if (roles & BIT(role) && !region_data_matches(&set->triggers[role]))
			roles &= ~BIT(role);
	if (roles)
		region_hit(set, roles, regs);
}

static void on_write(struct perf_event *watchpoint, struct perf_sample_data *data,
		     struct pt_regs *regs)
{
	*this_cpu_ptr(&last_write) = (struct last_write) { current, regs->ip };
	fire(watchpoint, REGION_READ, regs);
}

/* For a watchpoint that comes after one for writes to the same bytes. */
static void on_read(struct perf_event *watchpoint, struct perf_sample_data *data,
		    struct pt_regs *regs)
{
	struct last_write *write = this_cpu_ptr(&last_write);

	if (write->thread != current || write->ip != regs->ip)
		fire(watchpoint, REGION_WRITE, regs);
	write->thread = NULL;
}

/* For one that serves only triggers of the kind "access". */
static void on_access(struct perf_event *watchpoint, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	fire(watchpoint, REGION_WRITE, regs);
}

/* Serves both triggers if they watch the same bytes. */
static int plant_for(struct perf_event *event, struct region_probes *set, int role)
{
	const struct region_trigger *trigger = &set->triggers[role];
	struct perf_event_attr attr = region_watch_attr(event, trigger->address, trigger->size,
							HW_BREAKPOINT_W);
	bool needs_writes = roles_at(set, &attr, REGION_ACCESS);
	int err = 0;

	/* The start has planted them already. */
	if (roles_at(set, &attr, REGION_EXEC) & (BIT(role) - 1))
		return 0;
	if (needs_writes)
		err = region_watch_add(event, set, 2 * role, &attr, on_write);
	if (err || !roles_at(set, &attr, REGION_WRITE))
		return err;
	attr.bp_type = HW_BREAKPOINT_RW;
	return region_watch_add(event, set, 2 * role + 1, &attr,
				needs_writes ? on_read : on_access);
}

int region_watch_plant(struct perf_event *event, struct region_probes *set)
{
	int role, err = 0;

	for (role = 0; role < REGION_ROLES && !err; role++)
		if (region_is_data(&set->triggers[role]))
			err = plant_for(event, set, role);
	return err;
}
