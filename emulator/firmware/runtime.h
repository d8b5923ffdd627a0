/* SPDX-License-Identifier: GPL-2.0 */
/* Building blocks for test firmware. Inlined, so that callers get the samples. */
#ifndef SELFTESTS_FIRMWARE_RUNTIME_H
#define SELFTESTS_FIRMWARE_RUNTIME_H

#include <sys/cdefs.h>
#include <linux/types.h>

#include "firmware.h"

#define read_sysreg(name) ({ __u64 value; asm volatile("mrs %0, " #name : "=r"(value)); value; })
#define write_sysreg(name, value) ({ asm volatile("msr " #name ", %0" : : "r"((__u64)(value))); })

/* Takes two instructions a turn. */
static __always_inline void spin(__u64 turns)
{
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
}

static __always_inline __u64 now(void)
{
	return read_sysreg(cntvct_el0);
}

static __always_inline __u64 ticks_from_us(__u64 us)
{
	return read_sysreg(cntfrq_el0) * us / 1000000;
}

static __always_inline void spin_until(__u64 deadline)
{
	while (now() < deadline)
		spin(100);
}

#endif
