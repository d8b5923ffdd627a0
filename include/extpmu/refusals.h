/* SPDX-License-Identifier: GPL-2.0 */
/* What one driver may learn about the refusals of the others. */
#ifndef EXTPMU_REFUSALS_H
#define EXTPMU_REFUSALS_H

#include <linux/sched.h>

bool extpmu_refused_bound_event(const struct task_struct *opener, u64 id);

#endif
