// SPDX-License-Identifier: GPL-2.0
/* Ways to hang, and some that only look like it. HANG names the function to call. */

#include "runtime.h"

#define TIMER_ENABLE	1
#define DOZE_US		50000
#define TICK_US		1000

/* QEMU runs no-ops faster than it runs a loop. */
#define PAUSE ".rept 24; nop; .endr"

static int flag;

/* All the loop is in here, so that its busiest address is sure to be. */
static __always_inline void poll_flag(void)
{
	while (!__atomic_load_n(&flag, __ATOMIC_ACQUIRE))
		asm volatile(PAUSE);
}

void wait_for_flag(void)
{
	poll_flag();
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

/* It is healthy too, and one small loop, but works for a tenth of the time. */
void work_and_doze(void)
{
	start_timer(0);
	for (;;) {
		write_sysreg(cntv_cval_el0, now() + ticks_from_us(TICK_US));
		spin_until(now() + ticks_from_us(TICK_US / 10));
		asm volatile("wfi");
	}
}

/* As in a vendor's library, the vector leads to a dispatcher, which calls through a pointer. */
asm(".text\n"
	".global irq_entry\n"
	".type irq_entry, %function\n"
	"irq_entry: .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 30; str x\\n, [sp, #-16]!; .endr\n"
	"bl dispatch\n"
	".irp n, 30, 7, 6, 5, 4, 3, 2, 1, 0; ldr x\\n, [sp], #16; .endr\n"
	"eret\n"
	".size irq_entry, . - irq_entry");

static void (*on_timer)(void);

void dispatch(void)
{
	__u32 id = __atomic_load_n((__u32 *)(GICC_BASE + GICC_IAR), __ATOMIC_ACQUIRE);

	__atomic_load_n(&on_timer, __ATOMIC_RELAXED)();
	__atomic_store_n((__u32 *)(GICC_BASE + GICC_EOIR), id, __ATOMIC_RELEASE);
}

static void debounce(void)
{
	spin_until(now() + ticks_from_us(TICK_US / 10));
}

static void timer_isr(void)
{
	write_sysreg(cntv_cval_el0, now() + ticks_from_us(TICK_US));
	debounce();
}

static void start_tick(void)
{
	on_timer = timer_isr;
	start_timer(0);
	asm volatile("msr daifclr, #2" : : : "memory");
}

static void start_up(void)
{
	spin_until(now() + ticks_from_us(10 * TICK_US));
}

void wait_with_tick(void)
{
	start_tick();
	start_up();
	wait_for_flag();
}

/* It is healthy: all its work is done in interrupts. */
void leave_all_to_tick(void)
{
	start_tick();
	for (;;)
		asm volatile(PAUSE);
}

int main(void)
{
	HANG();
	return 0;
}
