// SPDX-License-Identifier: GPL-2.0
/* How a PMU explains a refusal. */

#include <linux/export.h>
#include <linux/jhash.h>
#include <linux/ratelimit.h>
#include <linux/sched.h>

#include <extpmu/pmu.h>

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
