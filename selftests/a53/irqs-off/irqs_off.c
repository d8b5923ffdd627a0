// SPDX-License-Identifier: GPL-2.0
/* A workload: a CPU that spends 30% of its instructions with interrupts off. */

#include <linux/kthread.h>
#include <linux/module.h>

#define TURNS_PER_PERCENT 487

static unsigned int cpu;
module_param(cpu, uint, 0444);

static struct task_struct *thread;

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

static int irqs_off_loop(void *unused)
{
	while (!kthread_should_stop()) {
		local_irq_disable();
		with_interrupts_off();
		local_irq_enable();
		with_interrupts_on();
		cond_resched();
	}
	return 0;
}

static int __init irqs_off_init(void)
{
	thread = kthread_create(irqs_off_loop, NULL, "irqs_off");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	kthread_bind(thread, cpu);
	wake_up_process(thread);
	return 0;
}
module_init(irqs_off_init);

static void __exit irqs_off_exit(void)
{
	kthread_stop(thread);
}
module_exit(irqs_off_exit);

MODULE_DESCRIPTION("A known share of a CPU with interrupts off, for extpmu's tests");
MODULE_LICENSE("GPL");
