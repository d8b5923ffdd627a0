/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_LOSS_H
#define EXTPMU_A53_LOSS_H

#include <linux/irq_work.h>
#include <linux/ratelimit_types.h>
#include <linux/spinlock.h>

#include <extpmu/pmu.h>

#include "obstacle.h"

/**
 * struct a53_loss - what a PMU has missed
 * @pmu: whose name the messages bear
 * @lock: guards the rest
 * @total_ns: the value of a53_lost_time
 * @until_ns: the end of the last stretch in that total
 * @reported: a mask of the obstacles that need no further message
 * @to_log: a mask of those whose message is due
 * @ns_to_log: the time that restarts have cost since their last message
 * @log_work: prints the messages
 * @log_limit: their rate limit
 */
struct a53_loss {
	const struct pmu *pmu;
	raw_spinlock_t *lock;
	u64 total_ns, until_ns;
	unsigned long reported, to_log;
	u64 ns_to_log;
	struct irq_work log_work;
	struct ratelimit_state log_limit;
};

void a53_loss_init(struct a53_loss *loss, const struct pmu *pmu, raw_spinlock_t *lock);
int a53_refuse(struct perf_event *event, enum a53_obstacle obstacle);
const char *a53_obstacle_name(enum a53_obstacle obstacle);
void a53_report(struct a53_loss *loss, enum a53_obstacle obstacle);
void a53_lose_time(struct a53_loss *loss, enum a53_obstacle cause, u64 from_ns, u64 to_ns);
void a53_lose_to_stall(struct a53_loss *loss, u64 from_ns, u64 to_ns);

#endif
