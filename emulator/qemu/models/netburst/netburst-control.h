/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The NetBurst model's control block: a page of 64-bit registers for tests. Each
 * access concerns the logical CPU that makes it. No silicon has it and no driver
 * knows of it.
 */
#ifndef EXTPMU_NETBURST_CONTROL_H
#define EXTPMU_NETBURST_CONTROL_H

#define NETBURST_CONTROL_BASE	0xfed80000ul
#define NETBURST_CONTROL_SIZE	0x1000

/* CPUID's brand string, which tells a test that the block is there. */
#define NETBURST_BRAND		"extpmu model of a Pentium 4"

enum netburst_control_register {
	NETBURST_CONTROL_SWITCHES	= 0x000,	/* a mask of enum netburst_switch */
	/* The event to inject: its first ESCR's address, its select and its mask bits. */
	NETBURST_CONTROL_ESCR		= 0x008,
	NETBURST_CONTROL_SELECT		= 0x010,
	NETBURST_CONTROL_MASK		= 0x018,
	NETBURST_CONTROL_INJECT		= 0x020,	/* write the number of events */
	NETBURST_CONTROL_MSRS		= 0x800,	/* read-only: MSRs 0x300 to 0x3ff */
};

#define NETBURST_CONTROL_MSR(msr) (NETBURST_CONTROL_MSRS + 8 * ((msr) - 0x300))

/* Behaviour that the manuals leave open. All start off. */
enum netburst_switch {
	/* An ESCR tags uops only while an enabled counter selects it. */
	NETBURST_TAGGING_NEEDS_COUNTER	= 0x01,
};

#endif
