// SPDX-License-Identifier: GPL-2.0
/* A guest for Xen that sleeps, or on dom0's order runs three functions in known shares. */

#include "../../emulator/firmware/runtime.h"

/* In the page that vm/xen/guest.dts shares with dom0. guest.sh has the other side. */
#define ORDER_TO_WORK	0x1000000
#define NAP_MS		0x1000004
#define IS_WORKING	0x1000008

#define SHORTEST_NAP_MS		10
#define TURNS_PER_PERCENT	373

/* Xen's virtual GIC. */
#define DISTRIBUTOR	0x3001000
#define CPU_INTERFACE	0x3002000
#define GICD_CTLR	0x000

/* Xen emulates only the plain forms of these instructions. */
static __always_inline __u32 load(unsigned long address)
{
	__u32 value;

	asm volatile("ldr %w0, [%1]" : "=r"(value) : "r"(address));
	return value;
}

static __always_inline void store(unsigned long address, __u32 value)
{
	asm volatile("str %w0, [%1]" : : "r"(value), "r"(address));
}

static void seventy(void)
{
	spin(70 * TURNS_PER_PERCENT);
}

static void twenty(void)
{
	spin(20 * TURNS_PER_PERCENT);
}

static void ten(void)
{
	spin(10 * TURNS_PER_PERCENT);
}

/* The timer's interrupt stays masked, but still ends a WFI. */
static void nap(__u64 ms)
{
	write_sysreg(cntv_cval_el0, now() + ticks_from_us(ms * 1000));
	write_sysreg(cntv_ctl_el0, 1);
	asm volatile("isb; wfi");
	write_sysreg(cntv_ctl_el0, 0);
	store(CPU_INTERFACE + GICC_EOIR, load(CPU_INTERFACE + GICC_IAR));
}

int main(void)
{
	store(DISTRIBUTOR + GICD_CTLR, 1);
	store(DISTRIBUTOR + GICD_ISENABLER, 1 << TIMER_PPI);
	store(CPU_INTERFACE + GICC_PMR, 0xff);
	store(CPU_INTERFACE + GICC_CTLR, 1);

	for (;;) {
		__u32 work = load(ORDER_TO_WORK);

		store(IS_WORKING, work);
		if (work) {
			seventy();
			twenty();
			ten();
		} else {
			nap(load(NAP_MS) ?: SHORTEST_NAP_MS);
		}
	}
}
