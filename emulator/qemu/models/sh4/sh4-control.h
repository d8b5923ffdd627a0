/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The control block of the SH-4's counters: a page of 32-bit registers for tests.
 * No silicon has it and no driver knows of it.
 */
#ifndef EXTPMU_SH4_CONTROL_H
#define EXTPMU_SH4_CONTROL_H

#define SH4_CONTROL_BASE	0x18000000
#define SH4_CONTROL_MAGIC	0x52434d50

/* The clock of both CPU and bus, as Linux works it out on this board. */
#define SH4_CLOCK_HZ		120000000
#define SH4_SELECTORS		64

enum sh4_control_register {
	SH4_CONTROL_ID		= 0x000,	/* reads SH4_CONTROL_MAGIC */
	SH4_CONTROL_SWITCHES	= 0x004,	/* a mask of enum sh4_switch */
	SH4_CONTROL_AMOUNT_LOW	= 0x008,
	SH4_CONTROL_AMOUNT_HIGH	= 0x00c,
	/* Holds the next injection back until PMCTR has been read this many times. */
	SH4_CONTROL_DELAY	= 0x010,
	SH4_CONTROL_INJECT	= 0x014,	/* this event happens AMOUNT times */
	SH4_CONTROL_ACCESSES	= 0x018,	/* to PMCR and PMCTR so far */
	SH4_CONTROL_PAUSES	= 0x01c,	/* writes that cleared only PMEN so far */
	SH4_CONTROL_EVENT_TOTAL	= 0x100,	/* low words by event, counted or not */
};

/* Behaviour on which the reports differ or are silent. All start off. */
enum sh4_switch {
	SH4_ZEROED_IS_READABLE	= 0x01,	/* PMCTR, after 0 has stopped the counter */
	SH4_PAUSED_READS_ZERO	= 0x02,	/* PMCTR, after any stop without PMCLR */
	SH4_CLEAR_STOPS		= 0x04,	/* a running counter, whatever the run bits */
	SH4_HIGH_HALF_IS_JUNK	= 0x08,	/* bits 31:16 of the high word */
	SH4_RATIO_SCALES_STALLS	= 0x10,	/* and cache fills, not only elapsed time */
};

#endif
