// SPDX-License-Identifier: GPL-2.0
/*
 * A control loop whose period and work a test chooses. Every load falls in the first
 * half of the work, so an observer that keeps step with the loop sees none, or twice
 * too many.
 */

#include "bursts.h"
#include "runtime.h"

#define TIMER_ENABLE 1

static __u64 setting(unsigned long address)
{
	return __atomic_load_n((__u64 *)address, __ATOMIC_ACQUIRE);
}

/* Half of these instructions are loads. */
static void loading(__u64 instructions)
{
	static __u64 word;
	__u64 turns = instructions / 4;

	asm volatile("1: ldr xzr, %1; ldr xzr, %1; subs %0, %0, #1; b.ne 1b"
		     : "+r"(turns) : "m"(word) : "cc");
}

/* The timer's interrupt stays masked, and only ends the WFI. */
static void idle(__u64 until)
{
	write_sysreg(cntv_cval_el0, until);
	while (now() < until)
		asm volatile("wfi");
}

int main(void)
{
	/* Under -icount an instruction takes 1 ns. */
	__u64 period = ticks_from_us(setting(BURSTS_PERIOD_US));
	__u64 half = setting(BURSTS_WORK_US) * 1000 / 2;

	write_sysreg(cntv_ctl_el0, TIMER_ENABLE);
	*(__u32 *)(GICD_BASE + GICD_ISENABLER) = 1 << TIMER_PPI;

	for (__u64 next = now();; idle(next += period)) {
		loading(half);
		spin(half / 2);
	}
}
