// SPDX-License-Identifier: GPL-2.0
/* A control loop on a 1 kHz timer: 20% in filter(), 10% in actuate(), then WFI. */

#include "runtime.h"

#define TIMER_ENABLE 1

/* main() takes interrupts only inside idle(), which the ABI lets us clobber. */
asm(".text\n"
	".global irq_entry\n"
	".type irq_entry, %function\n"
	"irq_entry: stp x29, x30, [sp, #-16]!\n"
	"bl timer_interrupt\n"
	"ldp x29, x30, [sp], #16\n"
	"eret\n"
	".size irq_entry, . - irq_entry");

void timer_interrupt(void)
{
	__u32 id = __atomic_load_n((__u32 *)(GICC_BASE + GICC_IAR), __ATOMIC_ACQUIRE);

	write_sysreg(cntv_cval_el0, read_sysreg(cntv_cval_el0) + ticks_from_us(1000));
	__atomic_store_n((__u32 *)(GICC_BASE + GICC_EOIR), id, __ATOMIC_RELEASE);
}

static void idle(void)
{
	asm volatile("wfi; msr daifclr, #2; isb; msr daifset, #2");
}

static void filter(void)
{
	spin_until(now() + ticks_from_us(200));
}

static void actuate(void)
{
	spin_until(now() + ticks_from_us(100));
}

int main(void)
{
	write_sysreg(cntv_cval_el0, now());
	write_sysreg(cntv_ctl_el0, TIMER_ENABLE);
	*(__u32 *)(GICD_BASE + GICD_ISENABLER) = 1 << TIMER_PPI;

	for (;;) {
		idle();
		filter();
		actuate();
	}
}
