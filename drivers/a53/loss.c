// SPDX-License-Identifier: GPL-2.0
/* Owning up to what was missed: the kernel log and a53_lost_time. */

#include <linux/ratelimit.h>

#include "loss.h"

#define LOG_INTERVAL	(5 * HZ)
#define LOG_BURST	30
/* Any kernel has shorter stalls now and then, which the lost samples show well enough. */
#define MIN_LOGGED_STALL_NS (1 * NSEC_PER_MSEC)

static const struct {
	const char *name, *explanation;
} obstacles[A53_OBSTACLES] = {
	[A53_NO_OBSTACLE] = { "ready" },
	[A53_PMU_CLOSED] = { "pmu-closed",
		"external access to the PMU is disabled; enable debug (DBGEN) and have EL3 clear MDCR_EL3.EPMAD"
	},
	[A53_OS_LOCKED] = { "os-locked",
		"the OS Lock is set and cannot be cleared from outside; enable debug (DBGEN) or have the core write 0 to OSLAR_EL1"
	},
	[A53_DOUBLE_LOCKED] = { "double-locked",
		"the core has set its double lock; have it write 0 to OSDLR_EL1"
	},
	[A53_HOTPLUG] = { "hotplug",
		"the core cannot be read while it goes offline or comes online; that time is in its lost_time event"
	},
	[A53_SUSPENDED] = { "suspended",
		"the core cannot be read while the system suspends; that time is in its lost_time event"
	},
	[A53_IN_RESET] = { "reset", "the core is held in reset; waiting for it" },
	[A53_OFF] = { "off", "the core is powered off; waiting for it" },
	[A53_RESTARTED] = { NULL, "the core has started or restarted" },
	[A53_REPROGRAMMED] = { NULL,
		"other software changed the counters; keep the firmware and debuggers off the PMU"
	},
	[A53_POLL_LATE] = { NULL,
		"the counters went unread for long enough to wrap; write a less busy CPU to cpumask"
	},
	[A53_COUNTING_PROHIBITED] = { NULL,
		"counting is prohibited in Secure state; enable Secure debug (SPNIDEN), set MDCR_EL3.SPME, or run the firmware Non-secure"
	},
	[A53_COUNTERS_RESERVED] = { NULL,
		"EL2 has reserved the event counters, as Xen does; count its cpu_cycles event, or have the hypervisor set MDCR_EL2.HPMN to 6"
	},
	[A53_TOO_FEW_TURNS] = { NULL,
		"an event had too few turns on the counters for an estimate, so it shows as not counted; measure for longer, or count fewer events"
	},
	[A53_SAMPLING_ABSENT] = { "no-pc",
		"this core has no PC sample register that can be used, so its events can only be counted"
	},
	[A53_SAMPLING_DISABLED] = { "no-sampling",
		"PC sampling is disabled; enable non-invasive debug (NIDEN)"
	},
	[A53_SAMPLING_PROHIBITED] = { "secure",
		"PC sampling is prohibited in Secure state; enable Secure debug (SPNIDEN) or run the firmware Non-secure"
	},
	[A53_NO_PC] = { NULL,
		"the core gave no PC, as when a debugger halts it; such samples count as lost"
	},
	[A53_PC_MISSED] = { NULL,
		"the core had no PC just before it woke or left Secure state; such samples count as lost, unless you enable Secure debug (SPNIDEN)"
	},
	[A53_READER_STALLED] = { NULL,
		"the reader could not take its interrupts, so samples are lost; write a less busy CPU to cpumask"
	},
	[A53_OVERFLOWS_TOO_FAST] = { NULL,
		"counters overflow faster than they can be sampled, so samples are lost; raise the period (perf's -c)"
	},
	[A53_INTERRUPT_MISSING] = { NULL,
		"an overflow interrupt never arrived, so samples are lost; check the node's interrupts, and that the firmware leaves the GIC distributor alone"
	},
	[A53_HALTING_LINUX] = { NULL,
		"Linux runs on this core, so it cannot be halted for its stack; use perf record -g on armv8_pmuv3"
	},
	[A53_HALTING_DISABLED] = { NULL,
		"halting is disabled; enable invasive debug (DBGEN), or record without stacks"
	},
	[A53_HALTING_PROHIBITED] = { NULL,
		"halting is prohibited in Secure state; enable Secure invasive debug (SPIDEN) or run the firmware Non-secure"
	},
	[A53_DEBUGGER_ACTIVE] = { NULL,
		"a debugger has halted the core, or the debug channel (DCC) holds data, so samples are lost"
	},
	[A53_HALT_UNANSWERED] = { NULL,
		"the core did not halt in time, so the request was withdrawn and its sample is lost"
	},
	[A53_NOT_AARCH64] = { NULL,
		"the core was running 32-bit code, which gives no stack; such samples count as lost"
	},
	[A53_HALT_DISTURBED] = { NULL,
		"a reset or other software cut into a halt, so its sample is lost"
	},
	[A53_HALT_HARMED] = { NULL,
		"a halt went wrong and may have changed the firmware's state, so there will be no other; restart the firmware"
	},
	[A53_HALTS_LIMITED] = { NULL,
		"the sampling rate is lowered, to keep halts under 5% of the core's time"
	},
};

int a53_refuse(struct perf_event *event, enum a53_obstacle obstacle)
{
	return extpmu_refuse(event, obstacle == A53_COUNTERS_RESERVED ? -EBUSY : -EOPNOTSUPP, "%s",
			     obstacles[obstacle].explanation);
}

const char *a53_obstacle_name(enum a53_obstacle obstacle)
{
	return obstacles[obstacle].name;
}

/* perf's callbacks run under scheduler locks, where printing can deadlock. */
static void log_losses(struct irq_work *work)
{
	struct a53_loss *loss = container_of(work, struct a53_loss, log_work);
	unsigned long flags, to_log;
	unsigned int obstacle;
	u64 ns;

	raw_spin_lock_irqsave(loss->lock, flags);
	to_log = loss->to_log;
	ns = loss->ns_to_log;
	loss->to_log = 0;
	if (test_bit(A53_RESTARTED, &to_log))
		loss->ns_to_log = 0;
	raw_spin_unlock_irqrestore(loss->lock, flags);

	for_each_set_bit(obstacle, &to_log, A53_OBSTACLES) {
		if (!__ratelimit(&loss->log_limit))
			break;
		if (obstacle == A53_RESTARTED)
			pr_warn("%s: %s; up to %llu ns went uncounted (see its lost_time event)\n",
				loss->pmu->name, obstacles[obstacle].explanation, ns);
		else if (a53_is_down(obstacle))
			pr_info("%s: %s\n", loss->pmu->name, obstacles[obstacle].explanation);
		else
			pr_warn("%s: %s\n", loss->pmu->name, obstacles[obstacle].explanation);
	}
}

/* Logs every restart, and any other obstacle once in a stretch of use. */
void a53_report(struct a53_loss *loss, enum a53_obstacle obstacle)
{
	lockdep_assert_held(loss->lock);
	if (__test_and_set_bit(obstacle, &loss->reported) && obstacle != A53_RESTARTED)
		return;
	__set_bit(obstacle, &loss->to_log);
	irq_work_queue(&loss->log_work);
}

/* Adds a stretch to a53_lost_time, less any part that is there already, and logs any @cause. */
void a53_lose_time(struct a53_loss *loss, enum a53_obstacle cause, u64 from_ns, u64 to_ns)
{
	u64 ns = to_ns - min(max(loss->until_ns, from_ns), to_ns);

	loss->total_ns += ns;
	loss->until_ns = max(loss->until_ns, to_ns);
	if (cause == A53_RESTARTED || a53_is_down(cause))
		loss->ns_to_log += ns;
	if (cause)
		a53_report(loss, cause);
}

void a53_lose_to_stall(struct a53_loss *loss, u64 from_ns, u64 to_ns)
{
	a53_lose_time(loss,
		      to_ns - from_ns < MIN_LOGGED_STALL_NS ? A53_NO_OBSTACLE : A53_READER_STALLED,
		      from_ns, to_ns);
}

void a53_loss_init(struct a53_loss *loss, const struct pmu *pmu, raw_spinlock_t *lock)
{
	loss->pmu = pmu;
	loss->lock = lock;
	init_irq_work(&loss->log_work, log_losses);
	ratelimit_state_init(&loss->log_limit, LOG_INTERVAL, LOG_BURST);
}
