// SPDX-License-Identifier: GPL-2.0
/*
 * A workload. Writing N to the "rounds" parameter runs N rounds of 100,000
 * instructions in the writer, 30% of them with interrupts off.
 */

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

MODULE_DESCRIPTION("A known share of a CPU with interrupts off, for extpmu's tests");
MODULE_LICENSE("GPL");
