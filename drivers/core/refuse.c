// SPDX-License-Identifier: GPL-2.0
/* How a PMU explains a refusal. */

#include <linux/export.h>
#include <linux/jhash.h>
#include <linux/ratelimit.h>
#include <linux/sched.h>

#include <extpmu/pmu.h>
#include <extpmu/refusals.h>

/* The last event for a thread that a PMU of one CPU refused: who asked, and perf's ID of it. */
static pid_t bound_opener;
static atomic64_t bound_id;

/**
 * extpmu_refused_bound_event() - find out about a refusal that came after another event
 * @opener: the thread that opened both
 * @id: perf's ID of the other event
 *
 * perf stat opens the events of PMUs that are bound to a CPU last, wherever its user has put them.
 *
 * Return: whether such an event was refused for a thread
 */
bool extpmu_refused_bound_event(const struct task_struct *opener, u64 id)
{
	return READ_ONCE(bound_opener) == opener->pid && atomic64_read(&bound_id) > id;
}
EXPORT_SYMBOL_GPL(extpmu_refused_bound_event);

/**
 * extpmu_refuse() - log why an event cannot be opened
 * @event: the event
 * @err: a negative error number
 * @fmt: the cause and what to change, with no newline
 * @...: its arguments
 *
 * Return: @err
 */
int extpmu_refuse(struct perf_event *event, int err, const char *fmt, ...)
{
	struct extpmu *ext = to_extpmu(event->pmu);
	char cause[256];
	va_list args;
	u32 refusal;
	int length;

	if (ext->pmu.task_ctx_nr == perf_invalid_context &&
	    event->attach_state & PERF_ATTACH_TASK) {
		WRITE_ONCE(bound_opener, current->pid);
		atomic64_set(&bound_id, event->id);
	}

	va_start(args, fmt);
	length = vscnprintf(cause, sizeof(cause), fmt, args);
	va_end(args);

	/* perf tries a refused event again for each feature that it can drop. */
	refusal = jhash(cause, length, current->pid);
	if (xchg(&ext->last_refusal, refusal) != refusal && __ratelimit(&ext->refusal_limit))
		pr_warn("%s: perf event refused: %s\n", ext->pmu.name, cause);
	return err;
}
EXPORT_SYMBOL_GPL(extpmu_refuse);
