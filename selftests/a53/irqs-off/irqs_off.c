// SPDX-License-Identifier: GPL-2.0
/*
 * A workload. Writing N to the "rounds" parameter runs N rounds of 100,000
 * instructions in the writer, 30% of them with interrupts off.
 *
 * Writing "US [TIMES GAP_US]" to "stall" turns the writer's interrupts off for
 * so many microseconds, once or so many times with a sleep after each.
 */

#include <linux/delay.h>
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/sched.h>

#define TURNS_PER_PERCENT 500

static __always_inline void spin(unsigned long turns)
{
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc", "memory");
}

static noinline void with_interrupts_off(void)
{
	spin(30 * TURNS_PER_PERCENT);
}

static noinline void with_interrupts_on(void)
{
	spin(70 * TURNS_PER_PERCENT);
}

static int run_rounds(const char *text, const struct kernel_param *param)
{
	unsigned int rounds;
	int err = kstrtouint(text, 0, &rounds);

	while (!err && rounds--) {
		local_irq_disable();
		with_interrupts_off();
		local_irq_enable();
		with_interrupts_on();
		cond_resched();
	}
	return err;
}

static const struct kernel_param_ops rounds_ops = { .set = run_rounds };
module_param_cb(rounds, &rounds_ops, NULL, 0200);

static int stall(const char *text, const struct kernel_param *param)
{
	unsigned int us, times = 1, gap_us = 0;

	if (sscanf(text, "%u %u %u", &us, &times, &gap_us) < 1)
		return -EINVAL;

	for (; times; times--) {
		ktime_t end;

		local_irq_disable();
		/* Reading the clock is slow under emulation. */
		for (end = ktime_add_us(ktime_get(), us); ktime_before(ktime_get(), end);)
			spin(TURNS_PER_PERCENT);
		local_irq_enable();
		usleep_range(gap_us, gap_us + 1);
	}
	return 0;
}

static const struct kernel_param_ops stall_ops = { .set = stall };
module_param_cb(stall, &stall_ops, NULL, 0200);

MODULE_DESCRIPTION("A known share of a CPU with interrupts off, for extpmu's tests");
MODULE_LICENSE("GPL");
