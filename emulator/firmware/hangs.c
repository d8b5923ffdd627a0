// SPDX-License-Identifier: GPL-2.0
/* Ways to hang, and one that only looks like it. HANG names the function to call. */

#include "runtime.h"

#define TIMER_ENABLE	1
#define DOZE_US		50000

/* QEMU runs no-ops faster than it runs a loop. */
#define PAUSE ".rept 24; nop; .endr"

static int flag;

static __always_inline int flag_is_set(void)
{
	asm volatile(PAUSE);
	return __atomic_load_n(&flag, __ATOMIC_ACQUIRE);
}

void wait_for_flag(void)
{
	while (!flag_is_set())
		continue;
}

/* Its name does not say that this is a vector table. */
asm(".text\n"
	".balign 0x800\n"
	".type traps, %function\n"
	"traps: .rept 16\n"
	".balign 0x80\n"
	"1: mov x0, x0; " PAUSE "; b 1b\n"
	".endr\n"
	".size traps, . - traps");

void fault(void)
{
	asm volatile("adr x0, traps; msr vbar_el1, x0; isb; udf #0" : : : "x0");
}

void sleep_masked(void)
{
	asm volatile("msr daifset, #0xf");
	for (;;)
		asm volatile("wfi");
}

static void start_timer(__u64 us)
{
	write_sysreg(cntv_cval_el0, now() + ticks_from_us(us));
	write_sysreg(cntv_ctl_el0, TIMER_ENABLE);
	*(__u32 *)(GICD_BASE + GICD_ISENABLER) = 1 << TIMER_PPI;
}

/* An interrupt that is masked in the core still ends a WFI. */
void sleep_pending(void)
{
	start_timer(0);
	for (;;)
		asm volatile(PAUSE "; wfi");
}

/* It is healthy, but too seldom awake for any sample to show that. */
void doze(void)
{
	for (;;) {
		start_timer(DOZE_US);
		asm volatile("wfi");
	}
}

int main(void)
{
	HANG();
	return 0;
}
