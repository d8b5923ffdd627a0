// SPDX-License-Identifier: GPL-2.0
/*
 * A control loop that works for BUSY_US in every PERIOD_US, with known miss and stall
 * rates. All misses and stalls fall in the first half of the work, so an observer that
 * keeps step with the loop sees none of them, or twice too many.
 *
 * At EL2 it keeps the event counters for itself, as Xen does.
 */

#include "../qemu/models/a53/a53-control.h"
#include "runtime.h"

#define TIMER_ENABLE	1
#define SCTLR_MMU	1
#define EL2		(2 << 2)
/* Under -icount an instruction takes 1 ns, and is one cycle. */
#define STEP_NS		25000
#define STEPS		(BUSY_US * 1000 / STEP_NS)
#define PERCENT		(STEP_NS / 100)

/* How often each event happens in a step, on average. */
static const struct {
	__u64 event, count;
} accesses[] = {
	{ 0x04, 1000 }, { 0x14, 1000 }, { 0x16, 100 }, { 0x12, 200 },
}, troubles[] = {
	{ 0x03, 250 }, { 0x01, 20 }, { 0x17, 40 }, { 0x10, 30 },
	{ 0xe1, 1 * PERCENT }, { 0xe2, 2 * PERCENT }, { 0xe3, 3 * PERCENT },
	{ 0xe0, 4 * PERCENT }, { 0xe5, 5 * PERCENT }, { 0xe6, 6 * PERCENT },
	{ 0xe4, 7 * PERCENT }, { 0xe7, 12 * PERCENT }, { 0xe8, 9 * PERCENT },
};

static void inject(__u64 event, __u64 count)
{
	__u64 *control = (__u64 *)A53_CONTROL_BASE(3);

	__atomic_store_n(&control[A53_CONTROL_INJECT_EVENT / 8], event, __ATOMIC_RELEASE);
	__atomic_store_n(&control[A53_CONTROL_INJECT / 8], count, __ATOMIC_RELEASE);
}

/* With EVEN, every step is alike. */
static void step(int number)
{
	int weight = EVEN ? 1 : number < STEPS / 2 ? 2 : 0;

	spin(STEP_NS / 2);
	if (read_sysreg(CurrentEL) == EL2)
		return;
	for (unsigned int i = 0; i < sizeof(accesses) / sizeof(*accesses); i++)
		inject(accesses[i].event, accesses[i].count);
	for (unsigned int i = 0; weight && i < sizeof(troubles) / sizeof(*troubles); i++)
		inject(troubles[i].event, weight * troubles[i].count);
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
	/* The start-up code does not map the control block. */
	if (read_sysreg(CurrentEL) == EL2)
		write_sysreg(mdcr_el2, 0);
	else
		write_sysreg(sctlr_el1, read_sysreg(sctlr_el1) & ~SCTLR_MMU);
	asm volatile("isb");
	write_sysreg(cntv_ctl_el0, TIMER_ENABLE);
	*(__u32 *)(GICD_BASE + GICD_ISENABLER) = 1 << TIMER_PPI;

	for (__u64 next = now();; idle(next += ticks_from_us(PERIOD_US)))
		for (int number = 0; number < STEPS; number++)
			step(number);
}
