/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Each MVP's control block: a page of 64-bit registers for tests. No silicon
 * has it and no driver knows of it.
 */
#ifndef EXTPMU_MVP_CONTROL_H
#define EXTPMU_MVP_CONTROL_H

#define TYPE_MVP "silabs-mvp"

/* Instance n has IP version n + 1. */
#define MVP_INSTANCES		2
#define MVP_BASE(n)		(0xa0020000ul + (n) * 0x4000ul)
#define MVP_CONTROL_BASE(n)	(0xa0028000ul + (n) * 0x1000ul)
#define MVP_CLOCK_HZ		78000000

enum mvp_control_register {
	MVP_CONTROL_SWITCHES	= 0x000,	/* a mask of enum mvp_switch */
	/* Unless the size is 0, an access outside this window is a bus error. */
	MVP_CONTROL_WINDOW_BASE	= 0x008,
	MVP_CONTROL_WINDOW_SIZE	= 0x010,
	MVP_CONTROL_TALLY	= 0x100,	/* an array by enum mvp_tally */
	MVP_CONTROL_EVENT_TOTAL	= 0x200,	/* an array by event, counted or not */
};

/* Behaviour that the vendor's sources leave open. All start off. */
enum mvp_switch {
	MVP_READ_CLEARS		= 0x01,	/* a counter, and START does not */
	MVP_CFG_WRITE_CLEARS	= 0x02,	/* both counters */
	MVP_FAULT_SETS_PROGDONE	= 0x04,
	MVP_SLOW_DRAIN		= 0x08,	/* IDLE comes long after PROGDONE */
	MVP_INIT_KEEPS_STATE	= 0x10,
	MVP_RESET_KEEPS_EN	= 0x20,
	MVP_DISABLE_RESETS	= 0x40,
	MVP_HALT_IGNORED	= 0x80,
};

enum mvp_tally {
	MVP_TALLY_REGISTER_ACCESSES,
	MVP_TALLY_PROGRAMS,
	MVP_TALLY_INTERRUPTS,
	MVP_TALLY_MEMORY_ACCESSES,
	MVP_TALLY_OUTSIDE_WINDOW,
	MVP_TALLY_UNIMPLEMENTED,	/* lines in QEMU's log of unimplemented features */
	MVP_TALLIES
};

#endif
