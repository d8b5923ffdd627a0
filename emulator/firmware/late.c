// SPDX-License-Identifier: GPL-2.0
/* A 5 kHz control loop. A pass takes 100 us, but one in 1,000 also recalibrates for 200. */

#include "runtime.h"

#define TIMER_ENABLE	1
#define PERIOD_US	200
#define STORES		500

#ifndef LATE_EVERY
#define LATE_EVERY	1000
#define LATE_US		200
#endif

/* The timer's interrupt stays masked, and only ends the WFI. */
static void idle(__u64 until)
{
	write_sysreg(cntv_cval_el0, until);
	while (now() < until)
		asm volatile("wfi");
}

static void filter(void)
{
	spin_until(now() + ticks_from_us(70));
}

static void actuate(void)
{
	spin_until(now() + ticks_from_us(30));
}

static void recalibrate(void)
{
	static __u64 gain;
	__u64 end = now() + ticks_from_us(LATE_US);

	for (int i = 0; i < STORES; i++)
		asm volatile("str xzr, %0" : "=m"(gain));
	spin_until(end);
}

int main(void)
{
	write_sysreg(cntv_ctl_el0, TIMER_ENABLE);
	*(__u32 *)(GICD_BASE + GICD_ISENABLER) = 1 << TIMER_PPI;

	for (unsigned int pass = 1;; pass++) {
		filter();
		if (pass % LATE_EVERY == 0)
			recalibrate();
		actuate();
		idle(now() + ticks_from_us(PERIOD_US - 100));
	}
}
