// SPDX-License-Identifier: GPL-2.0
/*
 * A device can go away with its overlay or its clock, and cannot refuse. Before
 * Linux 6.16 perf cannot revoke events, so the removal waits for them instead.
 */

#include <linux/export.h>
#include <linux/wait.h>

#include "users.h"

#define REMINDER_INTERVAL (60 * HZ)

/* Not in the PMU, which can be freed as soon as its last user has gone. */
static DECLARE_WAIT_QUEUE_HEAD(last_user_gone);

/**
 * extpmu_get() - hold up the removal of a PMU's device, as each open event does
 * @ext: the PMU
 *
 * Return: false if it is too late
 */
bool extpmu_get(struct extpmu *ext)
{
	return refcount_inc_not_zero(&ext->users);
}
EXPORT_SYMBOL_GPL(extpmu_get);

/**
 * extpmu_put() - undo extpmu_get()
 * @ext: the PMU
 */
void extpmu_put(struct extpmu *ext)
{
	if (refcount_dec_and_test(&ext->users))
		wake_up_all(&last_user_gone);
}
EXPORT_SYMBOL_GPL(extpmu_put);

void extpmu_wait_for_users(void *data)
{
	struct extpmu *ext = data;

	if (refcount_dec_and_test(&ext->users))
		return;
	do {
		pr_warn("%s: its removal waits for %u open events or files; close them\n",
			ext->pmu.name, refcount_read(&ext->users));
	} while (!wait_event_timeout(last_user_gone, !refcount_read(&ext->users),
				     REMINDER_INTERVAL));
}
